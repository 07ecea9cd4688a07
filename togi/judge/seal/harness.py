"""Running the tests of a binary that is already built, with one mutant on or none."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from togi import process
from togi.go.mutants import switch as mutant_switch
from togi.judge.confinement import Confinement
from togi.judge.seal.budget import Budget
from togi.judge.seal.building import Binary, configured_flags
from togi.judge.tool_runner import ToolRunner

_RUN_FLAGS = {"short": 0, "skip": 1, "parallel": 1}
_OUTPUT_LIMIT = 64 << 20
_LISTED = re.compile(r"(?m)^(?:Test|Example|Fuzz)\w*$")


@dataclass(frozen=True)
class Execution:
    result: process.Result

    @property
    def passed(self) -> bool:
        return self.result.ok

    @property
    def hung(self) -> bool:
        return self.result.stopped is not None or mutant_switch.LOOPING in self.result.error_text

    def named(self, outcome: str) -> list[str]:
        """The tests and subtests that ended in "PASS", "FAIL" or "SKIP"."""
        return re.findall(rf"--- {outcome}: (\S+)", self.result.text)

    @property
    def suspect(self) -> str:
        """The test that failed, or else the one that was running at the end."""
        started = re.findall(r"=== (?:RUN|CONT) +(\S+)", self.result.text)
        return [*self.named("FAIL"), *started[-1:], ""][0].partition("/")[0]


class Harness:
    """Tests run side by side in a read-only checkout. Those that may write run one at a time."""

    def __init__(self, runner: ToolRunner, commit: str, budget: Budget, unused_number: int) -> None:
        self._runner, self._commit, self._budget = runner, commit, budget
        # The real code runs under a number too, so that a test cannot tell it from a mutant.
        self._unused_number = unused_number
        self._confinement = Confinement(runner) if runner.settings.sandbox == "on" else None
        self._flags = [f"-test.{flag.lstrip('-')}" for flag in configured_flags(runner, _RUN_FLAGS)]
        runner.checkout(commit)
        self._prepared = runner.workspace.untracked()

    @property
    def is_confined(self) -> bool:
        return self._confinement is not None

    def list_tests(self, binary: Binary) -> tuple[list[str], Execution]:
        listing = self._start(
            binary, ["-test.list=."], {}, self._runner.settings.test_timeout, True
        )
        return _LISTED.findall(listing.result.text), listing

    def survey(
        self, binary: Binary, tests: Sequence[str], *, may_write: bool
    ) -> tuple[Execution, dict[int, int]]:
        """Run the real code. Also gives roughly how often each mutant's place was reached."""
        folder = self._confinement.shared if self._confinement else self._runner.workspace.scratch
        with tempfile.NamedTemporaryFile("r", dir=folder) as record:
            variables = {mutant_switch.VISITS_FILE: record.name}
            timeout = self._runner.settings.test_timeout
            execution = self._start(binary, _choosing(tests), variables, timeout, may_write)
            rows = re.findall(r"(\d+) (\d+)\n", record.read())
        return execution, dict(sorted((int(number), int(count)) for number, count in rows))

    def run(
        self,
        binary: Binary,
        tests: Sequence[str],
        timeout: float,
        *,
        may_write: bool,
        number: int | None = None,
        visit_limit: int = 0,
    ) -> Execution:
        variables = {
            mutant_switch.CHOSEN: str(number or self._unused_number),
            mutant_switch.VISIT_LIMIT: str(visit_limit),
        }
        flags = ["-test.failfast", *_choosing(tests)]
        return self._start(binary, flags, variables, timeout, may_write)

    def run_unconfined(self, binary: Binary, tests: Sequence[str]) -> Execution:
        """Only ever the real code."""
        timeout = self._runner.settings.test_timeout
        return self._start(binary, _choosing(tests), {}, timeout, True, confine=False)

    def _start(
        self,
        binary: Binary,
        flags: Sequence[str],
        variables: Mapping[str, str],
        timeout: float,
        may_write: bool,
        confine: bool = True,
    ) -> Execution:
        runner = self._runner
        argv = [str(binary.path), "-test.v", "-test.paniconexit0", *self._flags, *flags]
        env = runner.environment(self._commit, binary.module)
        if self._confinement and confine:
            argv = self._confinement.command(argv, may_write=may_write)
            env = self._confinement.environment(env)
        env |= {"GOFLAGS": binary.go_flags, mutant_switch.CHOSEN: str(self._unused_number)}
        result = process.run(
            argv,
            cwd=Path(runner.workspace.path, binary.folder),
            env=env | dict(variables),
            timeout=min(timeout, self._budget.left()),
            output_limit=_OUTPUT_LIMIT,
        )
        if may_write:
            self._undo_writes()
        if result.stopped == "deadline":
            self._budget.left()
        return Execution(result)

    def _undo_writes(self) -> None:
        """A mutant that wrecks a fixture must not make the next one look killed."""
        workspace = self._runner.workspace
        if not workspace.path.is_dir() or (
            workspace.modified() or workspace.untracked() != self._prepared
        ):
            self._runner.invalidate()
            self._runner.checkout(self._commit)


def _choosing(tests: Sequence[str]) -> list[str]:
    return [f"-test.run=^({'|'.join(tests)})$"]
