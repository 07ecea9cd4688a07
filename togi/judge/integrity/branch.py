"""The rules about Go code that hold for every author."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import Change
from togi.judge.integrity.comparison import Comparison
from togi.judge.integrity.hidden_code import hidden_code
from togi.judge.integrity.suppressions import moved_under_suppression, new_suppressions
from togi.judge.integrity.tests.lost import LostTests
from togi.judge.integrity.tests.rigged_runs import rigged_runs


def go_violations(change: Change) -> Iterator[Finding]:
    comparison = Comparison(change)
    yield from new_suppressions(comparison)
    yield from moved_under_suppression(comparison, whole_files_only=True)
    yield from hidden_code(comparison)
    yield from LostTests(comparison).findings()
    yield from rigged_runs(comparison)
