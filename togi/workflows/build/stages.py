"""One agent builds, another tries to break the result with a test, and the tests decide."""

import textwrap

from togi.agents.contract import Agent
from togi.errors import Blocked
from togi.judge.suite import Suite
from togi.state.ledger import Work
from togi.state.schema import plain
from togi.workflows.build import requirements
from togi.workflows.build.builder import build_candidate, repair
from togi.workflows.build.challenge_runs import broken_beside, record_replay
from togi.workflows.build.challenger import challenge_source
from togi.workflows.build.contest import Contest
from togi.workflows.build.ending import ended
from togi.workflows.build.record import NeedsReview, Plan, Result
from togi.workflows.build.replay import Replay
from togi.workflows.check import list_uncommitted
from togi.workflows.session import Session

_SUBJECT_LENGTH = 72


def hold_contest(session: Session, plan: Plan, result: Result) -> None:
    """Fills in `result` and the session's report, however the run ends."""
    runner, head = session.runner, session.range.head
    replay = Replay(runner, head, result.replay)
    contest = Contest(session, plan, result, Suite(runner, head), replay, head)
    with ended(contest):
        session.start_clock()
        builder, challenger = requirements.meet(contest)
        list_uncommitted(session)
        _check_baseline(contest)
        if builder and plan.builds:
            build_candidate(contest, builder)
        _play_rounds(contest, builder, challenger)
        _keep_for_landing(contest, _check_final(contest))


def _check_baseline(contest: Contest) -> None:
    suite, head = contest.suite, contest.head
    everything = {package.folder for package in contest.runner.project(head).packages}
    # Nobody knows yet what a builder will touch.
    branch = contest.session.range.merge_base, head
    folders = everything if contest.plan.builds else contest.affected(*branch)
    failures = suite.establish(folders)
    if contest.plan.repairs and not (failures or suite.baseline.passed):
        failures, folders = suite.establish(everything), everything
    contest.session.report.tests_ran = bool(suite.baseline.having("pass", "fail"))
    contest.session.show(failures)
    problems = list(map(str, failures))
    if contest.plan.repairs and not (failures or suite.baseline.passed):
        where = " in the sandbox" * bool(contest.runner.outside_only)
        problems = [f"no named test passes{where}, so nothing would hold the builder to account"]
    contest.observe("baseline", problems, suite.baseline.passed)
    contest.replay.start()
    contest.replay.stage("baseline")
    contest.replay.suite(head, folders)
    if problems:
        raise Blocked("the tests fail from the start; mend them first" if failures else problems[0])
    for name in ("candidate.patch", "changes.patch", "tests.patch"):
        contest.session.run.save(name, b"")


def _play_rounds(contest: Contest, builder: Agent | None, challenger: Agent) -> None:
    """Only a repair gives the challenger something new, and so a further round."""
    while contest.round < contest.plan.rounds:
        contest.round += 1
        challenge = challenge_source(contest, challenger)
        if challenge is None or challenge.outcome != "failed":
            return
        if builder is None:
            contest.session.report.notes.append("with `--repair`, a builder may mend the code")
            raise NeedsReview("the challenger found a fault")
        repair(contest, builder, challenge)


def _check_final(contest: Contest) -> str:
    """Check the commit that the stored patches make, and return it."""
    folder = contest.session.run.folder
    source = contest.patched(contest.head, (folder / "changes.patch").read_bytes())
    final = contest.patched(source, (folder / "tests.patch").read_bytes())
    challenged = {challenge.package_dir for challenge in contest.kept}
    problems = list(map(str, contest.suite.verify(contest.head, source)))
    for package in sorted(challenged):
        problems += broken_beside(contest, "final", final, package)
    passing = [*contest.suite.latest.passed, *(challenge.test for challenge in contest.kept)]
    contest.observe("final", problems, () if problems else passing)
    if final != contest.head:
        contest.replay.stage("final", "changes.patch", "tests.patch")
        contest.replay.suite(final, contest.affected(contest.head, final))
    for challenge in (c for c in contest.kept if c.kind == "race"):
        record_replay(contest, final, challenge, passes=True)
    if problems:
        raise NeedsReview(f"the final checks failed: {'; '.join(problems[:3])}")
    return final


def _keep_for_landing(contest: Contest, final: str) -> None:
    session = contest.session
    if final == contest.head:
        return
    base = session.range.base_commit if session.options.base == "HEAD" else session.options.base
    work = Work(
        kind=session.report.kind,
        branch=session.target.branch,
        head=contest.head,
        message=_message(contest),
        options=plain(session.options.replace(base=base)),
    )
    session.run.keep(work, contest.runner.change(contest.head, final).patch())


def _message(contest: Contest) -> str:
    result, names = contest.result, ", ".join(c.test_name for c in contest.kept)
    told = f"Make {names} pass" if result.repair_attempted else f"Add {names}"
    told = result.task.strip() if contest.plan.builds else told
    subject = textwrap.shorten(told.partition("\n")[0], _SUBJECT_LENGTH, placeholder="...")
    built = contest.source != contest.head
    trailers = [f"Built-by: {result.builder}"] * built
    trailers += [f"Challenged-by: {result.challenger}", f"Togi-Run: {result.run_id}"]
    return "\n\n".join([subject, *[told] * (told != subject), "\n".join(trailers)]) + "\n"
