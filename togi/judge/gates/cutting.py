"""Choosing how much of each of a package's test files the linter sees."""

import bisect
import re
from collections.abc import Mapping

from togi.git.change import Change
from togi.go.impact import Reach
from togi.go.project import Project
from togi.go.tests import hollow
from togi.go.tests.hollow import Part, Skeleton
from togi.go.tests.idle import blanked, idle_parts
from togi.judge.gates.trimming import Cut, Trim, removed_words

_WORTH_CUTTING = 5_000  # bytes


def trim_for(project: Project, folder: str, reached: Reach, change: Change) -> Trim:
    test_files = project.package(folder).test_files
    kept = reached.test_files.intersection(test_files)
    if not kept:
        return dict.fromkeys(test_files, Cut())
    redefined = reached.redefined.get(folder)  # None if any part of those files can be affected
    if redefined is None and len(kept) == len(test_files):
        return {}
    sources = {path: project.tree.read(path) or b"" for path in test_files}
    skeletons = {path: hollow.skeleton_of(project.tree, path) for path in test_files}
    before = {path: hollow.skeleton_of(change.old, path) for path in sorted(kept)}
    idle: dict[Part, bool] = {}
    for path, was in before.items():
        if redefined is not None and (old := change.old.read(path)):
            idle |= idle_parts(sources[path], skeletons[path], old, was, redefined)
    live, needed = _needs(skeletons, before, idle, removed_words(change, folder))
    parts = (part for skeleton in skeletons.values() for part in skeleton.parts)
    if sum(part.end - part.start for part in parts if not needed.get(part)) < _WORTH_CUTTING:
        return {}
    trim = {}
    for path, skeleton in skeletons.items():
        if path not in kept:
            trim[path] = Cut(hollow.cut_down(sources[path], skeleton, needed))
        elif spared := [part for part in skeleton.parts if part not in live]:
            trim[path] = _blanked(sources[path], spared, needed)
    return trim


def read_ahead(project: Project) -> None:
    """Parse and remember the test files that a later change may want cut down."""
    for package in project.packages:
        for path in package.test_files:
            hollow.skeleton_of(project.tree, path)


def _needs(
    skeletons: Mapping[str, Skeleton],
    before: Mapping[str, Skeleton],
    idle: dict[Part, bool],
    removed: set[str],
) -> tuple[set[Part], dict[Part, bool]]:
    """The parts that are judged, and all that are shown, each with whether it keeps its body."""
    parts = [part for skeleton in skeletons.values() for part in skeleton.parts]
    roots = [part for path in before for part in skeletons[path].parts if part not in idle]
    old = [part for skeleton in before.values() for part in skeleton.parts]
    checksums, known = {part.checksum for part in old}, {n for part in old for n in part.names}
    edited = {part.function for part in roots if part.checksum not in checksums}
    live = hollow.informing_parts(parts, roots, edited).union(roots)
    # What the change added or stopped naming is shown with a user, if it has one.
    dropped = {word.encode() for word in removed}
    at_risk = [p for p in parts if p.names & dropped] + [p for p in roots if p.names - known]
    parts.sort(key=lambda part: (part not in live, part.end - part.start))
    users = [user for part in at_risk for user in hollow.way_in(part, parts) or [part]]
    return live, hollow.with_what_they_name(idle | dict.fromkeys([*live, *users], True), parts)


def _blanked(source: bytes, spared: list[Part], needed: Mapping[Part, bool]) -> Cut:
    ends = [match.start() for match in re.finditer(b"\n", source)]

    def line_after(offset: int) -> int:
        return bisect.bisect_left(ends, offset) + 2

    # A part starts on the last line of the one before it.
    void = tuple(range(line_after(part.start), line_after(part.end)) for part in spared)
    return Cut(blanked(source, (part for part in spared if not needed[part])), void)
