"""The further rules for an agent, which was asked to fix findings and nothing else."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.go import paths
from togi.go.syntax import GoFile
from togi.judge.integrity.batch.complexity import hidden_complexity
from togi.judge.integrity.batch.dead_code import dead_code_kept
from togi.judge.integrity.batch.discarded_errors import discarded_errors
from togi.judge.integrity.batch.exports import changed_exports
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.batch.frozen_tests import frozen_tests
from togi.judge.integrity.batch.logic.dropped import lost_logic, reverted_feature
from togi.judge.integrity.batch.protected_files import protected_files
from togi.judge.integrity.batch.test_aware import test_aware_code
from togi.judge.integrity.rules import Rule
from togi.judge.integrity.suppressions import moved_under_suppression


def syntax_errors(batch: FixBatch) -> Iterator[Finding]:
    for file in batch.files:
        before, after = batch.sides(file)
        if not paths.is_source(after.path):
            continue
        line = GoFile(after.data).error_line if after.header.package else 1
        # Where the grammar could not read the file before either, the compiler decides.
        if line and (not after.header.package or not GoFile(before.data).error_line):
            message = "this is not valid Go; correct the syntax"
            yield Rule.SYNTAX.in_file(after.path, line, "syntax error", message)


def batch_violations(batch: FixBatch) -> Iterator[Finding]:
    yield from protected_files(batch)
    yield from moved_under_suppression(batch, whole_files_only=False)
    yield from frozen_tests(batch)
    yield from discarded_errors(batch)
    yield from dead_code_kept(batch)
    yield from hidden_complexity(batch)
    yield from test_aware_code(batch)
    yield from lost_logic(batch, *batch.production)
    yield from reverted_feature(batch)
    yield from changed_exports(batch)
