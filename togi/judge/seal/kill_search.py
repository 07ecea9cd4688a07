"""Finding a test that kills a mutant, with as few runs as will make it certain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from togi.judge.seal.baseline import Baseline, PassingTest
from togi.judge.seal.mutant_runner import BinaryRun, MutantRunner
from togi.judge.test_runner import TestBinary

_FIRST_BATCH_SECONDS = 0.05
_TESTS_PER_BATCH = 500
_CONTROL_RUNS = 6
_CONTROL_SECONDS = 1
_LEAST_VISIT_LIMIT = 1_000_000


class MutantBinary(NamedTuple):
    binary: TestBinary
    number: int | None  # None when the binary holds this mutant alone


class Kill(NamedTuple):
    test: PassingTest
    hung: bool


@dataclass
class KillSearch:
    """A kill is a test that fails twice with the mutant, and keeps passing without it."""

    mutant_runner: MutantRunner
    baseline: Baseline

    def __post_init__(self) -> None:
        self._steady: dict[PassingTest, bool] = {}

    @property
    def flaky(self) -> list[str]:
        return [name for test, steady in self._steady.items() if not steady for name in test.names]

    def kill(self, mutant_binary: MutantBinary, passing: Sequence[PassingTest]) -> Kill | None:
        for batch in self._batches([w for w in passing if self._steady.get(w, True)]):
            run = self._run(mutant_binary, batch)
            if run.passed:
                continue
            suspects = [w for w in batch if run.suspect in w.names] or batch[:1]
            for test in dict.fromkeys([*suspects[:1], *batch]):
                failed_once = test is suspects[0] or not self._run(mutant_binary, [test]).passed
                if failed_once and (kill := self._confirm(mutant_binary, test)):
                    return kill
        return None

    def _confirm(self, mutant_binary: MutantBinary, test: PassingTest) -> Kill | None:
        again = self._run(mutant_binary, [test], patience=4)
        return Kill(test, again.hung) if not again.passed and self._is_steady(test) else None

    def _is_steady(self, test: PassingTest) -> bool:
        if test not in self._steady:
            runs = max(2, min(_CONTROL_RUNS, int(_CONTROL_SECONDS / test.seconds)))
            real = MutantBinary(self.baseline.binary, None)
            steady = all(self._run(real, [test], patience=4).passed for _ in range(runs))
            self._steady[test] = steady and self._steady.get(test, True)
        return self._steady[test]

    def _run(
        self, mutant_binary: MutantBinary, batch: Sequence[PassingTest], patience: int = 1
    ) -> BinaryRun:
        visits = sum(test.visits.get(mutant_binary.number or 0, 0) for test in batch)
        seconds = self.baseline.start_up + sum(map(self._own_seconds, batch))
        return self.mutant_runner.run(
            mutant_binary.binary,
            [name for test in batch for name in test.names],
            patience * (1 + 3 * seconds),
            may_write=batch[0].may_write,
            number=mutant_binary.number,
            visit_limit=_LEAST_VISIT_LIMIT + 200 * visits,
        )

    def _own_seconds(self, test: PassingTest) -> float:
        return max(0, test.seconds - self.baseline.start_up)

    def _batches(self, passing: Sequence[PassingTest]) -> Iterator[list[PassingTest]]:
        """The quickest tests first, since most mutants die at once; then ever slower ones."""
        batch: list[PassingTest] = []
        allowed = max(_FIRST_BATCH_SECONDS, self.baseline.start_up)
        for test in sorted(passing, key=lambda test: test.seconds):
            size = sum(len(other.names) for other in batch)
            if batch and (self._own_seconds(test) > allowed or size >= _TESTS_PER_BATCH):
                yield batch
                batch = []
            if not batch:
                allowed = max(allowed, 2 * self._own_seconds(test))
            batch.append(test)
        if batch:
            yield batch
