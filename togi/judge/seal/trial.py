"""Putting mutants to the tests: their own package's first, then those of its importers."""

import functools
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from togi.go import paths
from togi.go.mutants.mutant import Mutant
from togi.judge.built_files import built_files
from togi.judge.seal.baseline import Baseline, Witness, take_baseline
from togi.judge.seal.budget import Budget, OutOfTime, memory_guarded
from togi.judge.seal.building import Builder, BuildFailed
from togi.judge.seal.harness import Harness
from togi.judge.seal.hunt import Hunt, Quarry
from togi.judge.suite import run_tests
from togi.judge.tool_runner import ToolRunner
from togi.threads import each
from togi.verdict import NotAnalysed

# A probe is "reached" or "uncovered".
Outcome = Literal[
    "killed", "timed_out", "survived", "uncovered", "not_compiled", "untested", "reached"
]
NOTICED: tuple[Outcome, ...] = ("killed", "timed_out", "reached")


@dataclass
class Fate:
    outcome: Outcome = "untested"
    tests: list[str] = field(default_factory=list)  # that killed it, or else that ran over it

    @property
    def is_open(self) -> bool:
        return self.outcome in ("survived", "uncovered", "untested")


@dataclass
class Results:
    fates: dict[Mutant, Fate]
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # each keeps the seal from holding
    not_analysed: list[NotAnalysed] = field(default_factory=list)
    tests_ran: bool = False


def try_mutants(
    runner: ToolRunner,
    commit: str,
    mutants: Sequence[Mutant],
    seconds: float,
    *,
    only: Mapping[str, Sequence[str]] | None = None,
    explain: bool = True,
) -> Results:
    """`only` limits the tests, by folder.

    With `explain`, a test that fails or skips in the sandbox is also run outside, unmutated.
    """
    results = Results({mutant: Fate() for mutant in mutants})
    if mutants:
        budget = Budget(min(time.monotonic() + seconds, runner.deadline))
        try:
            with memory_guarded(), TemporaryDirectory(dir=runner.workspace.scratch) as folder:
                builder = Builder(runner, commit, mutants, budget, Path(folder))
                harness = Harness(runner, commit, budget, builder.unused_number)
                _Trial(runner, commit, builder, harness, results, only, explain).hold()
        except OutOfTime:
            results.faults.append("the time ran out before every test was tried (seal.budget)")
    return results


