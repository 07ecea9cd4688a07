"""Edited functions that no test runs."""

import posixpath

from togi.go import paths
from togi.go.entities import entities
from togi.go.tests.coverage import read_profile
from togi.judge.lineage import Declaration, Lineage
from togi.judge.suite import is_go_test, run_tests
from togi.judge.tool_runner import ToolRunner


def untested_functions(runner: ToolRunner, old: str, new: str) -> list[str]:
    change, project = runner.change(old, new), runner.project(new)
    lineage = Lineage(change)
    edited = [
        Declaration(path, entity)
        for path in change.by_new_path
        if paths.is_source(path) and not paths.is_test(path)
        for entity in entities(change.new.read(path) or b"")
        if entity.kind in ("func", "method") and lineage.is_touched(Declaration(path, entity))
    ]
    if not edited or not is_go_test(runner):
        return []
    # A package's own tests usually settle it, which spares running every dependent's again.
    edited = _not_run(runner, new, edited, {paths.folder_of(d.path) for d in edited})
    watched = {(f := paths.folder_of(d.path)): project.import_path(f) for d in edited}
    if users := {u for f, path in watched.items() for u in project.dependents([path]) - {f}}:
        edited = _not_run(runner, new, edited, users, f"-coverpkg={','.join(watched.values())}")
    return [f"{path}:{entity.line} {entity.name}" for path, entity in edited]


def _not_run(
    runner: ToolRunner, commit: str, functions: list[Declaration], tested: set[str], *flags: str
) -> list[Declaration]:
    project = runner.project(commit)
    run: dict[str, set[int]] = {}
    profile = runner.workspace.scratch / "coverage.out"
    for folders in project.by_module(tested).values():
        profile.write_text("")
        with_tests = [folder for folder in folders if project.package(folder).has_tests]
        run_tests(runner, commit, with_tests, [f"-coverprofile={profile}", *flags])
        for block in (block for block in read_profile(profile.read_text()) if block.ran):
            run.setdefault(block.file, set()).add(block.start[0])

    def lines_run(path: str) -> set[int]:
        folder, name = posixpath.split(path)
        return run.get(f"{project.import_path(folder)}/{name}", set())

    return [
        Declaration(path, entity)
        for path, entity in functions
        if lines_run(path).isdisjoint(range(entity.line, entity.end_line + 1))
    ]
