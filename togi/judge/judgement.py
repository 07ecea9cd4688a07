"""Every gate on one change, and the verdict that follows."""

import functools
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from togi.errors import ToolError, ToolTimeout
from togi.finding import BUILD_ERROR, MARKS, Finding, in_order
from togi.git.change import Change
from togi.judge.gates.definitions import Gate
from togi.judge.gates.examination import Examination
from togi.judge.tool_runner import ToolRunner
from togi.judge.waiving import Waivers
from togi.state import cache
from togi.threads import concurrently
from togi.verdict import INTEGRITY, GateResult, NotAnalysed, Verdict, WaiverUse

if TYPE_CHECKING:
    from togi.judge.scope import Scope

_BLOCKING_MARKS = {"entity": MARKS, "worse": ("new", "worse"), "new": ("new",)}


class Judgement:
    """`findings` has one entry for each occurrence, and none that is waived."""

    def __init__(self) -> None:
        self.gates: list[GateResult] = []
        self.findings: list[Finding] = []
        self.not_analysed: list[NotAnalysed] = []
        self.waivers: list[WaiverUse] = []
        self.tests_ran = False

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    @property
    def errors(self) -> list[str]:
        return [f"{gate.gate}: {gate.error}" for gate in self.gates if gate.status == "errored"]

    @property
    def verdict(self) -> Verdict:
        if self.errors:
            return "errored"
        if any(finding.gate == INTEGRITY for finding in self.blockers):
            return "blocked"
        return "findings" if self.blockers else "merge-ready"


class Judge(NamedTuple):
    runner: ToolRunner
    gates: Sequence[Gate]
    integrity: bool
    waivers: Waivers
    in_hook: bool = False

    def judge(self, base: str, head: str) -> Judgement:
        change = self.runner.change(base, head)
        change.files  # noqa: B018  read once, before the threads would each ask git
        scope = _once(lambda: _scope_of(change))
        alone = sum(not gate.binding.self_contained for gate in self.gates) == 1
        exams = [
            Examination(gate, self.runner, change, scope, in_hook=self.in_hook, alone=alone)
            for gate in self.gates
        ]
        judgement = Judgement()
        steps: list[Callable[[], None]] = []
        if self.integrity:
            result = GateResult(gate=INTEGRITY)
            judgement.gates.append(result)
            steps.append(functools.partial(self._integrity, change, exams, result, judgement))
        while steps or _going(exams):
            self._take_both_sides(exams, steps)
            steps = []
        for exam in exams:
            self._collect(exam, judgement)
        findings, judgement.waivers = self.waivers.apply(in_order(judgement.findings), change.new)
        judgement.findings = findings
        judgement.gates.sort(key=lambda result: result.gate)
        for result in judgement.gates:
            if result.status != "errored" and any(f.gate == result.gate for f in findings):
                result.status = "findings"
        return judgement

    def _integrity(
        self, change: Change, exams: list[Examination], result: GateResult, judgement: Judgement
    ) -> None:
        # Python runs one thread at a time, so this would hold up the start of the tools.
        for exam in exams:
            exam.planned.wait()
        self._step(result, lambda: _check_integrity(change, result, judgement.findings))

    def _take_both_sides(self, exams: list[Examination], others: list[Callable[[], None]]) -> None:
        """The workspace holds one commit at a time, so all gates take each side together."""
        with self.runner.shared_checkout():
            heads: list[Callable[[], None]] = [
                functools.partial(self._step, e.result, e.at_head) for e in _going(exams)
            ]
            concurrently([*heads, *others])
            self._guard_workspace(exams)
        with self.runner.shared_checkout():
            concurrently(
                [functools.partial(self._step, e.result, e.at_base) for e in _going(exams)]
            )
            if any(exam.may_have_written for exam in exams):
                self.runner.invalidate()

    def _step(self, result: GateResult, work: Callable[[], None]) -> None:
        started = time.monotonic()
        try:
            work()
        except ToolError as error:
            if isinstance(error, ToolTimeout):
                self.runner.time_for(0)
            result.status, result.error = "errored", str(error)
            result.timed_out = isinstance(error, ToolTimeout)
        result.duration_ms += round((time.monotonic() - started) * 1000)

    def _guard_workspace(self, exams: list[Examination]) -> None:
        """A user's gate that edits the code has changed what its siblings judged."""
        suspects = [exam for exam in exams if exam.may_have_written]
        if suspects and (edited := self.runner.workspace.modified()):
            names = " or ".join(exam.gate.name for exam in suspects)
            for exam in (exam for exam in exams if exam.ran):
                exam.disown(f"the gate {names} edited {edited[0]}; a gate may only read")

    def _collect(self, exam: Examination, judgement: Judgement) -> None:
        marks = _BLOCKING_MARKS[self.runner.settings.scope]
        exam.result.reused = not exam.ran
        exam.result.warnings += exam.outcome.warnings
        judgement.gates.append(exam.result)
        judgement.tests_ran |= exam.outcome.tests_ran
        judgement.not_analysed += exam.outcome.not_analysed
        for finding in exam.outcome.findings:
            counts = finding.severity in exam.gate.blocking and finding.mark in marks
            broken = finding.rule_id == BUILD_ERROR and bool(exam.gate.blocking)
            judgement.findings.append(finding.replace(blocking=counts or broken))


def _going(exams: list[Examination]) -> list[Examination]:
    return [exam for exam in exams if not exam.finished and exam.result.status != "errored"]


def _check_integrity(change: Change, result: GateResult, findings: list[Finding]) -> None:
    def check() -> list[Finding]:
        from togi.judge.integrity import check_branch

        result.reused = False
        return [f.replace(page="keep-checks-honest") for f in check_branch(change)]

    result.reused = True
    findings += cache.remembered(check, INTEGRITY, change.code_key)


def _scope_of(change: Change) -> "Scope":
    from togi.judge.scope import Scope

    return Scope(change)


def _once(make: Callable[[], "Scope"]) -> Callable[[], "Scope"]:
    lock, cached = threading.Lock(), functools.cache(make)

    def get() -> "Scope":
        with lock:
            return cached()

    return get
