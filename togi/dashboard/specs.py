"""Viewing and editing the specs, without writing over an edit that was made elsewhere."""

import re
from dataclasses import dataclass
from pathlib import Path

from togi.errors import Blocked, UsageError
from togi.finding import digest
from togi.state.files import write_whole
from togi.state.schema import decode
from togi.workflows.cycle.config import Config
from togi.workflows.cycle.specs import parse_spec, spec_files

_NEW_NAME = re.compile(r"\w[\w .-]{0,99}")


@dataclass(frozen=True)
class SpecFolder:
    config: Config | None

    def listing(self) -> dict[str, object]:
        tasks = self.config.tasks if self.config else ()
        if isinstance(tasks, Path):
            return {"editable": True, "specs": [_described(path) for path in spec_files(tasks)]}
        inline = [{"id": t.id, "name": t.title, "text": t.description} for t in tasks]
        return {"editable": False, "specs": inline}

    def save(self, name: str, text: str, revision: str) -> None:
        """`revision` is the one that was read, and empty for a new spec."""
        config, path = self._unchanged(name, revision)
        config.check_agents(parse_spec(name, text, path.name))
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
        write_whole(path, text.encode(errors="replace"), mode=mode)

    def delete(self, name: str, revision: str) -> None:
        self._unchanged(name, revision)[1].unlink(missing_ok=True)

    def _unchanged(self, name: str, revision: str) -> tuple[Config, Path]:
        if not (self.config and isinstance(folder := self.config.tasks, Path)):
            raise UsageError("there is no folder of specs to edit")
        if not (name in (path.stem for path in spec_files(folder)) or _NEW_NAME.fullmatch(name)):
            raise UsageError("name a spec with letters, digits, dashes and dots")
        path = folder / f"{name}.md"
        if revision != (_revision(path.read_bytes()) if path.exists() else ""):
            problem = "has changed since it was opened" if revision else "exists already"
            raise Blocked(f"{path.name} {problem}; copy your text, and open it again")
        return self.config, path


def _described(path: Path) -> dict[str, str]:
    data = path.read_bytes()
    about = {"id": path.stem, "revision": _revision(data), "text": ""}
    try:
        about["text"] = decode(data, path.name)
        return about | {"name": parse_spec(path.stem, about["text"], path.name).title}
    except UsageError as error:
        return about | {"problem": str(error)}


def _revision(data: bytes) -> str:
    return digest(data.hex())
