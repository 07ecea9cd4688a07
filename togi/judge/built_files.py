"""Which files Go builds on this machine."""

import posixpath
from collections.abc import Sequence

from togi.go import paths, toolchain
from togi.go.constraints import platform_suffix
from togi.go.header import Header
from togi.go.modules import Module
from togi.judge.tool_runner import ToolRunner
from togi.state import cache

_LIST_TIMEOUT = 120


def built_files(
    runner: ToolRunner, commit: str, module: Module, folders: Sequence[str], tags: Sequence[str]
) -> dict[str, set[str]]:
    """For each folder, the paths of the Go files that the go command would use."""
    project = runner.project(commit)
    built = {folder: set(project.package(folder).files) for folder in folders}
    # Only these files' names and headers decide the answer, so an edit does not ask again.
    doubtful = {
        folder: [(path, header.constraint, _uses_cgo(header)) for path, header in files]
        for folder in folders
        if (files := [f for f in project.package(folder).files.items() if _may_be_ignored(*f)])
    }
    common = tuple(tags), toolchain.build_identity()
    keys = {folder: ("ignored", files, common) for folder, files in doubtful.items()}
    ignored = {folder: cache.load(*key) for folder, key in keys.items()}
    if unknown := [folder for folder, names in ignored.items() if names is None]:
        for folder, names in _ask_go(runner, commit, module, unknown, tags).items():
            ignored[folder] = names
            cache.store(names, *keys[folder])
    for folder, names in ignored.items():
        built[folder] -= {posixpath.join(folder, name) for name in names}
    return built


def _may_be_ignored(path: str, header: Header) -> bool:
    return bool(header.constraint or _uses_cgo(header) or platform_suffix(path))


def _uses_cgo(header: Header) -> bool:
    return any(imported.path == "C" for imported in header.imports)


def _ask_go(
    runner: ToolRunner, commit: str, module: Module, folders: list[str], tags: Sequence[str]
) -> dict[str, list[str]]:
    layout = '{{.Dir}}//{{join .IgnoredGoFiles "/"}}'
    argv = [toolchain.go_program(), "list", "-e", "-find", "-buildvcs=false", f"-f={layout}"]
    argv += [f"-tags={','.join(tags)}"] if tags else []
    argv += map(module.relative, folders)
    rows = (
        runner.execute(argv, commit, module, _LIST_TIMEOUT, runs_code=False)
        .check()
        .text.splitlines()
    )
    names = {row.rpartition("//")[0]: row.rpartition("//")[2].split("/") for row in rows}
    root = runner.workspace.path
    return {f: list(filter(paths.is_go, names.get(str(root / f), []))) for f in folders}
