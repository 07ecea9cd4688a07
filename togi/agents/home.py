"""A throwaway home for a sandboxed program, whose real one holds hooks that run unconfined."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from togi.state.files import private_folder, write_whole
from togi.state.schema import Closed


@dataclass(frozen=True, kw_only=True)
class Home(Closed):
    variable: str  # moves the program's home
    default: str
    settings: tuple[str, ...] = ()  # lent to read
    sign_in: tuple[str, ...] = ()  # lent to write too: a renewed token replaces the old one

    @property
    def real(self) -> Path:
        return Path(os.environ.get(self.variable) or self.default).expanduser().absolute()

    @property
    def writable(self) -> list[Path]:
        return [self.real / name for name in self.sign_in]

    @contextlib.contextmanager
    def lent(self, stand_in: Path) -> Iterator[None]:
        linked = [name for name in (*self.settings, *self.sign_in) if (self.real / name).exists()]
        private_folder(stand_in)
        for name in linked:
            private_folder((stand_in / name).parent)
            (stand_in / name).symlink_to(self.real / name)
        try:
            yield
        finally:
            for name in set(linked) & set(self.sign_in):
                # A program that saves by renaming has replaced the link, not the user's file.
                if is_plain_file(saved := stand_in / name):
                    write_whole((self.real / name).resolve(), saved.read_bytes())


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
