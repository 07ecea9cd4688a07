"""The challenger's turn: it adds one test file, which is checked and then run."""

from togi.agents.briefs_build import challenger_brief
from togi.agents.contract import Agent
from togi.errors import Blocked, ToolError
from togi.finding import Finding
from togi.go import paths
from togi.go.tests.challenge_file import ChallengeFile
from togi.go.tests.challenge_outcome import ChallengeResult
from togi.workflows.attempt import AgentTask, Attempt, attempt
from togi.workflows.build.build_run import BuildRun
from togi.workflows.build.builder import PLAIN_FILE
from togi.workflows.build.challenge_runs import broken_beside, record_replay, run_alone
from togi.workflows.build.record import Challenge, NeedsReview, Origin

_LEADS_SECONDS = 120
_LEADS_SHARE_OF_RUN = 0.1


def challenge_source(build: BuildRun, challenger: Agent) -> Challenge | None:
    """The challenger's test and its outcome, or None if it wrote no test."""
    task = _challenger_task(build, challenger)
    made = attempt(build.session, task, lambda made: _objections(build, made))
    build.observe("challenger", made.refusals)
    if not made.kept:
        raise NeedsReview(f"the challenge is invalid: {'; '.join(made.refusals[:3])}")
    if not made.change.files:
        return None
    project, path = build.runner.project(made.commit), made.change.files[0].path
    file, folder = ChallengeFile(project, path), paths.folder_of(path)
    challenge = build.result.challenge = Challenge(
        path=path,
        package_dir=folder,
        package=project.import_path(folder),
        test_name=file.test.name,
        line=file.test.line,
    )
    build.result.challenges.append(challenge)
    build.tests[path] = made.change.patch()
    build.save_tests()
    outcome = _run_twice(build, made.commit, challenge)
    if outcome.status == "fail":
        _confirm(build, made.commit, challenge, outcome)
    else:
        _keep_if_able_to_fail(build, challenge, file)
    return challenge


def _challenger_task(build: BuildRun, challenger: Agent) -> AgentTask:
    change = build.runner.change(build.session.range.merge_base, build.source)
    brief = challenger_brief(
        build.result.task,
        [file.path for file in change.files],
        change.readable_patch(),
        _leads(build) if build.plan.leads else [],
        build.plan.hang_after,
    )
    start, files = build.with_tests(build.source), build.changed_code()
    return AgentTask(agent=challenger, brief=brief, start=start, role="challenger", files=files)


def _leads(build: BuildRun) -> list[Finding]:
    from togi.workflows.sealing import leads

    session = build.session
    seconds = min(_LEADS_SECONDS, session.settings.max_wall_clock * _LEADS_SHARE_OF_RUN)
    try:
        return leads(session, session.range.merge_base, build.source, seconds)
    except ToolError as error:
        session.report.notes.append(f"the challenger got no leads: {error}")
        return []


def _objections(build: BuildRun, made: Attempt) -> list[str]:
    if reason := made.gave_up:
        raise Blocked(f"the challenger gave up: {reason}")
    files, project = made.change.files, build.runner.project(made.commit)
    if not files:
        return []
    file, path = files[0], files[0].path
    if len(files) > 1 or file.old or not paths.is_test(path):
        return [f"it may only add one test file, and changed {', '.join(f.path for f in files)}"]
    if file.new and file.new.mode != PLAIN_FILE:
        return [f"{path} is a link or an executable"]
    if not paths.is_source(path) or project.module_of(paths.folder_of(path)) is None:
        return [f"{path} lies where `go test` does not look"]
    challenge = ChallengeFile(project, path)
    if objections := challenge.objections():
        return [f"{path} {objection}" for objection in objections]
    # Go lets a package and its external tests use one name twice, and reports both as one test.
    return [
        f"{other} already declares {entity.name}"
        for other in project.package(paths.folder_of(path)).files.keys() - {path}
        for entity in project.file(other).declarations
        if entity.name == challenge.test.name
    ]


def _run_twice(build: BuildRun, commit: str, challenge: Challenge) -> ChallengeResult:
    patch = build.save_patch(f"challenges/{build.round}.patch", commit)
    build.suite.establish([challenge.package_dir])
    outcomes = []
    for stage in ("challenge-1", "challenge-2"):
        outcomes.append(outcome := _observed(build, stage, commit, challenge))
        challenge.summary, challenge.output = outcome.summary, outcome.output
        if outcome.status not in ("pass", "fail"):
            raise NeedsReview(f"the challenge is {outcome.status}: {outcome.summary}")
    first, second = outcomes
    if first != second:
        told = " and then ".join(repr(o.summary) if o.summary else "a pass" for o in outcomes)
        raise NeedsReview(f"the challenge is inconsistent: its two runs gave {told}")
    build.replay.stage(f"challenge {build.round}: expected to {first.status}", patch)
    record_replay(build, commit, challenge, passes=first.status == "pass")
    return second


def _confirm(build: BuildRun, commit: str, challenge: Challenge, outcome: ChallengeResult) -> None:
    skip = [f"-skip=^{challenge.test_name}$"]
    broken = broken_beside(build, "originals", commit, challenge.package_dir, skip)
    build.observe("originals", broken)
    if broken:
        raise NeedsReview(f"the challenge is invalid: {'; '.join(broken[:3])}")
    challenge.outcome, challenge.kind = "failed", outcome.kind
    challenge.origin = _origin(build, challenge)


def _keep_if_able_to_fail(build: BuildRun, challenge: Challenge, file: ChallengeFile) -> None:
    challenge.outcome = "passed"
    # A test with no check can still catch a panic, and a failure on the base proves that it does.
    fails_on_base = _origin(build, challenge) == "old-bug"
    if not fails_on_base and (why := file.why_it_cannot_fail()):
        challenge.outcome, challenge.summary = "dropped", f"it cannot fail, since {why}"
        del build.tests[challenge.path]
        build.save_tests()


def _origin(build: BuildRun, challenge: Challenge) -> Origin:
    base = build.session.range.merge_base
    if build.runner.project(base).module_of(challenge.package_dir) is None:
        return "new-code"
    if build.runner.project(base).has(challenge.path):
        return "unknown"
    commit = build.patched(base, build.tests[challenge.path])
    outcome = _observed(build, "challenge-base", commit, challenge)
    origins: dict[str, Origin] = {"pass": "regression", "fail": "old-bug"}
    return origins.get(outcome.status, "unknown" if outcome.built else "new-code")


def _observed(build: BuildRun, stage: str, commit: str, challenge: Challenge) -> ChallengeResult:
    outcome = run_alone(build, stage, commit, challenge)
    if outcome.status == "pass":
        build.observe(stage, passing=[challenge.test], expected="pass")
    else:
        build.observe(stage, [outcome.summary], expected=outcome.status)
    return outcome
