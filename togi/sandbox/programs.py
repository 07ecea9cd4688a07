"""The files that an installed program needs in order to start, wherever it was installed."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path


def program_files(name: str, search_path: str) -> list[Path]:
    """The program, its package and its interpreter. Never the home folder, or one that holds it."""
    home = Path.home().resolve()
    too_wide = {home, home / ".local", *home.parents}
    return [path for path in _files(name, search_path, depth=3) if path.resolve() not in too_wide]


def _files(name: str, search_path: str, depth: int) -> Iterator[Path]:
    found = shutil.which(name, path=search_path)
    if not (found and depth and os.path.isabs(found)):
        return
    real = Path(found).resolve()
    yield Path(found)
    yield from _package(Path(found), real)
    if interpreter := _interpreter(real):
        yield from _files(interpreter, search_path, depth - 1)


def _package(found: Path, real: Path) -> Iterator[Path]:
    if "node_modules" in real.parts:
        yield Path(*real.parts[: real.parts.index("node_modules") + 1])
    for prefix in {found.parent.parent, real.parent.parent}:
        if (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists():
            yield prefix
    if real.parent.name == "bin":
        yield real.parent.parent / "lib"


def _interpreter(program: Path) -> str | None:
    try:
        with open(program, "rb") as file:
            line = os.fsdecode(file.readline(512))
    except OSError:
        return None
    named = re.match(r"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?(\S+)", line)
    return named[1] if named else None
