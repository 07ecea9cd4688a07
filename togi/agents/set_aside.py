"""Hiding repository files that could reconfigure an agent's program, while it runs."""

import contextlib
import fnmatch
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from togi.state.files import remove


@contextlib.contextmanager
def set_aside(folder: Path, patterns: Sequence[str], scratch: Path) -> Iterator[None]:
    """Hide what matches at the top of `folder`, and every link that leads out of it.

    Afterwards those paths are as they were, whatever the program put there.
    """
    folder = folder.resolve()
    moved: dict[Path, Path] = {}
    with tempfile.TemporaryDirectory(dir=scratch, prefix="aside-") as holding:
        try:
            for path in _hidden(folder, patterns):
                moved[path] = Path(shutil.move(path, Path(holding, str(len(moved)))))
            yield
        finally:
            for path in _matching(folder, patterns):
                remove(path)
            for path, shelved in moved.items():
                # Not if the agent deleted the folder that held it, or made that a link.
                if path.parent.is_dir() and _target(path.parent) == path.parent:
                    remove(path)
                    shutil.move(shelved, path)


def _hidden(folder: Path, patterns: Sequence[str]) -> Iterator[Path]:
    yield from _matching(folder, patterns)
    # Programs check a path by its spelling: opencode will write through such a link.
    yield from [link for link in _links(folder) if not _target(link).is_relative_to(folder)]


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    # Without regard to case, as the file systems of macOS would answer the program.
    return [
        path
        for path in folder.iterdir()
        if any(fnmatch.fnmatchcase(path.name.lower(), pattern.lower()) for pattern in patterns)
    ]


def _links(folder: Path | str) -> Iterator[Path]:
    for entry in list(os.scandir(folder)):
        if entry.is_symlink():
            yield Path(entry.path)
        elif entry.is_dir():
            yield from _links(entry.path)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop
