"""Keeping the tests that a change cannot affect out of the linter's way.

A trimmed package can only clear a change. Whatever trimming may itself have caused is looked at
again with the whole package.
"""

import bisect
import functools
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from togi.finding import Finding, breaks_build
from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths
from togi.go.header import source_lines
from togi.go.project import Project
from togi.go.reach import Reach
from togi.judge.gates.formatter_cap import CAPPED
from togi.state import cache

if TYPE_CHECKING:
    from togi.go.tests.hollow import Part, Skeleton

UNUSED = "golangci-lint/unused"
_IDLE_DIRECTIVE = "golangci-lint/nolintlint"
_WORTH_CUTTING = 5_000  # bytes


class Cut(NamedTuple):
    """What the linter sees of a file."""

    content: bytes | None = None  # None if it does not see the file
    void: tuple[range, ...] | None = None  # the lines whose findings mean nothing; None for all

    def shows(self, line: int) -> bool:
        return self.void is not None and not any(line in lines for lines in self.void)


Trim = Mapping[str, Cut]


def trim_for(project: Project, folder: str, reached: Reach, change: Change) -> Trim:
    test_files = project.package(folder).test_files
    kept = sorted(reached.test_files.intersection(test_files))
    if not kept:
        return dict.fromkeys(test_files, Cut())
    redefined = reached.redefined.get(folder)
    if redefined is None and len(kept) == len(test_files):
        return {}
    return _cut_down(project, test_files, kept, redefined, change)


def read_ahead(project: Project) -> None:
    """Parse and remember the test files that a later change may want cut down."""
    for package in project.packages:
        for path in package.test_files:
            _skeleton(project.tree, path)


def hides_all_tests(project: Project, folder: str, trim: Trim) -> bool:
    return all(trim.get(path) == Cut() for path in project.package(folder).test_files)


def settle(findings: list[Finding], trim: Trim, change: Change) -> list[Finding] | None:
    """The findings that hold for the whole package too, or None if only that can tell."""
    if breaks_build(findings):
        return None
    # The change can have left code unused only by adding it, or by removing a line that named it.
    if unused := [finding for finding in findings if finding.rule_id == UNUSED]:
        removed = _removed_words(change, paths.folder_of(unused[0].file))
        if any(_is_added(change, finding) or _name_in(finding) in removed for finding in unused):
            return None
    if any(f.file in trim and _is_doubtful(f, trim[f.file], change) for f in findings):
        return None
    shown = (f for f in findings if f.file not in trim or trim[f.file].shows(f.line))
    return [finding for finding in shown if finding.rule_id != UNUSED]


def _is_doubtful(finding: Finding, cut: Cut, change: Change) -> bool:
    """A blank may use up a formatter's one finding, or leave a directive with nothing to hide."""
    if cut.void is None:
        return False
    if finding.rule_id in CAPPED:
        return not cut.shows(finding.line)
    is_old = cut.shows(finding.line) and not change.wrote_line(finding.file, finding.line)
    return finding.rule_id == _IDLE_DIRECTIVE and is_old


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


def _cut_down(
    project: Project,
    test_files: list[str],
    kept: list[str],
    redefined: set[str] | None,
    change: Change,
) -> Trim:
    """`redefined` is None if any part of the `kept` files can be affected."""
    from togi.go.tests.hollow import cut_down, informing_parts, way_in, with_what_they_name

    skeletons = {path: _skeleton(project.tree, path) for path in test_files}
    parts = [part for skeleton in skeletons.values() for part in skeleton.parts]
    idle = {
        p: whole for path in kept for p, whole in _idle(project, path, redefined, change).items()
    }
    roots = [part for path in kept for part in skeletons[path].parts if part not in idle]
    before = [part for path in kept for part in _skeleton(change.old, path).parts]
    checksums, known = {p.checksum for p in before}, {name for p in before for name in p.names}
    edited = {part.function for part in roots if part.checksum not in checksums}
    live = informing_parts(parts, roots, edited).union(roots)
    # What the change added or stopped naming is in view with a user, if it has one.
    dropped = {word.encode() for word in _removed_words(change, paths.folder_of(kept[0]))}
    parts.sort(key=lambda part: (part not in live, part.end - part.start))
    at_risk = [p for p in parts if p.names & dropped] + [p for p in roots if p.names - known]
    users = [user for part in at_risk for user in way_in(part, parts) or [part]]
    needed = with_what_they_name(idle | dict.fromkeys([*live, *users], True), parts)
    trim = {}
    for path, skeleton in skeletons.items():
        source = project.tree.read(path) or b""
        if path not in kept:
            trim[path] = Cut(cut_down(source, skeleton, needed))
        elif spared := [part for part in skeleton.parts if part not in live]:
            trim[path] = _blanked(source, spared, needed)
    saved = sum(part.end - part.start for part in parts if not needed.get(part))
    return trim if saved >= _WORTH_CUTTING else {}


def _idle(
    project: Project, path: str, redefined: set[str] | None, change: Change
) -> "dict[Part, bool]":
    from togi.go.tests.idle import idle_parts

    if redefined is None or (old := change.old.read(path)) is None:
        return {}
    source, skeleton = project.tree.read(path) or b"", _skeleton(project.tree, path)
    return idle_parts(source, skeleton, old, _skeleton(change.old, path), redefined)


def _blanked(source: bytes, spared: "list[Part]", needed: "Mapping[Part, bool]") -> Cut:
    from togi.go.tests.idle import blanked

    ends = [match.start() for match in re.finditer(b"\n", source)]
    line_at = functools.partial(bisect.bisect_left, ends)
    # A part starts on the last line of the one before it.
    void = (range(line_at(part.start) + 2, line_at(part.end) + 2) for part in spared)
    return Cut(blanked(source, (part for part in spared if not needed[part])), tuple(void))


def _skeleton(tree: Tree, path: str) -> "Skeleton":
    from togi.go.tests.hollow import read_skeleton

    return cache.remembered(
        lambda: read_skeleton(tree.read(path) or b""), "skeleton", tree.entry(path)
    )
