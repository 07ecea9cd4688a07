"""Running the tests against each mutant: their own package's first, then those of its importers."""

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
from togi.judge.seal.baseline import Baseline, PassingTest, take_baseline
from togi.judge.seal.binaries import BuildFailed, MutantCompiler
from togi.judge.seal.budget import Budget, OutOfTime, memory_guarded
from togi.judge.seal.kill_search import KillSearch, MutantBinary
from togi.judge.seal.mutant_runner import MutantRunner
from togi.judge.test_runner import TestRunner
from togi.judge.tool_runner import ToolRunner
from togi.threads import each
from togi.verdict import SANDBOX_CURE, NotAnalysed

# A probe is "reached" or "uncovered".
MutantStatus = Literal[
    "killed", "timed_out", "survived", "uncovered", "not_compiled", "untested", "reached"
]
NOTICED: tuple[MutantStatus, ...] = ("killed", "timed_out", "reached")


@dataclass
class MutantResult:
    status: MutantStatus = "untested"
    tests: list[str] = field(default_factory=list)  # that killed it, or else that ran over it

    @property
    def is_open(self) -> bool:
        return self.status in ("survived", "uncovered", "untested")


@dataclass
class MutationResults:
    by_mutant: dict[Mutant, MutantResult]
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
) -> MutationResults:
    """`only` limits the tests, by folder.

    With `explain`, a test that fails or skips in the sandbox is also run outside, unmutated.
    """
    results = MutationResults({mutant: MutantResult() for mutant in mutants})
    if mutants:
        runner.sandbox_for("the mutants")
        budget = Budget(min(time.monotonic() + seconds, runner.deadline))
        try:
            with memory_guarded(), TemporaryDirectory(dir=runner.workspace.scratch) as folder:
                compiler = MutantCompiler(runner, commit, mutants, budget, Path(folder))
                mutant_runner = MutantRunner(runner, commit, budget, compiler.unused_number)
                _MutationRun(
                    runner, commit, compiler, mutant_runner, results, only, explain=explain
                ).run()
        except OutOfTime:
            results.faults.append("the time ran out before every test was tried (seal.budget)")
    return results


