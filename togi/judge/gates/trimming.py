"""Keeping the tests that a change cannot affect out of the linter's way.

A trimmed package can only clear a change. Whatever trimming may itself have caused is looked at
again with the whole package.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from togi.finding import Finding, breaks_build
from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths
from togi.go.header import source_lines
from togi.go.project import Project
from togi.state import cache

if TYPE_CHECKING:
    from togi.go.tests.hollow import Skeleton

# The files that the linter sees differently: with other content, or with None not at all.
Trim = Mapping[str, bytes | None]

UNUSED = "golangci-lint/unused"
_WORTH_CUTTING = 5_000  # bytes


def trim_for(project: Project, folder: str, needed: set[str], change: Change) -> Trim:
    """`needed` are the test files that must stay as they are."""
    test_files = project.package(folder).test_files
    kept = sorted(needed.intersection(test_files))
    if not kept:
        return dict.fromkeys(test_files)
    if len(kept) == len(test_files):
        return {}
    return _cut_down(project, test_files, kept, change)


def read_ahead(project: Project) -> None:
    """Parse and remember the test files that a later change may want cut down."""
    for package in project.packages:
        for path in package.test_files if package.test_files[1:] else ():
            _skeleton(project.tree, path)


def hides_all_tests(project: Project, folder: str, trim: Trim) -> bool:
    return all(trim.get(path, b"") is None for path in project.package(folder).test_files)


def settle(findings: list[Finding], trim: Trim, change: Change) -> list[Finding] | None:
    """The findings that hold for the whole package too, or None if only that can tell."""
    if breaks_build(findings):
        return None
    # The change can have left code unused only by adding it, or by removing a line that named it.
    if unused := [finding for finding in findings if finding.rule_id == UNUSED]:
        removed = _removed_words(change, paths.folder_of(unused[0].file))
        if any(_is_added(change, finding) or _name_in(finding) in removed for finding in unused):
            return None
    return [f for f in findings if f.rule_id != UNUSED and f.file not in trim]


def _name_in(unused: Finding) -> str:
    return str(re.findall(r"\w+", unused.message.removesuffix(" is unused"))[-1])


def _is_added(change: Change, finding: Finding) -> bool:
    file = change.by_new_path.get(finding.file)
    if file is None or not _is_in(file.old_path, paths.folder_of(finding.file)):
        return file is not None
    return change.wrote_line(file.path, finding.line)


def _removed_words(change: Change, folder: str) -> set[str]:
    removed: list[str] = []
    for file in (file for file in change.files if _is_in(file.old_path, folder)):
        lines = source_lines(change.old.read(file.old_path or "") or b"")
        if _is_in(file.new_path, folder):
            lines = [
                lines[n - 1] for hunk in change.hunks([file.path])[file.path] for n in hunk.old
            ]
        removed += lines
    return set(re.findall(r"\w+", " ".join(removed)))


def _is_in(path: str | None, folder: str) -> bool:
    return path is not None and paths.is_go(path) and paths.folder_of(path) == folder


def _cut_down(project: Project, test_files: list[str], kept: list[str], change: Change) -> Trim:
    from togi.go.tests.hollow import cut_down, needed_parts, way_in

    others = {path: _skeleton(project.tree, path) for path in test_files if path not in kept}
    roots = [part for path in kept for part in _skeleton(project.tree, path).parts]
    before = {part.checksum: part for path in kept for part in _skeleton(change.old, path).parts}
    edited = {part.function for part in roots if part.checksum not in before}
    spare = [part for other in others.values() for part in other.parts]
    known = {name for part in before.values() for name in part.names}
    users = [user for p in roots if p.names - known for user in way_in(p, [*roots, *spare])]
    # What the old text used must stay in view too, since the change may have left it unused.
    roots += [before[gone] for gone in before.keys() - {part.checksum for part in roots}]
    needed = needed_parts(spare, [*roots, *users], edited) | dict.fromkeys(users, True)
    sources = {path: project.tree.read(path) or b"" for path in others}
    trim = {path: cut_down(sources[path], others[path], needed) for path in others}
    saved = sum(len(sources[path]) - len(trim[path] or b"") for path in others)
    return trim if saved >= _WORTH_CUTTING else {}


def _skeleton(tree: Tree, path: str) -> "Skeleton":
    from togi.go.tests.hollow import read_skeleton

    return cache.remembered(
        lambda: read_skeleton(tree.read(path) or b""), "skeleton", tree.entry(path)
    )
