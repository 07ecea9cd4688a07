"""Finding a test that kills a mutant, with as few runs as will make it certain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from togi.judge.seal.baseline import Baseline, Witness
from togi.judge.seal.building import Binary
from togi.judge.seal.harness import Execution, Harness

_FIRST_BATCH_SECONDS = 0.05
_TESTS_PER_BATCH = 500
_CONTROL_RUNS = 6
_CONTROL_SECONDS = 1
_LEAST_VISIT_LIMIT = 1_000_000


class Quarry(NamedTuple):
    binary: Binary
    number: int | None  # None when the binary holds this mutant alone


class Kill(NamedTuple):
    witness: Witness
    hung: bool


@dataclass
class Hunt:
    """A kill is a test that fails twice with the mutant, and keeps passing without it."""

    harness: Harness
    baseline: Baseline

    def __post_init__(self) -> None:
        self._steady: dict[Witness, bool] = {}

    @property
    def flaky(self) -> list[str]:
        return [test for w, steady in self._steady.items() if not steady for test in w.tests]

    def kill(self, quarry: Quarry, witnesses: Sequence[Witness]) -> Kill | None:
        for batch in self._batches([w for w in witnesses if self._steady.get(w, True)]):
            execution = self._run(quarry, batch)
            if execution.passed:
                continue
            suspects = [w for w in batch if execution.suspect in w.tests] or batch[:1]
            for witness in dict.fromkeys([*suspects[:1], *batch]):
                failed_once = witness is suspects[0] or not self._run(quarry, [witness]).passed
                if failed_once and (kill := self._confirm(quarry, witness)):
                    return kill
        return None

    def _confirm(self, quarry: Quarry, witness: Witness) -> Kill | None:
        again = self._run(quarry, [witness], patience=4)
        return Kill(witness, again.hung) if not again.passed and self._is_steady(witness) else None

    def _is_steady(self, witness: Witness) -> bool:
        if witness not in self._steady:
            runs = max(2, min(_CONTROL_RUNS, int(_CONTROL_SECONDS / witness.seconds)))
            real = Quarry(self.baseline.binary, None)
            steady = all(self._run(real, [witness], patience=4).passed for _ in range(runs))
            self._steady[witness] = steady and self._steady.get(witness, True)
        return self._steady[witness]

    def _run(self, quarry: Quarry, batch: Sequence[Witness], patience: int = 1) -> Execution:
        visits = sum(witness.visits.get(quarry.number or 0, 0) for witness in batch)
        seconds = self.baseline.start_up + sum(map(self._own_seconds, batch))
        return self.harness.run(
            quarry.binary,
            [test for witness in batch for test in witness.tests],
            patience * (1 + 3 * seconds),
            may_write=batch[0].may_write,
            number=quarry.number,
            visit_limit=_LEAST_VISIT_LIMIT + 200 * visits,
        )

    def _own_seconds(self, witness: Witness) -> float:
        return max(0, witness.seconds - self.baseline.start_up)

    def _batches(self, witnesses: Sequence[Witness]) -> Iterator[list[Witness]]:
        """The quickest tests first, since most mutants die at once; then ever slower ones."""
        batch: list[Witness] = []
        allowed = max(_FIRST_BATCH_SECONDS, self.baseline.start_up)
        for witness in sorted(witnesses, key=lambda witness: witness.seconds):
            size = sum(len(other.tests) for other in batch)
            if batch and (self._own_seconds(witness) > allowed or size >= _TESTS_PER_BATCH):
                yield batch
                batch = []
            if not batch:
                allowed = max(allowed, 2 * self._own_seconds(witness))
            batch.append(witness)
        if batch:
            yield batch
