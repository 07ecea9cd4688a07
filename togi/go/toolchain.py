"""Finding Go and the programs that it builds."""

import functools
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from togi import process
from togi.errors import ToolError
from togi.state import cache

# A hook that an editor or a GUI client starts often has a bare PATH.
_USUAL_FOLDERS = (
    "~/go/bin", "/usr/local/go/bin", "/opt/homebrew/bin", "/usr/local/bin", "/usr/lib/go/bin",
    "~/.local/bin",
)  # fmt: skip
_BUILD_VARIABLES = ("CGO_ENABLED", "GOARCH", "GOEXPERIMENT", "GOFLAGS", "GOOS", "GOTOOLCHAIN")


def search_folders() -> list[str]:
    named = [os.environ.get("GOBIN", "")]
    for variable in ("GOROOT", "GOPATH"):
        roots = filter(None, os.environ.get(variable, "").split(os.pathsep))
        named += [os.path.join(root, "bin") for root in roots]
    folders = [*os.get_exec_path(), *named, *map(os.path.expanduser, _USUAL_FOLDERS)]
    return list(dict.fromkeys(filter(os.path.isabs, folders)))


def find_program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join(search_folders()))


@functools.cache
def go_program() -> str:
    if found := find_program("go"):
        return found
    raise ToolError(f"Go is not installed, or not in any of: {', '.join(search_folders())}")


def go_environment(**extra: str) -> dict[str, str]:
    """An environment in which tools find `go`, and no go.work from outside the commit applies."""
    path = os.pathsep.join(search_folders())
    return process.environment(**{"PATH": path, "GOWORK": "off", **extra})


@functools.cache
def go_settings(*names: str) -> Mapping[str, str]:
    """What `go env` says."""
    argv = [go_program(), "env", *names]
    printed = process.run(argv, cwd=Path("/"), env=go_environment(), timeout=60).check().text
    return dict(zip(names, printed.splitlines(), strict=True))


def build_identity() -> tuple[object, ...]:
    """A key part for whatever outside the commit decides how Go builds it."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.config"
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser(usual)
    written = os.environ.get("GOENV") or os.path.join(config, "go", "env")
    return (
        cache.file_identity(go_program()),
        os.path.exists(written) and cache.file_identity(written),
        [os.environ.get(name) for name in _BUILD_VARIABLES],
    )
