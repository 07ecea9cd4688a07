"""Keeping the tests that a change cannot affect out of the linter's way.

A trimmed package can only clear a change. Whatever trimming may itself have caused is looked at
again with the whole package.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from togi.finding import Finding
from togi.git.change import Change
from togi.go import paths
from togi.go.project import Project
from togi.judge.gates.normalizers import BUILD_ERROR
from togi.state import cache

if TYPE_CHECKING:
    from togi.go.tests.hollow import Skeleton

# The files that the linter sees differently: with other content, or with None not at all.
Trim = Mapping[str, bytes | None]

UNUSED = "golangci-lint/unused"
_WORTH_HOLLOWING = 20_000  # bytes


def trim_for(project: Project, folder: str, needed: set[str], change: Change) -> Trim:
    """`needed` are the test files that must stay as they are."""
    test_files = project.package(folder).test_files
    kept = sorted(needed.intersection(test_files))
    if not kept:
        return dict.fromkeys(test_files)
    if len(kept) == len(test_files):
        return {}
    edited = [path for path in kept if path in change.by_new_path]
    key = [(path, project.tree.entry(path)) for path in test_files], kept, edited
    return cache.remembered(lambda: _hollow(project, test_files, kept, edited), "hollow", key)


def settle(findings: list[Finding], trim: Trim, change: Change) -> list[Finding] | None:
    """The findings that hold for the whole package too, or None if only that can tell."""
    unused = [finding for finding in findings if finding.rule_id == UNUSED]
    hollow = any(content is not None for content in trim.values())
    if hollow and any(finding.rule_id == BUILD_ERROR for finding in findings):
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


def _hollow(project: Project, test_files: list[str], kept: list[str], edited: list[str]) -> Trim:
    from togi.go.tests.hollow import hollowed

    skeletons = {path: _skeleton(project, path) for path in test_files}
    called = {name for skeleton in skeletons.values() for name in skeleton.calls}
    # An analyser that follows data into a changed helper needs to see the helper's callers.
    changed = {name for path in edited for name in skeletons[path].declared}
    trim, saved = {}, 0
    for path in sorted(set(test_files) - set(kept)):
        skeleton = skeletons[path]
        if spare := [b for b in skeleton.bodies if b.name not in called and not b.calls & changed]:
            source = project.tree.read(path) or b""
            trim[path] = hollowed(source, skeleton, spare)
            saved += len(source) - len(trim[path])
    return trim if saved >= _WORTH_HOLLOWING else {}


def _skeleton(project: Project, path: str) -> "Skeleton":
    from togi.go.tests.hollow import read_skeleton

    def read() -> "Skeleton":
        return read_skeleton(project.tree.read(path) or b"")

    return cache.remembered(read, "skeleton", project.tree.entry(path))
