"""The folders that every sandbox hides, and those that Go needs."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from togi.go import toolchain
from togi.state.files import names_in
from togi.state.folders import cache_folder, config_folder, state_folder

_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # on Linux, and on macOS


def private_folders(*checkouts: Path) -> list[Path]:
    return [Path.home().resolve(), *checkouts, config_folder(), state_folder(), cache_folder()]


def go_folders(private: list[Path]) -> list[Path]:
    """Go, its modules, the programs that it installed, and the folders on PATH that are public."""
    go = toolchain.go_settings("GOROOT", "GOMODCACHE", "GOBIN", "GOPATH")
    installed = [go["GOBIN"], *(f"{top}/bin" for top in go["GOPATH"].split(os.pathsep) if top)]
    public = [
        folder
        for folder in map(Path, toolchain.search_folders())
        if not any(folder.resolve().is_relative_to(top) for top in private)
    ]
    named = map(Path, filter(None, [go["GOROOT"], go["GOMODCACHE"]]))
    # With GOPATH set to the home folder, these lie among the user's own scripts.
    files = (Path(top, name) for top in installed if top for name in names_in(Path(top)))
    return narrower_than_home([*named, *public, *filter(_is_compiled_program, files)])


def _is_compiled_program(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) in _PROGRAM_STARTS


def narrower_than_home(paths: Iterable[Path]) -> list[Path]:
    """Leaves out the home folder, and any that holds it."""
    return [path for path in paths if not Path.home().resolve().is_relative_to(path.resolve())]


def linter_caches() -> dict[str, str]:
    """Each linter's variable for its cache, with the folder that it uses outside the sandbox."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    usual = Path.home() / "Library/Caches" if sys.platform == "darwin" else usual
    names = {"GOLANGCI_LINT_CACHE": "golangci-lint", "STATICCHECK_CACHE": "staticcheck"}
    chosen = {variable: os.environ.get(variable, "") for variable in names}
    return {v: chosen[v] if os.path.isabs(chosen[v]) else str(usual / names[v]) for v in names}


def tool_folders() -> list[Path]:
    """The programs that togi has built, without the workspaces and results that lie beside them."""
    others = {"agent-cache", "results", "workspaces"}
    return [path for path in cache_folder().iterdir() if path.name not in others]
