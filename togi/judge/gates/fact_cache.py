"""Noticing when golangci-lint has lost facts about a package, and leaving that cache behind.

It caches each analyser's facts apart, so a run that is stopped or still going has stored only some.
Another run then loses those, misses a use of a deprecated name, say, and caches what it concludes.
"""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from togi.state.files import write_whole
from togi.state.folders import cache_folder

_TOPIC = "goanalysis/facts/cache"
_LOGGING = f'"$@" 2> "$0"; code=$?; grep -avF "[{_TOPIC}]" "$0" >&2; exit "$code"'
_LOOKUP = r'(?:(No)|Loaded (\d+)) cached facts for package \\?"(.*?)\\?" and analyzer (\w+)'


class LostFacts(Exception):
    def __init__(self, generation: str) -> None:
        self.generation = generation  # one that no other run uses yet


class FactCache:
    """For one run of the linter. `generation` goes into the salt of its cache."""

    def __init__(self, name: str, slot: Path, generation: str = "") -> None:
        self._file, self._log = cache_folder() / "lint-generations" / name, slot / f"{name}.log"
        self._renew_after_a_loss()  # a run that was stopped has left its log unread
        self.generation = generation or _text_of(self._file)
        # A pipe would wake togi for each of the log's thousands of lines.
        self.launcher = ["/bin/sh", "-c", _LOGGING, str(self._log)]
        self.environment = {"GL_DEBUG": _TOPIC, "LOG_LEVEL": ""}

    def check(self) -> None:
        if fresh := self._renew_after_a_loss():
            raise LostFacts(fresh)

    def _renew_after_a_loss(self) -> str | None:
        log = _text_of(self._log)
        self._log.unlink(missing_ok=True)
        if not _shows_a_loss(log):
            return None
        fresh = os.urandom(8).hex()
        write_whole(self._file, fresh.encode(), durable=False)
        return fresh


def _text_of(file: Path) -> str:
    return file.read_text(errors="replace") if file.exists() else ""


def _shows_a_loss(log: str) -> bool:
    """It gives only names. Whole packages that share one add as many misses for each analyser."""
    misses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    loaded = []
    for missed, count, package, analyser in re.findall(_LOOKUP, log) if "No cached" in log else ():
        if missed:
            misses[package][analyser] += 1
        elif int(count):
            loaded.append((misses[package], analyser))
    return any(each[analyser] < max(each.values(), default=0) for each, analyser in loaded)
