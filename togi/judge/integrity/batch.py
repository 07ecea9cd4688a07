"""The further rules for an agent, which was asked to fix findings and nothing else."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.go import paths
from togi.go.syntax import GoFile
from togi.judge.integrity import letter, logic
from togi.judge.integrity.assignment import Assignment
from togi.judge.integrity.exports import changed_exports
from togi.judge.integrity.frozen_tests import frozen_tests
from togi.judge.integrity.protected_files import protected_files
from togi.judge.integrity.rules import Rule, violation
from togi.judge.integrity.suppressions import moved_under_suppression


def syntax_errors(work: Assignment) -> Iterator[Finding]:
    for file in work.files:
        before, after = work.sides(file)
        if not paths.is_source(after.path):
            continue
        line = GoFile(after.data).error_line if after.header.package else 1
        # Where the grammar could not read the file before either, the compiler decides.
        if line and (not after.header.package or not GoFile(before.data).error_line):
            message = "this is not valid Go; correct the syntax"
            yield violation(Rule.SYNTAX, after.path, line, "syntax error", message)


def batch_violations(work: Assignment) -> Iterator[Finding]:
    yield from protected_files(work)
    yield from moved_under_suppression(work, whole_files_only=False)
    yield from frozen_tests(work)
    yield from letter.discarded_errors(work)
    yield from letter.dead_code_kept(work)
    yield from letter.hidden_complexity(work)
    yield from letter.test_aware_code(work)
    yield from logic.lost_logic(work, *work.production)
    yield from logic.reverted_feature(work)
    yield from changed_exports(work)
