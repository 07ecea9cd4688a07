"""Edited functions that no test runs."""

import posixpath
import tempfile
from pathlib import Path

from togi.go import paths
from togi.go.declarations import Declaration
from togi.go.tests.coverage import Block, read_profile
from togi.judge.confinement import keep_only_plain_files
from togi.judge.declaration_diff import DeclarationDiff
from togi.judge.test_runner import TestRunner, is_go_test
from togi.judge.tool_runner import ToolRunner


def untested_functions(runner: ToolRunner, old: str, new: str) -> list[str]:
    change, project = runner.change(old, new), runner.project(new)
    diff = DeclarationDiff(change)
    edited = [
        entity
        for path in change.by_new_path
        if paths.is_source(path) and not paths.is_test(path)
        for entity in project.file(path).declarations
        if entity.is_function and diff.is_touched(entity)
    ]
    if not edited or not is_go_test(runner.settings):
        return []
    # A package's own tests usually settle it, which spares running every dependent's again.
    edited = _not_run(runner, new, edited, {paths.folder_of(d.path) for d in edited})
    watched = {(f := paths.folder_of(d.path)): project.import_path(f) for d in edited}
    if users := {u for f, path in watched.items() for u in project.dependents([path]) - {f}}:
        edited = _not_run(runner, new, edited, users, f"-coverpkg={','.join(watched.values())}")
    return [f"{entity.path}:{entity.line} {entity.name}" for entity in edited]


def _not_run(
    runner: ToolRunner, commit: str, functions: list[Declaration], tested: set[str], *flags: str
) -> list[Declaration]:
    project = runner.project(commit)
    run: dict[str, set[int]] = {}
    for folders in project.by_module(tested).values():
        with_tests = [folder for folder in folders if project.package(folder).has_tests]
        for block in (block for block in _coverage(runner, commit, with_tests, flags) if block.ran):
            run.setdefault(block.file, set()).add(block.start[0])

    def lines_run(path: str) -> set[int]:
        folder, name = posixpath.split(path)
        return run.get(f"{project.import_path(folder)}/{name}", set())

    return [
        entity
        for entity in functions
        if lines_run(entity.path).isdisjoint(range(entity.line, entity.end_line + 1))
    ]


def _coverage(
    runner: ToolRunner, commit: str, folders: list[str], flags: tuple[str, ...]
) -> list[Block]:
    output = Path(tempfile.mkdtemp(dir=runner.workspace.scratch))
    profile = output / "coverage.out"
    tests = TestRunner(runner, commit, writable=[output])
    tests.run_suite(folders, [f"-coverprofile={profile}", *flags])
    keep_only_plain_files(output)
    return read_profile(profile.read_text(errors="replace")) if profile.is_file() else []
