"""One gate on one change. Most runs end here: the gate has nothing to read, or has read it."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding, digest
from togi.git.change import Change
from togi.judge.gates import inputs
from togi.judge.gates.definitions import Gate
from togi.judge.tool_runner import ToolRunner
from togi.state import cache
from togi.threads import Started
from togi.verdict import GateResult, NotAnalysed

if TYPE_CHECKING:
    from togi.judge.gates.tools import Tool


class GateFindings(NamedTuple):
    """The branch's own findings, each marked, and what the gate has to say beside them."""

    findings: tuple[Finding, ...] = ()
    not_analysed: tuple[NotAnalysed, ...] = ()
    warnings: tuple[str, ...] = ()
    tests_ran: bool = False
    repeatable: bool = True  # False if something outside the two commits took part


class GateRun:
    """`starting` is called once the gate has only its tool to wait for."""

    def __init__(
        self,
        gate: Gate,
        runner: ToolRunner,
        change: Change,
        seconds: float,
        starting: Callable[[], None],
    ) -> None:
        self.gate = gate
        self.result = GateResult(gate=gate.name, reused=True)
        self.found = GateFindings()
        self._runner, self._change = runner, change
        self._seconds, self._starting = seconds, starting

    def run(self) -> None:
        with recorded(self.result, self._runner):
            self.found = self._find()
            self.result.warnings += self.found.warnings

    def _find(self) -> GateFindings:
        gate, runner, change = self.gate, self._runner, self._change
        settings = runner.settings
        read = inputs.changed_inputs(gate, change, runner.project(change.new.commit), settings)
        if not read:
            return GateFindings()
        if gate.binding.takes == "test_command":
            return self._run_tests()
        from togi.judge.gates.tools import gate_identity, obtain_tool

        seconds = runner.time_for(self._seconds)
        tool = obtain_tool(gate.binding, seconds, runner.run, settings.install_tools)
        self.result.observed_version = tool.version_text
        self.result.warnings += filter(None, [tool.notice])
        key = gate_identity(gate, tool, settings), change.old.id, digest(repr(read))
        found: GateFindings | None = cache.load("gate", *key)
        if found is None:
            found = self._run_tool(tool)
            if found.repeatable:
                cache.store(found, "gate", *key)
        return found

    def _run_tool(self, tool: "Tool") -> GateFindings:
        gate, runner = self.gate, self._runner
        with contextlib.ExitStack() as after:
            if gate.binding.takes == "packages" and not runner.settings.prepare_command:
                # Git works while the modules below load. If it fails, the next checkout says why.
                after.callback(Started(lambda: runner.checkout(self._change.new.commit)).join)
            if not (gate.shipped or gate.binding.self_contained):
                after.callback(runner.invalidate)
            from togi.judge.gates.command import GateCommand
            from togi.judge.gates.file_gate import judge_files
            from togi.judge.gates.package_gate import judge_packages

            command = GateCommand(gate, tool, runner, self._seconds, self._starting)
            after.callback(lambda: setattr(self.result, "reused", not command.ran))
            judge = judge_packages if gate.binding.takes == "packages" else judge_files
            found = judge(command, self._change)
        return found._replace(warnings=tuple(dict.fromkeys(command.warnings)))

    def _run_tests(self) -> GateFindings:
        from togi.go.affected_tests import tested_folders
        from togi.judge.suite import Suite

        change, runner = self._change, self._runner
        old, new = runner.project(change.old.commit), runner.project(change.new.commit)
        if runner.settings.shortcuts:
            folders = tested_folders(change, old, new)
        else:
            folders = {package.folder for package in new.packages}
        suite = Suite(runner, change.new.commit, timeout=self._seconds)
        self.result.reused = False
        self._starting()
        failures = suite.establish(folders)
        return GateFindings(
            tuple(finding.replace(gate=self.gate.name) for finding in failures),
            warnings=tuple(f"{test} is flaky" for test in sorted(suite.flaky)),
            tests_ran=bool(suite.baseline.having("pass", "fail")),
        )


@contextlib.contextmanager
def recorded(result: GateResult, runner: ToolRunner) -> Iterator[None]:
    """Notes in the result how long the work took, and a tool's failure."""
    started = time.monotonic()
    try:
        yield
    except ToolError as error:
        if isinstance(error, ToolTimeout):
            runner.time_for(0)  # raises if it was the whole run's time that ran out
        result.status, result.error = "errored", str(error)
        result.timed_out = isinstance(error, ToolTimeout)
    result.duration_ms += round((time.monotonic() - started) * 1000)
