"""Saving the code blocks, skills and long outputs of a reply in the output folder."""

import itertools
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from togi.errors import ToolError
from togi.state.files import write_whole
from togi.workflows.cycle.reply_text import fences, slug

_CODE_LINES = 20
_ARTIFACT_CHARACTERS = 3000
_EXTENSIONS = {
    "bash": "sh", "shell": "sh", "golang": "go", "javascript": "js", "typescript": "ts",
    "python": "py", "rust": "rs", "ruby": "rb", "markdown": "md", "c++": "cpp",
}  # fmt: skip
_SKILL = re.compile(r"(?s)\s*---\s*\n(.*?)\n---")
_saving = threading.Lock()


def extract(reply: str, folder: Path, phase: str, cycle: int) -> Iterator[tuple[str, Path]]:
    """The kind and the path of each file that was saved."""
    stem = f"{slug(phase)}-cycle{cycle}"
    for language, body in fences(reply):
        if language in ("markdown", "md") and (skill := _skill_name(body)):
            yield "skill", _save(folder, body, (f"skills/{skill}{n}/SKILL.md" for n in _suffixes()))
        elif language not in ("", "text") and body.count("\n") >= _CODE_LINES:
            usable = language if re.fullmatch(r"[a-z0-9]{1,12}", language) else "txt"
            extension = _EXTENSIONS.get(language, usable)
            names = (f"output/{stem}_{index}.{extension}" for index in itertools.count())
            yield "code", _save(folder, body, names)
    if len(reply) >= _ARTIFACT_CHARACTERS:
        stem = f"artifacts/{stem}-{time.time_ns() // 10**6}"
        yield "artifact", _save(folder, reply, (f"{stem}{n}.md" for n in _suffixes()))


def _skill_name(body: str) -> str | None:
    front = _SKILL.match(body)
    name = front and "description:" in front[1] and re.search(r"(?m)^name:(.*)", front[1])
    return slug(name[1]) if name else None


def _suffixes() -> Iterator[str]:
    return itertools.chain([""], (f"-{number}" for number in itertools.count(2)))


def _save(folder: Path, text: str, names: Iterator[str]) -> Path:
    """Save `text` under the first name that is free or already has the same content."""
    data = text.encode(errors="replace")
    with _saving:
        paths = (folder / name for name in names)
        path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise ToolError(f"{path} leads out of the output folder; remove the link")
        write_whole(path, data, durable=False)
    return path
