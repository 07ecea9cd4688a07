"""Keeping the tests that a change cannot affect out of the linter's way.

A trimmed package can only clear a change. Whatever trimming may itself have caused is looked at
again with the whole package.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from togi.finding import Finding
from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths
from togi.go.project import Project
from togi.judge.gates.normalizers import BUILD_ERROR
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


def hides_all_tests(project: Project, folder: str, trim: Trim) -> bool:
    return all(trim.get(path, b"") is None for path in project.package(folder).test_files)


def settle(findings: list[Finding], trim: Trim, change: Change) -> list[Finding] | None:
    """The findings that hold for the whole package too, or None if only that can tell."""
    unused = [finding for finding in findings if finding.rule_id == UNUSED]
    if any(finding.rule_id == BUILD_ERROR for finding in findings):
        return None
    # Code is left unused by the change only if a line that names it, or its user, has changed.
    names = {name for f in unused for name in re.findall(r"(\w+)`? is unused", f.message) or [""]}
    if names and names & {"", *_edited_words(change, paths.folder_of(unused[0].file))}:
        return None
    return [f for f in findings if f.rule_id != UNUSED and f.file not in trim]


def _edited_words(change: Change, folder: str) -> set[str]:
    lines: set[bytes] = set()
    for file in change.files:
        old, new = (
            (tree.read(path) or b"").splitlines() if _is_in(path, folder) and path else []
            for tree, path in ((change.old, file.old_path), (change.new, file.new_path))
        )
        if old and new:
            for hunk in change.hunks([file.path])[file.path]:
                lines.update((old[n - 1] for n in hunk.old), (new[n - 1] for n in hunk.new))
        else:
            lines.update(old, new)
    return set(re.findall(r"\w+", b" ".join(lines).decode(errors="replace")))


def _is_in(path: str | None, folder: str) -> bool:
    return path is not None and paths.is_go(path) and paths.folder_of(path) == folder


def _cut_down(project: Project, test_files: list[str], kept: list[str], change: Change) -> Trim:
    from togi.go.tests.hollow import cut_down, needed_parts

    others = {path: _skeleton(project.tree, path) for path in test_files if path not in kept}
    roots = [part for path in kept for part in _skeleton(project.tree, path).parts]
    before = {part.checksum: part for path in kept for part in _skeleton(change.old, path).parts}
    edited = {part.function for part in roots if part.checksum not in before}
    # What the old text used must stay in view too, since the change may have left it unused.
    roots += [before[gone] for gone in before.keys() - {part.checksum for part in roots}]
    needed = needed_parts(
        [part for other in others.values() for part in other.parts], roots, edited
    )
    sources = {path: project.tree.read(path) or b"" for path in others}
    trim = {path: cut_down(sources[path], others[path], needed) for path in others}
    saved = sum(len(sources[path]) - len(trim[path] or b"") for path in others)
    return trim if saved >= _WORTH_CUTTING else {}


def _skeleton(tree: Tree, path: str) -> "Skeleton":
    from togi.go.tests.hollow import read_skeleton

    return cache.remembered(
        lambda: read_skeleton(tree.read(path) or b""), "skeleton", tree.entry(path)
    )
