"""Edited functions that no test runs."""

import posixpath

from togi.go import paths
from togi.go.entities import entities
from togi.go.reach import tested_folders
from togi.go.tests.coverage import Block, read_profile
from togi.judge.bench import Bench
from togi.judge.lineage import Declaration, Lineage
from togi.judge.suite import is_go_test, run_tests


def untested_functions(bench: Bench, old: str, new: str) -> list[str]:
    change, project = bench.change(old, new), bench.project(new)
    lineage = Lineage(change)
    edited = [
        Declaration(path, entity)
        for path in change.by_new_path
        if paths.is_source(path) and not paths.is_test(path)
        for entity in entities(change.new.read(path) or b"")
        if entity.kind in ("func", "method") and lineage.is_touched(Declaration(path, entity))
    ]
    if not edited or not is_go_test(bench):
        return []
    own = {paths.folder_of(declaration.path) for declaration in edited}
    others = tested_folders(change, bench.project(old), project) - own
    # A package's own tests usually settle it, which spares running every dependent's again.
    for folders in (own, others):
        if edited and folders:
            blocks = _coverage(bench, new, folders, {paths.folder_of(d.path) for d in edited})
            edited = [d for d in edited if not _ran(bench, new, d, blocks)]
    return [f"{path}:{entity.line} {entity.name}" for path, entity in edited]


def _coverage(bench: Bench, commit: str, tested: set[str], watched: set[str]) -> list[Block]:
    project, blocks = bench.project(commit), []
    profile = bench.workspace.scratch / "coverage.out"
    flags = [f"-coverprofile={profile}", f"-coverpkg={','.join(map(project.import_path, watched))}"]
    for folders in project.by_module(tested).values():
        profile.write_text("")
        run_tests(bench, commit, [f for f in folders if project.package(f).has_tests], flags)
        blocks += [block for block in read_profile(profile.read_text()) if block.ran]
    return blocks


def _ran(bench: Bench, commit: str, declaration: Declaration, blocks: list[Block]) -> bool:
    folder, name = posixpath.split(declaration.path)
    file, entity = f"{bench.project(commit).import_path(folder)}/{name}", declaration.entity
    return any(b.file == file and entity.line <= b.start[0] <= entity.end_line for b in blocks)
