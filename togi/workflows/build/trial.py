"""Running challenge tests. Nobody has read them, so they run here only, in the test sandbox."""

from collections.abc import Sequence

from togi import process
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.tests.challenge_outcome import Outcome, read_outcome
from togi.go.tests.run import TestId, TestRun
from togi.judge.confinement import confined
from togi.judge.suite import go_test
from togi.workflows.build.contest import Contest
from togi.workflows.build.record import Challenge


def run_alone(contest: Contest, stage: str, commit: str, challenge: Challenge) -> Outcome:
    """With no other test in the process, a crash hides nothing and has only one cause."""
    runner, folder = contest.runner, challenge.package_dir
    flags = [*_alone_flags(contest, challenge), "-trimpath=false"]
    done = _go_test(contest, stage, commit, folder, flags)
    outcome = read_outcome(done.stdout, challenge.test, runner.workspace.path, challenge.path)
    if edited := runner.workspace.modified():
        return Outcome("inconclusive", summary=f"it changed {edited[0]}")
    if done.stopped or (outcome.status == "absent" and not done.ok):
        return Outcome("inconclusive", summary=f"it never ran to its end: {done.failure()}")
    return outcome


def record_replay(contest: Contest, commit: str, challenge: Challenge, *, passes: bool) -> None:
    module = _module(contest, commit, challenge.package_dir)
    ours = *_alone_flags(contest, challenge), module.relative(challenge.package_dir)
    contest.replay.test(commit, module, go_test(contest.runner, "-count=1", *ours), passes=passes)


def broken_beside(
    contest: Contest, stage: str, commit: str, folder: str, flags: Sequence[str] = ()
) -> list[str]:
    """The tests of a package that stop passing once the challenge files are in it."""
    package = contest.runner.project(commit).import_path(folder)
    originals = {test for test in contest.suite.baseline.passed if test.package == package}
    added = {c.test for c in contest.kept if c.package == package and c.outcome != "unsettled"}
    run = _read(_go_test(contest, stage, commit, folder, flags))
    lost = {*run.failures, *((originals | added) - run.passed)}
    if lost:
        lost -= _excused(contest, stage, folder, originals, added - run.outcomes.keys())
    if lost & originals:
        lost -= originals & _read(_go_test(contest, stage, commit, folder, flags)).passed
    return [f"{test} does not pass beside the challenge" for test in sorted(lost)]


def _excused(
    contest: Contest, stage: str, folder: str, originals: set[TestId], unreached: set[TestId]
) -> set[TestId]:
    """What the sandbox fails even without the challenge, and what that kept from running."""
    control = _read(_go_test(contest, f"{stage}-control", contest.source, folder, []))
    unfit = originals - control.passed
    if names := sorted(test.name for test in unfit if "/" not in test.name):
        contest.session.report.notes.append(f"pass only outside the sandbox: {', '.join(names)}")
    return {*unfit, *control.failures, *(unreached if control.failures else ())}


def _alone_flags(contest: Contest, challenge: Challenge) -> list[str]:
    race = ["-race"] if contest.result.race_detector else []
    return [*race, f"-timeout={contest.plan.hang_after:g}s", f"-run=^{challenge.test_name}$"]


def _go_test(
    contest: Contest, stage: str, commit: str, folder: str, flags: Sequence[str]
) -> process.Result:
    """One package, in a fresh checkout."""
    runner, module = contest.runner, _module(contest, commit, folder)
    words = go_test(runner, "-count=1", "-json", *flags, module.relative(folder))[1:]
    runner.run.emit("suite:start", f"running {stage}")
    runner.checkout(commit)
    try:
        argv = confined(runner)([toolchain.go_program(), *words], module)
        seconds = runner.settings.test_timeout + contest.plan.hang_after
        done = runner.execute(argv, commit, module, seconds)
    finally:
        runner.invalidate()
    contest.save_log(stage, done.stdout)
    return done


def _module(contest: Contest, commit: str, folder: str) -> Module:
    [module] = contest.runner.project(commit).by_module([folder])
    return module


def _read(done: process.Result) -> TestRun:
    run = TestRun()
    run.read(done.stdout)
    if not done.ok and not run.failures:
        run.outcomes[TestId("", "`go test`")] = "fail"
    return run
