"""Every gate on one change, and the verdict that follows."""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from togi.finding import BUILD_ERROR, MARKS, Finding, in_order
from togi.git.change import Change
from togi.judge.gates.definitions import Gate
from togi.judge.gates.gate_run import GateRun, recorded
from togi.judge.tool_runner import ToolRunner
from togi.judge.waiving import Waivers
from togi.state import cache
from togi.threads import concurrently
from togi.verdict import INTEGRITY, GateResult, NotAnalysed, Verdict, WaiverUse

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
        judgement, tool_started = Judgement(), threading.Event()
        runs = [self._gate_run(gate, change, tool_started) for gate in self.gates]

        def in_workspace() -> None:
            """It holds one commit at a time, so these gates take turns."""
            try:
                for run in runs:
                    if not run.gate.binding.self_contained:
                        run.run()
            finally:
                tool_started.set()

        def integrity() -> None:
            # Python runs one thread at a time, so this would hold up the start of the tools.
            tool_started.wait()
            self._check_integrity(change, judgement)

        on_copies = [run.run for run in runs if run.gate.binding.self_contained]
        concurrently([in_workspace, *on_copies, *([integrity] if self.integrity else [])])
        for run in runs:
            self._collect(run, judgement)
        findings, judgement.waivers = self.waivers.apply(in_order(judgement.findings), change.new)
        judgement.findings = findings
        judgement.gates.sort(key=lambda result: result.gate)
        for result in judgement.gates:
            if result.status != "errored" and any(f.gate == result.gate for f in findings):
                result.status = "findings"
        return judgement

    def _gate_run(self, gate: Gate, change: Change, tool_started: threading.Event) -> GateRun:
        if self.runner.is_confined and not gate.shipped:
            # A user's tool may run the code, and only the workspace has a sandbox.
            gate = gate.replace(binding=gate.binding.replace(self_contained=False))
        starting: Callable[[], None] = (
            (lambda: None) if gate.binding.self_contained else tool_started.set
        )
        seconds = gate.seconds_allowed(in_hook=self.in_hook)
        return GateRun(gate, self.runner, change, seconds, starting)

    def _check_integrity(self, change: Change, judgement: Judgement) -> None:
        result = GateResult(gate=INTEGRITY, reused=True)
        judgement.gates.append(result)

        def check() -> list[Finding]:
            from togi.judge.integrity import check_branch

            result.reused = False
            return [f.replace(page="keep-checks-honest") for f in check_branch(change)]

        with recorded(result, self.runner):
            judgement.findings += cache.remembered(check, INTEGRITY, change.code_key)

    def _collect(self, run: GateRun, judgement: Judgement) -> None:
        marks = _BLOCKING_MARKS[self.runner.settings.scope]
        judgement.gates.append(run.result)
        judgement.tests_ran |= run.found.tests_ran
        judgement.not_analysed += run.found.not_analysed
        for finding in run.found.findings:
            counts = finding.severity in run.gate.blocking and finding.mark in marks
            broken = finding.rule_id == BUILD_ERROR and bool(run.gate.blocking)
            judgement.findings.append(finding.replace(blocking=counts or broken))
