"""One gate on one change. Most end here: the gate has nothing to read, or has read it before."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from togi.finding import Finding
from togi.git.change import Change
from togi.judge.gates.definitions import Gate
from togi.judge.gates.relevance import applies
from togi.judge.tool_runner import ToolRunner
from togi.state import cache
from togi.verdict import GateResult, NotAnalysed

if TYPE_CHECKING:
    from togi.judge.gates.inquiry import Inquiry
    from togi.judge.scope import Scope


class Outcome(NamedTuple):
    """The branch's own findings, each marked."""

    findings: tuple[Finding, ...] = ()
    not_analysed: tuple[NotAnalysed, ...] = ()
    warnings: tuple[str, ...] = ()
    tests_ran: bool = False


class Examination:
    """Call `at_head` and then `at_base` until it is `finished`."""

    def __init__(
        self,
        gate: Gate,
        runner: ToolRunner,
        change: Change,
        scope: Callable[[], "Scope"],
        *,
        in_hook: bool,
        alone: bool,
    ) -> None:
        self.gate = gate
        self.result = GateResult(gate=gate.name)
        self.outcome = Outcome()
        self.finished = False
        # Set once the gate has only its tool to wait for, or nothing.
        self.planned = threading.Event()
        self._runner, self._change, self._scope, self._alone = runner, change, scope, alone
        self._seconds = gate.seconds_allowed(in_hook=in_hook)
        self._key: tuple[object, ...] = ()
        self._inquiry: Inquiry | None = None
        self._ran_suite = False

    @property
    def ran(self) -> bool:
        return self._inquiry.survey.ran if self._inquiry else self._ran_suite

    @property
    def may_have_written(self) -> bool:
        return self.ran and not (self.gate.shipped or self.gate.binding.self_contained)

    def at_head(self) -> None:
        try:
            self._inquiry = self._inquiry or self._begin()
            if self._inquiry:
                self._inquiry.at_head()
            self.finished = self._inquiry is None
        finally:
            self.planned.set()

    def at_base(self) -> None:
        assert self._inquiry is not None
        findings, survey = self._inquiry.at_base(self._scope), self._inquiry.survey
        if findings is not None:
            unseen, warnings = self._inquiry.plan.not_analysed, dict.fromkeys(survey.warnings)
            self.outcome = Outcome(tuple(findings), tuple(unseen), tuple(warnings))
            self.finished = True
            if survey.settled:
                cache.store(self.outcome, *self._key)

    def disown(self, why: str) -> None:
        """What the tool examined was not the commit."""
        self.result.status, self.result.error = "errored", why
        if self._inquiry:
            self._inquiry.survey.forget()

    def _begin(self) -> "Inquiry | None":
        """None if the outcome is known without one."""
        gate, runner, change, settings = (
            self.gate,
            self._runner,
            self._change,
            self._runner.settings,
        )
        if not applies(gate, runner, change):
            return None
        if gate.binding.normalizer == "go-test":
            self.outcome = self._run_suite()
            return None
        from togi.judge.gates.tools import gate_identity, obtain_tool

        seconds = runner.time_for(self._seconds)
        tool = obtain_tool(gate.binding, seconds, runner.run, settings.install_tools)
        self.result.observed_version = tool.version_text
        self.result.warnings += filter(None, [tool.notice])
        only_go = gate.binding.self_contained or gate.binding.reports_build_errors
        sees_prose = not only_go or gate.inputs or settings.prepare_command
        trees = (change.old.id, change.new.id) if sees_prose else change.code_key
        identity = gate_identity(gate, tool)
        self._key = ("outcome", identity, trees, settings.build_tags, settings.prepare_command)
        if known := cache.load(*self._key):
            self.outcome = known
            return None
        if gate.binding.reports_build_errors:
            runner.checkout_ahead(change.new.commit)
        from togi.judge.gates.inquiry import Inquiry
        from togi.judge.gates.survey import Survey

        return Inquiry(gate, tool, runner, change, Survey(self._seconds, self.planned), self._alone)

    def _run_suite(self) -> Outcome:
        from togi.go.impact import tested_folders
        from togi.judge.suite import Suite

        old, new = (self._runner.project(t.commit) for t in (self._change.old, self._change.new))
        suite = Suite(self._runner, self._change.new.commit, timeout=self._seconds)
        self._ran_suite = True
        self.planned.set()
        failures = suite.establish(tested_folders(self._change, old, new))
        return Outcome(
            tuple(finding.replace(gate=self.gate.name) for finding in failures),
            warnings=tuple(f"{test} is flaky" for test in sorted(suite.flaky)),
            tests_ran=bool(suite.baseline.having("pass", "fail")),
        )
