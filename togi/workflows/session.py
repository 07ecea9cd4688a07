"""What every workflow starts from, and the one place where its failures become a verdict."""

import contextlib
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from togi.errors import TogiError, UsageError
from togi.events import Listener, timestamp
from togi.finding import Finding, merge
from togi.git.base import Target
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.judge.gates.definitions import select_gates
from togi.judge.judgement import Judge, Judgement
from togi.judge.tool_runner import ToolRunner
from togi.state import cache
from togi.state.ledger import Ledger, Run
from togi.state.settings import Settings
from togi.verdict import EXIT_CODES, Range, Report
from togi.workflows.rails import Rails
from togi.workflows.run_config import Options, gather_waivers, resolve_config

if TYPE_CHECKING:
    from togi.agents.contract import Agent

Observer = Callable[[Settings], Iterable[Listener]]


class Session(NamedTuple):
    repository: Repository  # the user's
    state: Path
    target: Target
    range: Range
    options: Options
    settings: Settings
    run: Run
    runner: ToolRunner
    judge: Judge
    rails: Rails
    report: Report  # the workflow fills it in as it goes, so that a stopped run still has one

    def start_clock(self) -> None:
        self.runner.deadline = self.rails.restart()

    def agent(
        self,
        name: str | None = None,
        *,
        model: str | None = None,
        command: Sequence[str] | None = None,
    ) -> "Agent | None":
        """The named agent or the one that `command` runs, else the configured one, if any."""
        from togi.agents.registry import load_agent

        settings = self.settings
        if not (name or command):
            command, model = settings.agent_command, model or settings.model
            name = None if command else settings.agent
        if not (name or command):
            return None
        sandbox = settings.sandbox == "on"
        return load_agent(name or "custom", model=model, command=command, sandbox=sandbox)

    def record(self, judgement: Judgement) -> None:
        """Make this the judgement that the report shows."""
        report = self.report
        report.verdict, report.gates = judgement.verdict, judgement.gates
        report.waivers, report.not_analysed = judgement.waivers, judgement.not_analysed
        report.tests_ran |= judgement.tests_ran
        self.show(judgement.findings)
        self.run.emit("findings:count", count=len(judgement.blockers))

    def show(self, findings: list[Finding]) -> None:
        """Make these the report's findings."""
        severities = Counter(finding.severity for finding in findings)
        self.report.findings = merge(findings)
        self.report.counts = {
            "errors": severities["error"],
            "warnings": severities["warning"],
            "info": severities["info"],
            "occurrences": len(findings),
            "blocking": sum(finding.blocking for finding in findings),
        }


def run_workflow(
    kind: str,
    work: Callable[[Session], None],
    options: Options,
    observe: Observer = lambda _: (),
    *,
    repository: Repository | None = None,
    target: Target | None = None,
) -> Report:
    """Run a workflow and store its report. Only wrong usage and bugs are raised."""
    repository = repository or Repository.find(Path.cwd())
    target = target or Target.checked_out(repository)
    state = state_of(repository, target.commit)
    with Ledger(state).start(kind) as run:
        report = Report(run_id=run.id, kind=kind, verdict="errored", started_at=timestamp())
        try:
            judged, settings, report.notes = resolve_config(repository, state, target, options)
            report.diff = judged
            run.listeners += observe(settings)
            gates, integrity = select_gates(settings, options.gates, options.extra_gates)
            waivers = gather_waivers(repository, state, judged, options)
            with ToolRunner(
                repository,
                settings,
                run,
                judged.head,
                in_background=options.in_background,
            ) as runner:
                judge = Judge(runner, gates, integrity, waivers, options.in_hook)
                parts = options, settings, run, runner, judge, Rails(settings), report
                try:
                    work(Session(repository, state, target, judged, *parts))
                finally:
                    report.sandbox = runner.sandbox_report()
        except UsageError:
            if not run.holds_work:
                shutil.rmtree(run.folder)
            raise
        except TogiError as error:
            report.verdict = next(v for v, code in EXIT_CODES.items() if code == error.exit_code)
            report.reason = str(error)
        except KeyboardInterrupt:
            report.verdict, report.reason = "interrupted", "interrupted"
        report.holds_work = run.holds_work
        run.finish(report)
    _tidy()
    return report


def _tidy() -> None:
    if cache.due_daily("tidy"):
        from togi.git.workspace import prune_workspaces

        with contextlib.suppress(OSError):
            cache.trim()
            prune_workspaces()
