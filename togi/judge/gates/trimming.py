"""Keeping the tests that a change cannot affect out of the linter's way.

A trimmed package can only clear a change. Whatever trimming may itself have caused is looked at
again with the whole package.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from togi.finding import Finding, breaks_build
from togi.git.change import Change
from togi.go import paths
from togi.go.header import source_lines
from togi.go.project import Project
from togi.judge.gates.formatter_cap import CAPPED

UNUSED = "golangci-lint/unused"
_IDLE_DIRECTIVE = "golangci-lint/nolintlint"


class Cut(NamedTuple):
    """What the linter sees of a file."""

    content: bytes | None = None  # None if it does not see the file
    void: tuple[range, ...] | None = None  # the lines whose findings mean nothing; None for all

    def shows(self, line: int) -> bool:
        return self.void is not None and not any(line in lines for lines in self.void)


Trim = Mapping[str, Cut]


def hides_all_tests(project: Project, folder: str, trim: Trim) -> bool:
    return all(trim.get(path) == Cut() for path in project.package(folder).test_files)


def settle(findings: list[Finding], trim: Trim, change: Change) -> list[Finding] | None:
    """The findings that hold for the whole package too, or None if only that can tell."""
    if breaks_build(findings):
        return None
    # The change can have left code unused only by adding it, or by removing a line that named it.
    if unused := [finding for finding in findings if finding.rule_id == UNUSED]:
        removed = removed_words(change, paths.folder_of(unused[0].file))
        if any(_is_added(change, finding) or _name_in(finding) in removed for finding in unused):
            return None
    if any(f.file in trim and _is_doubtful(f, trim[f.file], change) for f in findings):
        return None
    shown = (f for f in findings if f.file not in trim or trim[f.file].shows(f.line))
    return [finding for finding in shown if finding.rule_id != UNUSED]


def removed_words(change: Change, folder: str) -> set[str]:
    """Those on the lines that the change takes out of a package."""
    files = [file for file in change.in_folder(folder) if _is_in(file.old_path, folder)]
    hunks = change.hunks(file.path for file in files)
    removed: list[str] = []
    for file in files:
        lines = source_lines(change.old.read(file.old_path or "") or b"")
        if _is_in(file.new_path, folder):
            lines = [lines[n - 1] for hunk in hunks[file.path] for n in hunk.old]
        removed += lines
    return set(re.findall(r"\w+", " ".join(removed)))


def _is_doubtful(finding: Finding, cut: Cut, change: Change) -> bool:
    """A blank may use up a formatter's one finding, or leave a directive with nothing to hide."""
    if cut.void is None:
        return False
    if finding.rule_id in CAPPED:
        return not cut.shows(finding.line)
    if finding.rule_id == _IDLE_DIRECTIVE and cut.shows(finding.line):
        return not change.wrote_line(finding.file, finding.line)
    return False


def _name_in(unused: Finding) -> str:
    return str(re.findall(r"\w+", unused.message.removesuffix(" is unused"))[-1])


def _is_added(change: Change, finding: Finding) -> bool:
    file = change.by_new_path.get(finding.file)
    if file is None or not _is_in(file.old_path, paths.folder_of(finding.file)):
        return file is not None
    return change.wrote_line(file.path, finding.line)


def _is_in(path: str | None, folder: str) -> bool:
    return path is not None and paths.is_go(path) and paths.folder_of(path) == folder
