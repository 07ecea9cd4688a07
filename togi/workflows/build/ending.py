"""Turning a build's success or failure into its status and its report."""

import contextlib
import traceback
from collections.abc import Iterator

import togi
from togi.agents.contract import AgentError
from togi.errors import Blocked, RailHit, ToolError, ToolTimeout, UsageError
from togi.finding import Finding
from togi.state.schema import plain
from togi.workflows.build.build_run import BuildRun
from togi.workflows.build.record import Challenge, Ending, NeedsReview


def ending_of(error: BaseException) -> tuple[Ending, str]:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted", "interrupted"
    if isinstance(error, NeedsReview):
        return "needs_review", str(error)
    if isinstance(error, AgentError | Blocked | RailHit | ToolTimeout | UsageError):
        return "blocked", str(error)
    if isinstance(error, ToolError | OSError):
        return "error", str(error)
    return "error", f"this is a bug in togi: {error!r}"


@contextlib.contextmanager
def recording_ending(build: BuildRun) -> Iterator[None]:
    session, result = build.session, build.result
    result.run_id, result.directory = session.run.id, str(session.run.folder)
    result.base, result.merge_base = build.head, session.range.merge_base
    result.togi_version = togi.__version__
    try:
        yield
        result.status, result.reason = "ready_for_review", _why_ready(build)
    except (Exception, KeyboardInterrupt) as error:
        result.status, result.reason = ending_of(error)
        if result.status == "error":
            session.run.save("traceback.txt", traceback.format_exc().encode(errors="replace"))
    _fill_report(build)


def _why_ready(build: BuildRun) -> str:
    outcomes = {challenge.outcome for challenge in build.kept}
    if "repaired" in outcomes:
        return "what the challenger found is repaired"
    return "the challenger's test passes" if outcomes else "the challenger found nothing"


def _fill_report(build: BuildRun) -> None:
    """Starts no process, since none can start after an interrupt."""
    session, result, report = build.session, build.result, build.session.report
    report.verdict, report.reason = result.status, result.reason
    if unrepaired := [_finding(c) for c in result.challenges if c.outcome == "failed"]:
        session.show([*report.findings, *unrepaired])
    result.notes = list(dict.fromkeys(report.notes))
    result.sandbox = session.runner.sandbox_report()
    report.notes = [*map(str, result.challenges), *result.notes]
    report.notes.append(f"the report and the patches are in {result.directory}")
    result.usage = session.rails.usage
    report.details = {"challenges": plain(result.challenges), "sandboxed": result.sandboxed}


def _finding(challenge: Challenge) -> Finding:
    return Finding(
        gate="challenge",
        rule_id=f"togi/challenge-{challenge.kind}",
        file=challenge.path,
        line=challenge.line,
        snippet=challenge.test_name,
        entity=challenge.test_name,
        message=challenge.summary,
    )
