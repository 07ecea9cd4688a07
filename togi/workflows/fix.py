"""Fix what the gates find in a workspace, seal the result, and land it as one commit."""

from togi.agents import briefs
from togi.agents.contract import Agent
from togi.agents.registry import agents_on_path
from togi.errors import Blocked, TogiError, UsageError
from togi.finding import Finding
from togi.git.landing import require_identity
from togi.git.repository import Repository
from togi.go.affected_tests import tested_folders
from togi.judge.suite import Suite
from togi.judge.untested import untested_functions
from togi.sandbox.backends import why_unavailable
from togi.state.ledger import Run
from togi.verdict import FixSummary, SealSummary
from togi.workflows.attempt import AgentTask, Attempt, attempt_with_retry
from togi.workflows.autofix import apply_tool_fixes
from togi.workflows.check import list_uncommitted
from togi.workflows.fix_progress import FixProgress
from togi.workflows.land import confine_for, land_patch, rebased
from togi.workflows.session import Session
from togi.workflows.triage import next_batch


def fix(session: Session, resumed: Run | None = None) -> None:
    agent = session.agent()
    _require_branch(session.repository, session.target.branch, session.range.head)
    session.start_clock()
    summary = session.report.fix = FixSummary(agent=agent.name if agent else None)
    list_uncommitted(session)
    no_sandbox = why_unavailable() if agent and session.settings.sandbox == "on" else None
    usable = None if no_sandbox else agent
    if (progress := _begin(session, summary, usable, resumed)) is None:
        return
    if no_sandbox:
        session.report.notes.append(f"the agent was not started, because {no_sandbox}")
    allowed_agent = usable if summary.verified or session.settings.allow_untested else None
    try:
        apply_tool_fixes(progress)
        if allowed_agent:
            _work_through_batches(progress, allowed_agent)
        _note_untested(progress)
        if not progress.judgement.blockers:
            _seal(progress, allowed_agent)
    finally:
        summary.usage, summary.iterations = session.rails.usage, session.rails.iterations
        summary.flaky_tests = sorted(map(str, progress.suite.flaky))
    progress.save()
    land_patch(session, session.run, summary.landing)
    _conclude(progress, agent)


def _require_branch(repository: Repository, branch: str | None, head: str) -> None:
    if branch is None or repository.commit_id(f"refs/heads/{branch}") != head:
        raise UsageError(
            "a fix lands on a branch, but no branch points at this commit; switch to one"
        )
    require_identity(repository)


def _begin(
    session: Session, summary: FixSummary, agent: Agent | None, resumed: Run | None
) -> FixProgress | None:
    """Judge the branch and run its tests. None, with the verdict set, if no fix may start."""
    judged, runner, report = session.range, session.runner, session.report
    judgement = session.judge.judge(judged.merge_base, judged.head)
    session.record(judgement)
    if judgement.verdict in ("errored", "blocked"):
        return None
    if resumed:
        confine_for(runner, resumed)
    if agent:
        runner.confine()
    suite = Suite(runner, judged.head)
    projects = runner.project(judged.merge_base), runner.project(judged.head)
    folders = tested_folders(runner.change(judged.merge_base, judged.head), *projects)
    failures = suite.establish(folders)
    summary.tests_passed = len(suite.baseline.passed)
    summary.skipped_tests = sorted(map(str, suite.baseline.having("skip")))
    summary.flaky_tests = sorted(map(str, suite.flaky))
    summary.verified = bool(suite.baseline.passed) or not (folders or judgement.blockers)
    report.tests_ran = bool(suite.baseline.having("pass", "fail"))
    if failures:
        session.show([*judgement.findings, *failures])
        report.verdict = "unverified"
        report.reason = "the tests fail before any fix; fix them first"
        return None
    progress = FixProgress(session, suite, summary, judged.head, judgement)
    if resumed:
        _take_over(progress, resumed)
    progress.save()
    return progress


