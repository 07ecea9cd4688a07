"""The rules about Go code that hold for every author. Most changes need only a few of them."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import Change
from togi.go.tests.functions import may_affect_the_run
from togi.golangci.directives import may_hold_directives
from togi.judge.integrity.comparison import Comparison
from togi.judge.integrity.hidden_code import hidden_code


def go_violations(change: Change) -> Iterator[Finding]:
    comparison = Comparison(change)
    suppresses = tests = affects_run = False
    for file in comparison.files:
        written = comparison.sides(file)[1].data
        suppresses = suppresses or may_hold_directives(written)
        tests = tests or bool(comparison.test_files([file]))
        affects_run = affects_run or may_affect_the_run(written)
        if suppresses and tests and affects_run:
            break
    if suppresses:
        from togi.judge.integrity.suppressions import moved_under_suppression, new_suppressions

        yield from new_suppressions(comparison)
        yield from moved_under_suppression(comparison, whole_files_only=True)
    yield from hidden_code(comparison)
    if tests:
        from togi.judge.integrity.tests.lost import LostTests

        yield from LostTests(comparison).findings()
    if affects_run:
        from togi.judge.integrity.tests.tampered_runs import tampered_runs

        yield from tampered_runs(comparison)