@dataclass
class _Trial:
    runner: ToolRunner
    commit: str
    builder: Builder
    harness: Harness
    results: Results
    only: Mapping[str, Sequence[str]] | None
    explain: bool

    def __post_init__(self) -> None:
        self._hunts: dict[str, Hunt | None] = {}
        self._unbuilt: set[str] = set()

    def hold(self) -> None:
        for folder, mutants in self._rounds():
            open_ones = [mutant for mutant in mutants if self.results.fates[mutant].is_open]
            if open_ones and (hunt := self._hunt_in(folder)):
                self._round(hunt, open_ones)
            for mutant in () if folder in self._unbuilt else open_ones:
                self._settle(mutant)
        for folder, hunt in self._hunts.items():
            self._note("are flaky, and so kill nothing", folder, hunt.flaky if hunt else [])

    def _rounds(self) -> Iterator[tuple[str, list[Mutant]]]:
        by_folder: dict[str, list[Mutant]] = {}
        for mutant in self.results.fates:
            by_folder.setdefault(paths.folder_of(mutant.path), []).append(mutant)
        yield from by_folder.items()
        project, reached = self.runner.project(self.commit), dict[str, list[Mutant]]()
        for folder, mutants in by_folder.items():
            if any(self.results.fates[mutant].is_open for mutant in mutants):
                path = project.import_path(folder)
                direct = [package.folder for package in project.importers(path)]
                for importer in dict.fromkeys([*direct, *sorted(project.dependents([path]))]):
                    reached.setdefault(importer, []).extend(mutants if importer != folder else ())
        yield from reached.items()

    def _hunt_in(self, folder: str) -> Hunt | None:
        if folder not in self._hunts:
            self._hunts[folder] = self._prepare(folder) if self._has_tests(folder) else None
        return self._hunts[folder]

    def _has_tests(self, folder: str) -> bool:
        module = self.runner.project(self.commit).module_of(folder)
        if module is None or (self.only is not None and folder not in self.only):
            return False
        built = built_files(
            self.runner, self.commit, module, [folder], self.runner.settings.build_tags
        )
        return any(map(paths.is_test, built[folder]))

    def _prepare(self, folder: str) -> Hunt | None:
        self.runner.run.emit("suite:start", f"trying mutants against the tests of {folder or '.'}")
        try:
            binary = self.builder.switched(folder)
        except BuildFailed as failure:
            self.results.faults.append(str(failure))
            self._unbuilt.add(folder)
            return None
        baseline = take_baseline(self.harness, binary, (self.only or {}).get(folder))
        self.results.tests_ran |= bool(baseline.witnesses or baseline.failed)
        if self.explain:
            self._explain(baseline)
        return Hunt(self.harness, baseline)

    def _round(self, hunt: Hunt, mutants: list[Mutant]) -> None:
        switched = [mutant for mutant in mutants if mutant in self.builder.numbers]
        writers = any(witness.may_write for witness in hunt.baseline.witnesses)
        for may_write in (False, True) if writers else (False,):
            work = functools.partial(self._try_switched, hunt, may_write)
            each(switched, work, side_by_side=not may_write)
        for mutant in mutants:
            if mutant not in self.builder.numbers:
                self._try_alone(hunt, mutant)

    def _try_switched(self, hunt: Hunt, may_write: bool, mutant: Mutant) -> None:
        number = self.builder.numbers[mutant]
        witnesses = [w for w in hunt.baseline.witnesses if number in w.visits]
        suited = [witness for witness in witnesses if witness.may_write == may_write]
        self._try(hunt, mutant, Quarry(hunt.baseline.binary, number), suited)
        if suited == witnesses:
            self._settle(mutant)

    def _try_alone(self, hunt: Hunt, mutant: Mutant) -> None:
        """The slow way, for a mutant that cannot stand behind the switch."""
        binary = (
            None if mutant.is_probe else self.builder.alone(hunt.baseline.binary.folder, mutant)
        )
        if binary is None:
            self.results.fates[mutant] = Fate("not_compiled")
            return
        numbers = self.builder.numbers
        beside = {numbers[m] for m in numbers if (m.path, m.line) == (mutant.path, mutant.line)}
        witnesses = [w for w in hunt.baseline.witnesses if not beside or beside & w.visits.keys()]
        for may_write in (False, True):
            suited = [witness for witness in witnesses if witness.may_write == may_write]
            self._try(hunt, mutant, Quarry(binary, None), suited)
        binary.path.unlink()

    def _try(self, hunt: Hunt, mutant: Mutant, quarry: Quarry, witnesses: list[Witness]) -> None:
        fates = self.results.fates
        if not (witnesses and fates[mutant].is_open):
            return
        ran = [test for witness in witnesses for test in witness.tests]
        if mutant.is_probe:
            fates[mutant] = Fate("reached", ran)
        elif kill := hunt.kill(quarry, witnesses):
            fates[mutant] = Fate("timed_out" if kill.hung else "killed", list(kill.witness.tests))
        else:
            fates[mutant].tests = list(dict.fromkeys([*fates[mutant].tests, *ran]))

    def _settle(self, mutant: Mutant) -> None:
        if (fate := self.results.fates[mutant]).is_open:
            fate.outcome = "survived" if fate.tests else "uncovered"

    def _explain(self, baseline: Baseline) -> None:
        """Say why each test that cannot be a witness cannot."""
        folder, failed = baseline.binary.folder, baseline.failed
        if self.harness.is_confined and (failed or baseline.skipped):
            tests = {name.partition("/")[0] for name in (*failed, *baseline.skipped)}
            outside = self.harness.run_unconfined(baseline.binary, sorted(tests))
            passed = [*outside.named("PASS"), *["TestMain"] * outside.passed]
            self._note("fail only in the sandbox", folder, [t for t in failed if t in passed])
            skipped = [test for test in baseline.skipped if test in passed]
            self._note("skip only in the sandbox", folder, skipped)
            failed = [test for test in failed if test not in passed]
        if failed:
            red = run_tests(self.runner, self.commit, [folder], ["-count=1"]).failures
            self.runner.checkout(self.commit)
            if red:
                self.results.faults.append(f"the real code fails {', '.join(map(str, red[:5]))}")
            else:
                self._note("fail only with mutants compiled in, or now and then", folder, failed)

    def _note(self, what: str, folder: str, tests: Sequence[str]) -> None:
        if tests:
            self.results.notes.append(f"tests in {folder or '.'} that {what}: {', '.join(tests)}")
