"""What a workspace's tools and tests may reach while it holds code that nobody has read."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from togi import process
from togi.go.modules import Module

# What a program is trusted with:
#   user       everything; it runs outside the sandbox
#   compiler   togi's folders and the shared caches; it reads the code, and runs none of it
#   baseline   the checkout and Go's shared cache; it runs the user's own code, for comparison
#   unread     the checkout and a throwaway cache; it runs an agent's code, or a mutant
#   read-only  like unread, but it cannot change the checkout
Rights = Literal["user", "compiler", "baseline", "unread", "read-only"]


class Launch(NamedTuple):
    """A program to run in a workspace."""

    argv: Sequence[str | Path]
    folder: Path
    module: Module | None
    env: Mapping[str, str]  # on top of what its rights give it
    timeout: float
    writable: Sequence[Path] = ()  # further folders, for what it hands back
    output_limit: int = process.OUTPUT_LIMIT


def keep_only_plain_files(folder: Path) -> None:
    """Call this before reading what confined code wrote, since a link would be followed outside."""
    for top, subfolders, files in os.walk(folder):
        for path in (Path(top, name) for name in (*subfolders, *files)):
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                path.unlink()
