"""What each test of a package does on the real code: whether it passes, and what it reaches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from togi.judge.seal.mutant_runner import BinaryRun, MutantRunner
from togi.judge.test_runner import TestBinary
from togi.threads import each

# Tests share a process once starting one for each would take longer than this.
_START_UP_SECONDS = 15


@dataclass(frozen=True, eq=False)
class PassingTest:
    """A test that passes on the real code, or several that are only ever run together."""

    names: tuple[str, ...]
    seconds: float
    visits: dict[int, int]  # by mutant's number
    may_write: bool


@dataclass
class Baseline:
    binary: TestBinary
    start_up: float = 0  # seconds, TestMain included
    passing: list[PassingTest] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def take_baseline(
    mutant_runner: MutantRunner, binary: TestBinary, only: Sequence[str] | None = None
) -> Baseline:
    listed, listing = mutant_runner.list_tests(binary)
    baseline = Baseline(binary, listing.result.seconds)
    if not listing.passed:
        baseline.failed.append("TestMain")
        return baseline
    tests = [test for test in listed if only is None or test in only]
    size = math.ceil(len(tests) * baseline.start_up / _START_UP_SECONDS) or 1
    groups = [tuple(tests[at : at + size]) for at in range(0, len(tests), size)]
    read_only: dict[tuple[str, ...], tuple[BinaryRun, PassingTest]] = {}

    def try_read_only(group: tuple[str, ...]) -> None:
        read_only[group] = _measure(mutant_runner, binary, group, may_write=False)

    each(groups if mutant_runner.is_confined else (), try_read_only, side_by_side=True)
    for group in groups:
        _add_group(mutant_runner, baseline, group, read_only.get(group))
    if baseline.failed:
        _add_whole_suite(mutant_runner, baseline, tests)
    return baseline


def _measure(
    mutant_runner: MutantRunner, binary: TestBinary, tests: Sequence[str], *, may_write: bool
) -> tuple[BinaryRun, PassingTest]:
    run, visits = mutant_runner.run_real_code(binary, tests, may_write=may_write)
    return run, PassingTest(tuple(tests), run.result.seconds, visits, may_write)


def _add_group(
    mutant_runner: MutantRunner,
    baseline: Baseline,
    group: tuple[str, ...],
    read_only: tuple[BinaryRun, PassingTest] | None,
) -> None:
    """Give write access only to the tests that fail or skip without it."""
    tries = [read_only] if read_only else []
    if not read_only or any(_shortfall(read_only[0])):
        tries.append(_measure(mutant_runner, baseline.binary, group, may_write=True))
    run, test = min(tries, key=lambda tried: _shortfall(tried[0]))
    if run.passed:
        baseline.passing.append(test)
        baseline.skipped += run.named("SKIP")
    elif len(group) == 1:
        baseline.failed += group
    else:
        for name in group:
            _add_group(mutant_runner, baseline, (name,), None)


def _shortfall(run: BinaryRun) -> tuple[bool, int]:
    return not run.passed, len(run.named("SKIP"))


def _add_whole_suite(mutant_runner: MutantRunner, baseline: Baseline, tests: list[str]) -> None:
    """A test that fails alone may rely on those before it. Then the whole suite counts as one."""
    run, test = _measure(mutant_runner, baseline.binary, tests, may_write=True)
    hopeless = [test for test in baseline.failed if test not in run.named("PASS")]
    if hopeless and hopeless != baseline.failed:
        rest = [test for test in tests if test not in hopeless]
        run, test = _measure(mutant_runner, baseline.binary, rest, may_write=True)
    if run.passed:
        baseline.passing.append(test)
        baseline.failed = hopeless
