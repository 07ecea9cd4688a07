"""One agent builds, another tries to break the result with a test, and the tests decide."""

import textwrap

from togi.agents.contract import Agent
from togi.errors import Blocked
from togi.judge.suite import Suite
from togi.state.ledger import Work
from togi.state.schema import plain
from togi.workflows.build import requirements
from togi.workflows.build.build_run import BuildRun
from togi.workflows.build.builder import build_candidate, repair
from togi.workflows.build.challenge_runs import broken_beside, record_replay
from togi.workflows.build.challenger import challenge_source
from togi.workflows.build.ending import recording_ending
from togi.workflows.build.record import BuildPlan, BuildResult, NeedsReview
from togi.workflows.build.replay import Replay
from togi.workflows.check import list_uncommitted
from togi.workflows.session import Session

_SUBJECT_LENGTH = 72


def run_build(session: Session, plan: BuildPlan, result: BuildResult) -> None:
    """Fills in `result` and the session's report, however the run ends."""
    runner, head = session.runner, session.range.head
    replay = Replay(runner, head, result.replay)
    build = BuildRun(session, plan, result, Suite(runner, head), replay, head)
    with recording_ending(build):
        session.start_clock()
        builder, challenger = requirements.check(build)
        list_uncommitted(session)
        _check_baseline(build)
        if builder and plan.builds:
            build_candidate(build, builder)
        _run_rounds(build, builder, challenger)
        _keep_for_landing(build, _check_final(build))


def _check_baseline(build: BuildRun) -> None:
    suite, head = build.suite, build.head
    everything = {package.folder for package in build.runner.project(head).packages}
    # Nobody knows yet what a builder will touch.
    branch = build.session.range.merge_base, head
    folders = everything if build.plan.builds else build.affected(*branch)
    failures = suite.establish(folders)
    if build.plan.repairs and not (failures or suite.baseline.passed):
        failures, folders = suite.establish(everything), everything
    build.session.report.tests_ran = bool(suite.baseline.having("pass", "fail"))
    build.session.show(failures)
    problems = list(map(str, failures))
    if build.plan.repairs and not (failures or suite.baseline.passed):
        where = " in the sandbox" * bool(build.runner.outside_only)
        problems = [f"no named test passes{where}, so the builder's work could not be checked"]
    build.observe("baseline", problems, suite.baseline.passed)
    build.replay.start()
    build.replay.stage("baseline")
    build.replay.suite(head, folders)
    if problems:
        raise Blocked("the tests fail from the start; fix them first" if failures else problems[0])
    for name in ("candidate.patch", "changes.patch", "tests.patch"):
        build.session.run.save(name, b"")


def _run_rounds(build: BuildRun, builder: Agent | None, challenger: Agent) -> None:
    """Only a repair gives the challenger something new, and so a further round."""
    while build.round < build.plan.rounds:
        build.round += 1
        challenge = challenge_source(build, challenger)
        if challenge is None or challenge.outcome != "failed":
            return
        if builder is None:
            build.session.report.notes.append("with `--repair`, a builder may fix the code")
            raise NeedsReview("the challenger found a fault")
        repair(build, builder, challenge)


def _check_final(build: BuildRun) -> str:
    """Check the commit that the stored patches make, and return it."""
    folder = build.session.run.folder
    source = build.patched(build.head, (folder / "changes.patch").read_bytes())
    final = build.patched(source, (folder / "tests.patch").read_bytes())
    challenged = {challenge.package_dir for challenge in build.kept}
    problems = list(map(str, build.suite.verify(build.head, source)))
    for package in sorted(challenged):
        problems += broken_beside(build, "final", final, package)
    passing = [*build.suite.latest.passed, *(challenge.test for challenge in build.kept)]
    build.observe("final", problems, () if problems else passing)
    if final != build.head:
        build.replay.stage("final", "changes.patch", "tests.patch")
        build.replay.suite(final, build.affected(build.head, final))
    for challenge in (c for c in build.kept if c.kind == "race"):
        record_replay(build, final, challenge, passes=True)
    if problems:
        raise NeedsReview(f"the final checks failed: {'; '.join(problems[:3])}")
    return final


def _keep_for_landing(build: BuildRun, final: str) -> None:
    session = build.session
    if final == build.head:
        return
    base = session.range.base_commit if session.options.base == "HEAD" else session.options.base
    work = Work(
        kind=session.report.kind,
        branch=session.target.branch,
        head=build.head,
        message=_message(build),
        options=plain(session.options.replace(base=base)),
    )
    session.run.keep(work, build.runner.change(build.head, final).patch())


def _message(build: BuildRun) -> str:
    result, names = build.result, ", ".join(c.test_name for c in build.kept)
    told = f"Make {names} pass" if result.repair_attempted else f"Add {names}"
    told = result.task.strip() if build.plan.builds else told
    subject = textwrap.shorten(told.partition("\n")[0], _SUBJECT_LENGTH, placeholder="...")
    built = build.source != build.head
    trailers = [f"Built-by: {result.builder}"] * built
    trailers += [f"Challenged-by: {result.challenger}", f"Togi-Run: {result.run_id}"]
    return "\n\n".join([subject, *[told] * (told != subject), "\n".join(trailers)]) + "\n"
