"""Running a challenge test, alone and beside the tests of its package."""

from collections.abc import Sequence

from togi import process
from togi.go.modules import Module
from togi.go.tests.challenge_outcome import ChallengeResult, read_outcome
from togi.go.tests.run import TestId, TestRun
from togi.judge.test_runner import TestRunner, go_test
from togi.workflows.build.build_run import BuildRun
from togi.workflows.build.record import Challenge


def run_alone(build: BuildRun, stage: str, commit: str, challenge: Challenge) -> ChallengeResult:
    """With no other test in the process, a crash hides nothing and has only one cause."""
    runner, folder = build.runner, challenge.package_dir
    flags = [*_alone_flags(build, challenge), "-trimpath=false"]
    TestRunner(runner, commit).compile_ahead([folder], flags)
    done = _go_test(build, stage, commit, folder, flags)
    outcome = read_outcome(done.stdout, challenge.test, runner.workspace.path, challenge.path)
    if edited := runner.workspace.modified():
        return ChallengeResult("inconclusive", summary=f"it changed {edited[0]}")
    if done.stopped or (outcome.status == "absent" and not done.ok):
        return ChallengeResult("inconclusive", summary=f"it never ran to its end: {done.failure()}")
    return outcome


def record_replay(build: BuildRun, commit: str, challenge: Challenge, *, passes: bool) -> None:
    module = _module(build, commit, challenge.package_dir)
    ours = *_alone_flags(build, challenge), module.relative(challenge.package_dir)
    build.replay.test(
        commit, module, go_test(build.runner.settings, "-count=1", *ours), passes=passes
    )


def broken_beside(
    build: BuildRun, stage: str, commit: str, folder: str, flags: Sequence[str] = ()
) -> list[str]:
    """The tests of a package that stop passing once the challenge files are in it."""
    package = build.runner.project(commit).import_path(folder)
    originals = {test for test in build.suite.baseline.passed if test.package == package}
    added = {c.test for c in build.kept if c.package == package and c.outcome != "unsettled"}
    run = _read(_go_test(build, stage, commit, folder, flags))
    failures = run.failures_except(build.runner.outside_only)
    # A test that the sandbox crashes keeps those after it from running.
    unreached = added - run.outcomes.keys() if failures != run.failures else set()
    lost = {*failures, *((originals | added) - run.passed - unreached)}
    if lost & originals:
        lost -= originals & _read(_go_test(build, stage, commit, folder, flags)).passed
    return [f"{test} does not pass beside the challenge" for test in sorted(lost)]


def _alone_flags(build: BuildRun, challenge: Challenge) -> list[str]:
    race = ["-race"] if build.result.race_detector else []
    return [*race, f"-timeout={build.plan.hang_after:g}s", f"-run=^{challenge.test_name}$"]


def _go_test(
    build: BuildRun, stage: str, commit: str, folder: str, flags: Sequence[str]
) -> process.Result:
    """One package, in a fresh checkout."""
    runner, module = build.runner, _module(build, commit, folder)
    runner.run.emit("suite:start", f"running {stage}")
    tests = TestRunner(runner, commit, runner.settings.test_timeout + build.plan.hang_after)
    done = tests.run_packages(module, [module.relative(folder)], ["-count=1", *flags])
    build.save_log(stage, done.stdout)
    return done


def _module(build: BuildRun, commit: str, folder: str) -> Module:
    [module] = build.runner.project(commit).by_module([folder])
    return module


def _read(done: process.Result) -> TestRun:
    run = TestRun()
    run.read(done.stdout)
    if not done.ok and not run.failures:
        run.outcomes[TestId("", "`go test`")] = "fail"
    return run
