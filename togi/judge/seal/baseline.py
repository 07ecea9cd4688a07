"""What each test of a package does on the real code: whether it passes, and what it reaches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from togi.judge.seal.building import Binary
from togi.judge.seal.harness import Execution, Harness
from togi.threads import each

# Tests share a process once starting one for each would take longer than this.
_START_UP_SECONDS = 15


@dataclass(frozen=True, eq=False)
class Witness:
    """A test that passes on the real code, or several that are only ever run together."""

    tests: tuple[str, ...]
    seconds: float
    visits: dict[int, int]  # by mutant's number
    may_write: bool


@dataclass
class Baseline:
    binary: Binary
    start_up: float = 0  # seconds, TestMain included
    witnesses: list[Witness] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def take_baseline(harness: Harness, binary: Binary, only: Sequence[str] | None = None) -> Baseline:
    listed, listing = harness.list_tests(binary)
    baseline = Baseline(binary, listing.result.seconds)
    if not listing.passed:
        baseline.failed.append("TestMain")
        return baseline
    tests = [test for test in listed if only is None or test in only]
    size = math.ceil(len(tests) * baseline.start_up / _START_UP_SECONDS) or 1
    groups = [tuple(tests[at : at + size]) for at in range(0, len(tests), size)]
    read_only: dict[tuple[str, ...], tuple[Execution, Witness]] = {}

    def try_read_only(group: tuple[str, ...]) -> None:
        read_only[group] = _survey(harness, binary, group, may_write=False)

    each(groups if harness.is_confined else (), try_read_only, side_by_side=True)
    for group in groups:
        _admit(harness, baseline, group, read_only.get(group))
    if baseline.failed:
        _admit_in_order(harness, baseline, tests)
    return baseline


def _survey(
    harness: Harness, binary: Binary, tests: Sequence[str], *, may_write: bool
) -> tuple[Execution, Witness]:
    execution, visits = harness.survey(binary, tests, may_write=may_write)
    return execution, Witness(tuple(tests), execution.result.seconds, visits, may_write)


def _admit(
    harness: Harness,
    baseline: Baseline,
    group: tuple[str, ...],
    read_only: tuple[Execution, Witness] | None,
) -> None:
    """Leave to write goes only to the tests that do better with it."""
    tries = [read_only] if read_only else []
    if not read_only or any(_shortfall(read_only[0])):
        tries.append(_survey(harness, baseline.binary, group, may_write=True))
    execution, witness = min(tries, key=lambda tried: _shortfall(tried[0]))
    if execution.passed:
        baseline.witnesses.append(witness)
        baseline.skipped += execution.named("SKIP")
    elif len(group) == 1:
        baseline.failed += group
    else:
        for test in group:
            _admit(harness, baseline, (test,), None)


def _shortfall(execution: Execution) -> tuple[bool, int]:
    return not execution.passed, len(execution.named("SKIP"))


def _admit_in_order(harness: Harness, baseline: Baseline, tests: list[str]) -> None:
    """A test that fails alone may rely on those before it. Then the whole suite is one witness."""
    execution, witness = _survey(harness, baseline.binary, tests, may_write=True)
    hopeless = [test for test in baseline.failed if test not in execution.named("PASS")]
    if hopeless and hopeless != baseline.failed:
        rest = [test for test in tests if test not in hopeless]
        execution, witness = _survey(harness, baseline.binary, rest, may_write=True)
    if execution.passed:
        baseline.witnesses.append(witness)
        baseline.failed = hopeless
