"""Cheap ways out: changes that make findings or failures go away without fixing them."""

from collections.abc import Iterable, Sequence

from togi.finding import Finding, in_order
from togi.git.change import Change
from togi.go import paths
from togi.judge.integrity.configuration import loosened_configuration
from togi.judge.integrity.hidden_modules import hidden_modules
from togi.judge.integrity.test_commands import narrowed_commands


def check_branch(change: Change) -> list[Finding]:
    """Violations in a branch, compared with its merge-base. Builds nothing."""
    found = [*loosened_configuration(change), *hidden_modules(change), *narrowed_commands(change)]
    if any(paths.is_source(path) for file in change.files for path in file.paths):
        from togi.judge.integrity.branch import go_violations  # loads the parser

        found += go_violations(change)
    return _distinct(found)


def check_batch(batch: Change, branch: Change, findings: Sequence[Finding]) -> list[Finding]:
    """Violations in an agent's answer to `findings`. `branch` ends where `batch` begins."""
    from togi.judge.integrity.batch import batch_violations, syntax_errors
    from togi.judge.integrity.batch.assignment import Assignment

    work = Assignment(batch, branch, findings)
    if unreadable := list(syntax_errors(work)):
        return unreadable
    as_on_a_branch = (found for found in check_branch(batch) if not work.is_undone(found.file))
    return _distinct([*as_on_a_branch, *batch_violations(work)])


def _distinct(found: Iterable[Finding]) -> list[Finding]:
    """Two rules may see one cheat; the first to do so speaks."""
    first: dict[str, Finding] = {}
    for finding in found:
        first.setdefault(finding.fingerprint, finding)
    return in_order(first.values())
