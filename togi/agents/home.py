"""A throwaway home for a sandboxed program, whose real one holds hooks that run unconfined."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from togi.state.files import private_folder, write_whole
from togi.state.schema import Closed


@dataclass(frozen=True, kw_only=True)
class Home(Closed):
    variable: str  # moves the program's home
    default: str
    settings: tuple[str, ...] = ()  # lent to read
    sign_in: tuple[str, ...] = ()  # lent to write too: a renewed token replaces the old one
    moved_by: dict[str, str] = field(
        default_factory=dict
    )  # a folder, and the variable that moves it

    @property
    def readable(self) -> list[Path]:
        return list(map(self._real, self.settings))

    @property
    def writable(self) -> list[Path]:
        return list(map(self._real, self.sign_in))

    @contextlib.contextmanager
    def lent(self, stand_in: Path) -> Iterator[None]:
        linked = [name for name in (*self.settings, *self.sign_in) if self._real(name).exists()]
        private_folder(stand_in)
        for name in linked:
            private_folder((stand_in / name).parent)
            (stand_in / name).symlink_to(self._real(name))
        try:
            yield
        finally:
            for name in set(linked) & set(self.sign_in):
                # A program that saves by renaming has replaced the link, not the user's file.
                if is_plain_file(saved := stand_in / name):
                    write_whole(self._real(name).resolve(), saved.read_bytes())

    def _real(self, name: str) -> Path:
        top = os.environ.get(self.variable) or self.default
        for folder, variable in self.moved_by.items():
            if Path(name).is_relative_to(folder) and os.environ.get(variable):
                top, name = os.environ[variable], os.path.relpath(name, folder)
        return Path(top, name).expanduser().absolute()


def is_plain_file(path: Path) -> bool:
    """A file with no link anywhere in its path, which a confined program could have put there."""
    return path.is_file() and os.path.realpath(path) == str(path)
