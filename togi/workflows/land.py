"""Landing the work that a run kept, judging it again if the branch has moved."""

from togi.errors import Blocked, UsageError
from togi.git import landing
from togi.git.base import Target
from togi.git.repository import Repository
from togi.judge.suite import Suite
from togi.judge.tool_runner import ToolRunner
from togi.sandbox.backends import NoSandbox
from togi.state.ledger import Ledger, Run, Work
from togi.verdict import FixSummary, Landing, Range
from togi.workflows.commit_message import is_by_tools_alone
from togi.workflows.cycle.branches import discard_branches
from togi.workflows.fix_progress import extra_findings
from togi.workflows.patching import patched
from togi.workflows.run_config import Options
from togi.workflows.session import Session


def work_of(run: Run) -> Work:
    if run.is_live:
        raise UsageError(f"the run {run.id} is still running")
    if work := run.work():
        return work
    raise UsageError(f"the run {run.id} holds no work")


def stopped_fix(repository: Repository, ledger: Ledger) -> Run:
    """The newest unfinished fix of the branch that is checked out."""
    branch = repository.current_branch()
    for run in ledger.runs():
        if run.kind == "fix" and not run.is_live and (work := run.work()) and work.branch == branch:
            return run
    raise UsageError(f"no fix of {branch or 'this commit'} was stopped; `togi-fix` starts one")


def target_and_options(repository: Repository, run: Run) -> tuple[Target, Options]:
    """The branch that a run's work is for, as it is now, and the options that the run had."""
    work = work_of(run)
    tip = repository.commit_id(f"refs/heads/{work.branch}") if work.branch else None
    target = Target(tip, work.branch, work.branch or "") if tip else Target.checked_out(repository)
    if target.branch is None:
        raise UsageError("work lands on a branch; switch to one")
    return target, Options.restored(work.options, run.folder / "work.json")


def land(session: Session, run: Run) -> None:
    """`togi land RUN`."""
    work, head, report = work_of(run), session.range.head, session.report
    if not run.holds_work:
        raise UsageError(f"the run {run.id} kept no change")
    landing.require_identity(session.repository)
    summary = report.fix = FixSummary()
    commit = rebased(session.runner, session.range, run) if work.head != head else None
    if commit:
        confine_for(session.runner, run)
        _judge_again(session, commit, work.kind)
        run.keep(work.replace(head=head), session.runner.change(head, commit).patch())
    if commit or work.head == head:
        land_patch(session, run, summary.landing)
    else:
        report.reason = "the branch already has this work"
        run.release()
    report.verdict = "landed"


def discard(repository: Repository, run: Run) -> list[str]:
    """`togi land RUN --discard`. Returns the lines to print."""
    work = work_of(run)
    said = list(discard_branches(repository, work)) if work.kind == "cycle" else []
    run.release()
    return [f"discarded the work of {run.id}", *said]


def confine_for(runner: ToolRunner, run: Run) -> None:
    """Call this before checking a run's kept work, which an agent may have written."""
    work = run.work()
    if work and run.holds_work and not (work.kind == "fix" and is_by_tools_alone(work.message)):
        try:
            runner.confine()
        except NoSandbox as error:
            raise Blocked(f"the work of {run.id} must be checked again, but {error}") from None


def rebased(runner: ToolRunner, judged: Range, run: Run) -> str | None:
    """A commit with the run's work on the branch's tip. None if the tip has that work already."""
    head = judged.head
    if (commit := patched(runner, head, run.patch_path.read_bytes())) is None:
        raise Blocked(
            f"the work conflicts with {judged.ref} as it is now; "
            f"`git apply --3way {run.patch_path}` lets you resolve that"
        )
    return None if runner.project(commit).tree.id == runner.project(head).tree.id else commit


def land_patch(session: Session, run: Run, outcome: Landing) -> None:
    """Land the run's patch, if it has one, and delete the patch only after it has landed."""
    work, branch = run.work(), session.target.branch
    if work and branch and run.holds_work:
        patch = run.patch_path.read_bytes()
        try:
            outcome.commit = landing.land(
                session.repository, branch, work.head, patch, work.message
            )
        except Blocked as error:
            outcome.status, outcome.error = "blocked", str(error)
            kept = "" if run is session.run else f"; the work stays with {run.id}"
            raise Blocked(f"not landed: {error}{kept}") from None
        outcome.status = "complete"
        session.run.emit("landing:complete", commit=outcome.commit, branch=branch)
    run.release()


def _judge_again(session: Session, commit: str, kind: str) -> None:
    """Judge rebased work by the rules of the kind of run that made it."""
    is_feature = kind == "cycle"  # it may replace tests, and touch code that has old findings
    base, head = session.range.merge_base, session.range.head
    suite = Suite(session.runner, head)
    suite.establish_for(head, commit)
    before, after = (session.judge.judge(base, tip) for tip in (head, commit))
    session.record(after)
    gained = extra_findings(after.blockers, before.blockers)
    problems = after.errors + [str(f) for f in gained if not (is_feature and f.mark == "inherited")]
    if not problems:
        problems = list(map(str, suite.verify(head, commit, dropped_ok=is_feature)))
        session.report.tests_ran = True
    if problems:
        raise Blocked(f"not landed: on the branch as it is now, {'; '.join(problems[:3])}")
