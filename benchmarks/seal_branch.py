"""A clone on which the seal has real code to work on."""

import os
from collections.abc import Sequence
from pathlib import Path

from timing import git

from togi.go.toolchain import go_settings

AUTHOR = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


def branch_adding(source: Path, files: Sequence[str], folder: Path) -> tuple[Path, dict[str, str]]:
    """Its last commit adds these files. In the environment, togi has no state and no settings."""
    clone = folder / "clone"
    git(folder, "clone", "--quiet", source, clone)
    git(clone, "rm", "--quiet", *files)
    git(clone, *AUTHOR, "commit", "--quiet", "--message", "Remove the files")
    git(clone, *AUTHOR, "revert", "--no-edit", "HEAD")
    own = {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CACHE", "CONFIG", "STATE")}
    return clone, {**os.environ, **go_settings("GOCACHE", "GOMODCACHE"), **own}
