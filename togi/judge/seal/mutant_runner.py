"""Running a test binary that holds the mutants, with one of them on or none."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from togi import process
from togi.errors import RailHit
from togi.go.mutants import switch as mutant_switch
from togi.judge.confinement import Rights
from togi.judge.seal.budget import Budget, OutOfTime
from togi.judge.test_runner import TestBinary, TestRunner
from togi.judge.tool_runner import ToolRunner
from togi.state.files import private_folder

_LISTED = re.compile(r"(?m)^(?:Test|Example|Fuzz)\w*$")


@dataclass(frozen=True)
class BinaryRun:
    result: process.Result

    @property
    def passed(self) -> bool:
        return self.result.ok

    @property
    def hung(self) -> bool:
        return self.result.stopped is not None or mutant_switch.LOOPING in self.result.error_text

    def named(self, status: str) -> list[str]:
        """The tests and subtests that ended in "PASS", "FAIL" or "SKIP"."""
        return re.findall(rf"--- {status}: (\S+)", self.result.text)

    @property
    def suspect(self) -> str:
        """The test that failed, or else the one that was running at the end."""
        started = re.findall(r"=== (?:RUN|CONT) +(\S+)", self.result.text)
        return [*self.named("FAIL"), *started[-1:], ""][0].partition("/")[0]


class MutantRunner:
    """Tests run side by side in a read-only checkout. Those that may write run one at a time."""

    def __init__(self, runner: ToolRunner, commit: str, budget: Budget, unused_number: int) -> None:
        self._runner, self._commit, self._budget = runner, commit, budget
        # The real code runs under a number too, so that a test cannot tell it from a mutant.
        self._unused_number = unused_number
        self.is_confined = runner.settings.sandbox == "on"
        self._visits = private_folder(runner.workspace.scratch / "visits")
        runner.checkout(commit)
        self._prepared = runner.workspace.untracked()

    def list_tests(self, binary: TestBinary) -> tuple[list[str], BinaryRun]:
        listing = self._start(binary, ["-test.list=."], {}, "unread")
        return _LISTED.findall(listing.result.text), listing

    def run_real_code(
        self, binary: TestBinary, tests: Sequence[str], *, may_write: bool
    ) -> tuple[BinaryRun, dict[int, int]]:
        """Also gives roughly how often each mutant's place was reached."""
        with tempfile.NamedTemporaryFile("rb", dir=self._visits) as record:
            variables = {mutant_switch.VISITS_FILE: record.name}
            run = self._start(binary, _choosing(tests), variables, _rights(may_write=may_write))
            rows = re.findall(rb"(\d+) (\d+)\n", record.read())
        return run, dict(sorted((int(number), int(count)) for number, count in rows))

    def run(
        self,
        binary: TestBinary,
        tests: Sequence[str],
        timeout: float,
        *,
        may_write: bool,
        number: int | None = None,
        visit_limit: int = 0,
    ) -> BinaryRun:
        variables = {
            mutant_switch.CHOSEN: str(number or self._unused_number),
            mutant_switch.VISIT_LIMIT: str(visit_limit),
        }
        flags = ["-test.failfast", *_choosing(tests)]
        return self._start(binary, flags, variables, _rights(may_write=may_write), timeout)

    def run_outside(self, binary: TestBinary, tests: Sequence[str]) -> BinaryRun:
        """Only ever the user's own code, with no mutant on."""
        return self._start(binary, _choosing(tests), {}, "user")

    def _start(
        self,
        binary: TestBinary,
        flags: Sequence[str],
        variables: Mapping[str, str],
        rights: Rights,
        timeout: float | None = None,
    ) -> BinaryRun:
        seconds = min(timeout or self._runner.settings.test_timeout, self._budget.left())
        tests = TestRunner(self._runner, self._commit, seconds, rights, [self._visits])
        env = {mutant_switch.CHOSEN: str(self._unused_number), **variables}
        try:
            result = tests.run_binary(binary, flags, env)
        except RailHit:
            raise OutOfTime from None
        if rights != "read-only":
            self._undo_writes()
        if result.stopped == "deadline":
            self._budget.left()
        return BinaryRun(result)

    def _undo_writes(self) -> None:
        """A mutant that wrecks a fixture must not make the next one look killed."""
        workspace = self._runner.workspace
        if not workspace.path.is_dir() or (
            workspace.modified() or workspace.untracked() != self._prepared
        ):
            self._runner.invalidate()
            self._runner.checkout(self._commit)


def _rights(*, may_write: bool) -> Rights:
    return "unread" if may_write else "read-only"


def _choosing(tests: Sequence[str]) -> list[str]:
    return [f"-test.run=^({'|'.join(tests)})$"]