def _take_over(progress: FixProgress, resumed: Run) -> None:
    session = progress.session
    if resumed.holds_work and (commit := rebased(session.runner, session.range, resumed)):
        if refusals := progress.refusals(commit, progress.judgement.blockers, shrink=False):
            raise Blocked(f"the work of {resumed.id} no longer holds: {'; '.join(refusals[:3])}")
        progress.advance(commit, f"the run {resumed.id}")
    progress.save()
    resumed.release()


def _work_through_batches(progress: FixProgress, agent: Agent) -> None:
    gates = {gate.name for gate in progress.session.judge.gates if "llm" in gate.fix_policy}
    stuck: set[tuple[str, str]] = set()
    while open_findings := [
        finding
        for finding in progress.judgement.blockers
        if finding.gate in gates and (finding.file, finding.anchor) not in stuck
    ]:
        batch = next_batch(open_findings, progress.session.rails.iterations_left)
        if why := _fix_batch(progress, agent, batch):
            stuck |= {(finding.file, finding.anchor) for finding in batch}
            progress.summary.stuck.append(f"{', '.join(_files(batch))}: {why}")
    if any((finding.file, finding.anchor) in stuck for finding in progress.judgement.blockers):
        raise Blocked("stalemate: the agent could not fix what remains")


def _fix_batch(progress: FixProgress, agent: Agent, batch: list[Finding]) -> str | None:
    """Have the agent fix one batch. Returns why it failed, or None if the fix was kept."""

    def review(made: Attempt) -> list[str]:
        if reason := made.gave_up:
            return [f"the agent gave up: {reason}"]
        if not made.change.files and made.reply.text.strip():
            return [f"no file changed; the agent said: {made.reply.text.strip()[-500:]}"]
        return progress.refusals(made.commit, batch)

    def task_for(refusals: list[str]) -> AgentTask:
        brief = briefs.fix_brief(batch, refusals)
        return AgentTask(agent=agent, brief=brief, start=progress.commit, files=_files(batch))

    made = attempt_with_retry(progress.session, task_for, review, crashes_allowed=1)
    if not made.kept:
        return "; ".join(made.refusals[:5])
    progress.advance(made.commit, agent.name)
    return None


def _files(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.file for finding in findings))


def _note_untested(progress: FixProgress) -> None:
    session = progress.session
    try:
        progress.summary.untested_functions = untested_functions(
            session.runner, session.range.head, progress.commit
        )
    except TogiError as error:
        session.report.notes.append(f"coverage of the edited functions is unknown: {error}")


def _seal(progress: FixProgress, agent: Agent | None) -> None:
    session = progress.session
    if not (session.options.seal and progress.summary.verified):
        reason = "there are no tests" if session.options.seal else "it was not asked for"
        session.report.seal = SealSummary(status="skipped", reason=reason)
        return
    from togi.workflows.sealing import seal_fix

    try:
        seal_fix(progress, agent)
    except TogiError as error:
        # A failed seal never costs the fixes.
        session.report.seal = SealSummary(status="unsealed", reason=str(error))


def _conclude(progress: FixProgress, agent: Agent | None) -> None:
    report, summary = progress.session.report, progress.summary
    remaining = bool(progress.judgement.blockers)
    if not summary.verified:
        report.verdict, report.reason = "unverified", "the affected packages have no passing tests"
        if progress.session.runner.outside_only:
            report.reason = "no test of the affected packages passes in the sandbox"
        elif remaining and not progress.session.settings.allow_untested:
            report.notes.append("add a test, or let the agent edit them with `--allow-untested`")
    elif not remaining:
        sealed = report.seal is not None and report.seal.status == "sealed"
        report.verdict = "merge-ready" if sealed else "unsealed"
    if remaining and agent is None:
        found = ", ".join(agents_on_path()) or "none"
        report.notes.append(f"the rest needs an agent: `togi-fix --agent NAME` (on PATH: {found})")