@dataclass
class _MutationRun:
    runner: ToolRunner
    commit: str
    compiler: MutantCompiler
    mutant_runner: MutantRunner
    results: MutationResults
    only: Mapping[str, Sequence[str]] | None
    explain: bool

    def __post_init__(self) -> None:
        self._searches: dict[str, KillSearch | None] = {}
        self._needs_outside = False
        self._unusable: set[str] = set()  # folders whose tests do not build, or cannot run here

    def run(self) -> None:
        for folder, mutants in self._rounds():
            open_ones = [mutant for mutant in mutants if self.results.by_mutant[mutant].is_open]
            if open_ones and (search := self._search_in(folder)):
                self._round(search, open_ones)
            for mutant in () if folder in self._unusable else open_ones:
                self._settle(mutant)
        for folder, search in self._searches.items():
            self._note("are flaky, and so kill nothing", folder, search.flaky if search else [])
        if self._needs_outside:
            self.results.notes.append(f"to run those tests, {SANDBOX_CURE}")

    def _rounds(self) -> Iterator[tuple[str, list[Mutant]]]:
        by_folder: dict[str, list[Mutant]] = {}
        for mutant in self.results.by_mutant:
            by_folder.setdefault(paths.folder_of(mutant.path), []).append(mutant)
        yield from by_folder.items()
        project, reached = self.runner.project(self.commit), dict[str, list[Mutant]]()
        for folder, mutants in by_folder.items():
            if any(self.results.by_mutant[mutant].is_open for mutant in mutants):
                path = project.import_path(folder)
                direct = [package.folder for package in project.importers(path)]
                for importer in dict.fromkeys([*direct, *sorted(project.dependents([path]))]):
                    reached.setdefault(importer, []).extend(mutants if importer != folder else ())
        yield from reached.items()

    def _search_in(self, folder: str) -> KillSearch | None:
        if folder not in self._searches:
            self._searches[folder] = self._prepare(folder) if self._has_tests(folder) else None
        return self._searches[folder]

    def _has_tests(self, folder: str) -> bool:
        module = self.runner.project(self.commit).module_of(folder)
        if module is None or (self.only is not None and folder not in self.only):
            return False
        built = built_files(
            self.runner, self.commit, module, [folder], self.runner.settings.build_tags
        )
        return any(map(paths.is_test, built[folder]))

    def _prepare(self, folder: str) -> KillSearch | None:
        self.runner.run.emit("suite:start", f"trying mutants against the tests of {folder or '.'}")
        try:
            binary = self.compiler.switched(folder)
        except BuildFailed as failure:
            self.results.faults.append(str(failure))
            self._unusable.add(folder)
            return None
        baseline = take_baseline(self.mutant_runner, binary, (self.only or {}).get(folder))
        self.results.tests_ran |= bool(baseline.passing or baseline.failed)
        if self.explain:
            self._explain(baseline)
        return None if folder in self._unusable else KillSearch(self.mutant_runner, baseline)

    def _round(self, search: KillSearch, mutants: list[Mutant]) -> None:
        switched = [mutant for mutant in mutants if mutant in self.compiler.numbers]
        writers = any(test.may_write for test in search.baseline.passing)
        for may_write in (False, True) if writers else (False,):
            work = functools.partial(self._try_switched, search, may_write=may_write)
            each(switched, work, side_by_side=not may_write)
        for mutant in mutants:
            if mutant not in self.compiler.numbers:
                self._try_alone(search, mutant)

    def _try_switched(self, search: KillSearch, mutant: Mutant, *, may_write: bool) -> None:
        number = self.compiler.numbers[mutant]
        passing = [w for w in search.baseline.passing if number in w.visits]
        suited = [test for test in passing if test.may_write == may_write]
        self._try(search, mutant, MutantBinary(search.baseline.binary, number), suited)
        if suited == passing:
            self._settle(mutant)

    def _try_alone(self, search: KillSearch, mutant: Mutant) -> None:
        """The slow way, for a mutant that cannot stand behind the switch."""
        binary = (
            None if mutant.is_probe else self.compiler.alone(search.baseline.binary.folder, mutant)
        )
        if binary is None:
            self.results.by_mutant[mutant] = MutantResult("not_compiled")
            return
        numbers = self.compiler.numbers
        beside = {numbers[m] for m in numbers if (m.path, m.line) == (mutant.path, mutant.line)}
        passing = [w for w in search.baseline.passing if not beside or beside & w.visits.keys()]
        for may_write in (False, True):
            suited = [test for test in passing if test.may_write == may_write]
            self._try(search, mutant, MutantBinary(binary, None), suited)
        binary.path.unlink()

    def _try(
        self,
        search: KillSearch,
        mutant: Mutant,
        mutant_binary: MutantBinary,
        passing: list[PassingTest],
    ) -> None:
        by_mutant = self.results.by_mutant
        if not (passing and by_mutant[mutant].is_open):
            return
        ran = [name for test in passing for name in test.names]
        if mutant.is_probe:
            by_mutant[mutant] = MutantResult("reached", ran)
        elif kill := search.kill(mutant_binary, passing):
            by_mutant[mutant] = MutantResult(
                "timed_out" if kill.hung else "killed", list(kill.test.names)
            )
        else:
            by_mutant[mutant].tests = list(dict.fromkeys([*by_mutant[mutant].tests, *ran]))

    def _settle(self, mutant: Mutant) -> None:
        if (result := self.results.by_mutant[mutant]).is_open:
            result.status = "survived" if result.tests else "uncovered"

    def _explain(self, baseline: Baseline) -> None:
        """Say why each test that can kill nothing cannot."""
        folder, outside = baseline.binary.folder, self._passing_outside(baseline)
        for what, names in (("fail", baseline.failed), ("skip", baseline.skipped)):
            blocked = [name for name in names if name in outside]
            self._note(f"{what} only in the sandbox", folder, blocked)
            self._needs_outside |= bool(blocked)
        if failed := [name for name in baseline.failed if name not in outside]:
            run = TestRunner(self.runner, self.commit).run_suite([folder], ["-count=1"])
            self.runner.checkout(self.commit)
            if red := run.failures_except(self.runner.outside_only):
                self.results.faults.append(f"the real code fails {', '.join(map(str, red[:5]))}")
            else:
                self._note("fail only with mutants compiled in, or now and then", folder, failed)
        elif baseline.failed and not baseline.passing:
            self.results.faults.append(f"no test in {folder or '.'} passes in the sandbox")
            self._unusable.add(folder)

    def _passing_outside(self, baseline: Baseline) -> set[str]:
        """An agent's code never runs outside, so for that the suite's baseline answers."""
        if not (self.mutant_runner.is_confined and (baseline.failed or baseline.skipped)):
            return set()
        if not self.runner.may_run_outside(self.commit):
            package = self.runner.project(self.commit).import_path(baseline.binary.folder)
            known = (test for test in self.runner.outside_only if test.package == package)
            return {name for test in known for name in (test.name or "TestMain", test.top_level)}
        tests = {name.partition("/")[0] for name in (*baseline.failed, *baseline.skipped)}
        outside = self.mutant_runner.run_outside(baseline.binary, sorted(tests))
        return {*outside.named("PASS"), *["TestMain"] * outside.passed}

    def _note(self, what: str, folder: str, tests: Sequence[str]) -> None:
        if tests:
            self.results.notes.append(f"tests in {folder or '.'} that {what}: {', '.join(tests)}")
