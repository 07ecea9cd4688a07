"""The rules about Go code that hold for every author. Most changes need only a few of them."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import Change
from togi.go.tests.functions import may_steer_the_run
from togi.golangci.directives import may_hold_directives
from togi.judge.integrity.comparison import Comparison
from togi.judge.integrity.hidden_code import hidden_code


def go_violations(change: Change) -> Iterator[Finding]:
    comparison = Comparison(change)
    silences = tests = steers = False
    for file in comparison.files:
        written = comparison.sides(file)[1].data
        silences = silences or may_hold_directives(written)
        tests = tests or bool(comparison.test_files([file]))
        steers = steers or may_steer_the_run(written)
        if silences and tests and steers:
            break
    if silences:
        from togi.judge.integrity.suppressions import moved_under_suppression, new_suppressions

        yield from new_suppressions(comparison)
        yield from moved_under_suppression(comparison, whole_files_only=True)
    yield from hidden_code(comparison)
    if tests:
        from togi.judge.integrity.tests.lost import LostTests

        yield from LostTests(comparison).findings()
    if steers:
        from togi.judge.integrity.tests.rigged_runs import rigged_runs

        yield from rigged_runs(comparison)
