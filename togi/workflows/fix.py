"""Fix what the gates find in a workspace, seal the result, and land it as one commit."""

from togi.agents import briefs
from togi.agents.contract import Agent
from togi.agents.registry import agents_on_path
from togi.errors import Blocked, TogiError, UsageError
from togi.finding import Finding
from togi.git.landing import require_identity
from togi.go.affected_tests import tested_folders
from togi.judge.suite import Suite
from togi.judge.untested import untested_functions
from togi.sandbox.backends import why_unavailable
from togi.state.ledger import Run
from togi.verdict import FixSummary, SealSummary
from togi.workflows.attempt import Attempt, Errand, attempt_with_retry
from togi.workflows.autofix import apply_tool_fixes
from togi.workflows.check import list_uncommitted
from togi.workflows.draft import Draft
from togi.workflows.land import confine_for, deliver, rebased
from togi.workflows.session import Session
from togi.workflows.triage import next_batch


def fix(session: Session, resumed: Run | None = None) -> None:
    agent = session.agent()
    _require_branch(session)
    session.start_clock()
    summary = session.report.fix = FixSummary(agent=agent.name if agent else None)
    list_uncommitted(session)
    no_sandbox = why_unavailable() if agent and session.settings.sandbox == "on" else None
    usable = None if no_sandbox else agent
    if (draft := _begin(session, summary, usable, resumed)) is None:
        return
    if no_sandbox:
        session.report.notes.append(f"the agent was not started, because {no_sandbox}")
    admitted = usable if summary.verified or session.settings.allow_untested else None
    try:
        apply_tool_fixes(draft)
        if admitted:
            _work_through_batches(draft, admitted)
        _note_untested(draft)
        if not draft.judgement.blockers:
            _seal(draft, admitted)
    finally:
        summary.usage, summary.iterations = session.rails.usage, session.rails.iterations
        summary.flaky_tests = sorted(map(str, draft.suite.flaky))
    draft.save()
    deliver(session, session.run, summary.landing)
    _conclude(draft, agent)


def _require_branch(session: Session) -> None:
    branch, repository = session.target.branch, session.repository
    if branch is None or repository.commit_id(f"refs/heads/{branch}") != session.range.head:
        raise UsageError(
            "a fix lands on a branch, and this commit is the tip of none; switch to one"
        )
    require_identity(repository)


def _begin(
    session: Session, summary: FixSummary, agent: Agent | None, resumed: Run | None
) -> Draft | None:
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
        report.reason = "the tests fail before any fix; mend them first"
        return None
    draft = Draft(session, suite, summary, judged.head, judgement)
    if resumed:
        _take_over(draft, resumed)
    draft.save()
    return draft


def _take_over(draft: Draft, resumed: Run) -> None:
    if resumed.holds_work and (commit := rebased(draft.session, resumed)):
        if refusals := draft.refusals(commit, draft.judgement.blockers, shrink=False):
            raise Blocked(f"the work of {resumed.id} no longer holds: {'; '.join(refusals[:3])}")
        draft.advance(commit, f"the run {resumed.id}")
    draft.save()
    resumed.release()


def _work_through_batches(draft: Draft, agent: Agent) -> None:
    gates = {gate.name for gate in draft.session.judge.gates if "llm" in gate.fix_policy}
    stuck: set[tuple[str, str]] = set()
    while open_findings := [
        finding
        for finding in draft.judgement.blockers
        if finding.gate in gates and (finding.file, finding.anchor) not in stuck
    ]:
        batch = next_batch(open_findings, draft.session.rails.iterations_left)
        if why := _fix_batch(draft, agent, batch):
            stuck |= {(finding.file, finding.anchor) for finding in batch}
            draft.summary.stuck.append(f"{', '.join(_files(batch))}: {why}")
    if any((finding.file, finding.anchor) in stuck for finding in draft.judgement.blockers):
        raise Blocked("stalemate: the agent could not fix what remains")


def _fix_batch(draft: Draft, agent: Agent, batch: list[Finding]) -> str | None:
    """Returns why the batch is stuck, if it is."""

    def review(made: Attempt) -> list[str]:
        if reason := made.gave_up:
            return [f"the agent gave up: {reason}"]
        if not made.change.files and made.reply.text.strip():
            return [f"no file changed; the agent said: {made.reply.text.strip()[-500:]}"]
        return draft.refusals(made.commit, batch)

    def errand_for(refusals: list[str]) -> Errand:
        brief = briefs.fix_brief(batch, refusals)
        return Errand(agent=agent, brief=brief, start=draft.commit, files=_files(batch))

    made = attempt_with_retry(draft.session, errand_for, review, crashes_allowed=1)
    if not made.kept:
        return "; ".join(made.refusals[:5])
    draft.advance(made.commit, agent.name)
    return None


def _files(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.file for finding in findings))


def _note_untested(draft: Draft) -> None:
    session = draft.session
    try:
        draft.summary.untested_functions = untested_functions(
            session.runner, session.range.head, draft.commit
        )
    except TogiError as error:
        session.report.notes.append(f"coverage of the edited functions is unknown: {error}")


def _seal(draft: Draft, agent: Agent | None) -> None:
    session = draft.session
    if not (session.options.seal and draft.summary.verified):
        reason = "there are no tests" if session.options.seal else "it was not asked for"
        session.report.seal = SealSummary(status="skipped", reason=reason)
        return
    from togi.workflows.sealing import seal_draft

    try:
        seal_draft(draft, agent)
    except TogiError as error:
        # A failed seal never costs the fixes.
        session.report.seal = SealSummary(status="unsealed", reason=str(error))


def _conclude(draft: Draft, agent: Agent | None) -> None:
    report, summary = draft.session.report, draft.summary
    remaining = bool(draft.judgement.blockers)
    if not summary.verified:
        report.verdict, report.reason = "unverified", "no test vouches for the affected packages"
        if draft.session.runner.outside_only:
            report.reason = "no test of the affected packages passes in the sandbox"
        elif remaining and not draft.session.settings.allow_untested:
            report.notes.append("add a test, or admit an agent with `--allow-untested`")
    elif not remaining:
        sealed = report.seal is not None and report.seal.status == "sealed"
        report.verdict = "merge-ready" if sealed else "unsealed"
    if remaining and agent is None:
        found = ", ".join(agents_on_path()) or "none"
        report.notes.append(f"the rest needs an agent: `togi-fix --agent NAME` (on PATH: {found})")
