"""knowledge.json: the outcomes of earlier cycles, in Toryo's format."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from togi.state.files import write_whole
from togi.state.schema import plain, read_json, refuse_newer, validate

ENTRIES_KEPT = 200
_SHARED_WORDS_WANTED = 3


@dataclass(frozen=True, kw_only=True)
class Entry:
    key: str
    value: str
    source: str = ""
    timestamp: str = ""
    tags: tuple[str, ...] = ()  # the task, the phase and the status


@dataclass
class _Stored:
    entries: list[Entry] = field(default_factory=list)
    version: int = 1


class Knowledge:
    def __init__(self, folder: Path) -> None:
        self._path = path = folder / "knowledge.json"
        stored = read_json(path.read_bytes(), path) if path.exists() else {}
        refuse_newer(stored, path)
        self._entries = validate(_Stored, stored, path).entries

    def add(self, entry: Entry) -> None:
        self._entries = [*self._entries, entry][-ENTRIES_KEPT:]
        write_whole(self._path, json.dumps(plain(_Stored(self._entries)), indent=2).encode())

    def relevant(self, task_id: str, text: str, limit: int) -> list[Entry]:
        """The task's own entries, newest first, then those that share most words with `text`."""
        wanted = _words(text)

        def relevance(entry: Entry) -> int:
            own = task_id in entry.tags[:1]
            return len(wanted) + _SHARED_WORDS_WANTED if own else len(wanted & _words(entry.value))

        chosen, newest_first = [], self._entries[::-1]
        for entry in sorted(newest_first, key=relevance, reverse=True):
            if relevance(entry) >= _SHARED_WORDS_WANTED and len(entry.value) <= limit:
                chosen.append(entry)
                limit -= len(entry.value)
        return chosen


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{5,}", text.lower()))
