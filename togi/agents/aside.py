"""Keeping the repository's agent settings out of a program's sight while it runs."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path


@contextlib.contextmanager
def set_aside(folder: Path, patterns: Sequence[str], scratch: Path) -> Iterator[None]:
    """Whatever matches at the top of `folder` is absent meanwhile, and afterwards as it was."""
    with tempfile.TemporaryDirectory(dir=scratch, prefix="aside-") as shelf:
        for path in _matching(folder, patterns):
            shutil.move(path, Path(shelf, path.name))
        try:
            yield
        finally:
            for path in _matching(folder, patterns):
                _remove(path)
            for path in Path(shelf).iterdir():
                shutil.move(path, folder / path.name)


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    # Without regard to case, as the file systems of macOS would answer the program.
    return [
        path
        for path in folder.iterdir()
        if any(Path(path.name.lower()).match(pattern.lower()) for pattern in patterns)
    ]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
