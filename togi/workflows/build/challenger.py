"""The challenger's turn: one test, admitted by its file alone and settled by running it."""

from togi.agents.briefs_build import challenger_brief
from togi.agents.contract import Agent
from togi.errors import Blocked, ToolError
from togi.finding import Finding
from togi.go import paths
from togi.go.tests.challenge_file import ChallengeFile
from togi.go.tests.challenge_outcome import ChallengeResult
from togi.workflows.attempt import Attempt, Errand, attempt
from togi.workflows.build.builder import PLAIN_FILE
from togi.workflows.build.challenge_runs import broken_beside, record_replay, run_alone
from togi.workflows.build.contest import Contest
from togi.workflows.build.record import Challenge, NeedsReview, Origin

_LEADS_SECONDS = 120
_LEADS_SHARE_OF_RUN = 0.1


def challenge_source(contest: Contest, challenger: Agent) -> Challenge | None:
    """None if the challenger has no finding."""
    errand = _errand(contest, challenger)
    made = attempt(contest.session, errand, lambda made: _objections(contest, made))
    contest.observe("challenger", made.refusals)
    if not made.kept:
        raise NeedsReview(f"the challenge is invalid: {'; '.join(made.refusals[:3])}")
    if not made.change.files:
        return None
    project, path = contest.runner.project(made.commit), made.change.files[0].path
    file, folder = ChallengeFile(project, path), paths.folder_of(path)
    challenge = contest.result.challenge = Challenge(
        path=path,
        package_dir=folder,
        package=project.import_path(folder),
        test_name=file.test.name,
        line=file.test.line,
    )
    contest.result.challenges.append(challenge)
    contest.tests[path] = made.change.patch()
    contest.save_tests()
    outcome = _run_twice(contest, made.commit, challenge)
    if outcome.status == "fail":
        _confirm(contest, made.commit, challenge, outcome)
    else:
        _keep_if_able_to_fail(contest, challenge, file)
    return challenge


def _errand(contest: Contest, challenger: Agent) -> Errand:
    change = contest.runner.change(contest.session.range.merge_base, contest.source)
    brief = challenger_brief(
        contest.result.task,
        [file.path for file in change.files],
        change.readable_patch(),
        _leads(contest) if contest.plan.leads else [],
        contest.plan.hang_after,
    )
    start, files = contest.with_tests(contest.source), contest.changed_code()
    return Errand(agent=challenger, brief=brief, start=start, role="challenger", files=files)


def _leads(contest: Contest) -> list[Finding]:
    from togi.workflows.sealing import leads

    session = contest.session
    seconds = min(_LEADS_SECONDS, session.settings.max_wall_clock * _LEADS_SHARE_OF_RUN)
    try:
        return leads(session, session.range.merge_base, contest.source, seconds)
    except ToolError as error:
        session.report.notes.append(f"the challenger got no leads: {error}")
        return []


def _objections(contest: Contest, made: Attempt) -> list[str]:
    if reason := made.gave_up:
        raise Blocked(f"the challenger gave up: {reason}")
    files, project = made.change.files, contest.runner.project(made.commit)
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


def _run_twice(contest: Contest, commit: str, challenge: Challenge) -> ChallengeResult:
    patch = contest.save_patch(f"challenges/{contest.round}.patch", commit)
    contest.suite.establish([challenge.package_dir])
    outcomes = []
    for stage in ("challenge-1", "challenge-2"):
        outcomes.append(outcome := _observed(contest, stage, commit, challenge))
        challenge.summary, challenge.output = outcome.summary, outcome.output
        if outcome.status not in ("pass", "fail"):
            raise NeedsReview(f"the challenge is {outcome.status}: {outcome.summary}")
    first, second = outcomes
    if first != second:
        told = " and then ".join(repr(o.summary) if o.summary else "a pass" for o in outcomes)
        raise NeedsReview(f"the challenge is inconsistent: its two runs gave {told}")
    contest.replay.stage(f"challenge {contest.round}: expected to {first.status}", patch)
    record_replay(contest, commit, challenge, passes=first.status == "pass")
    return second


def _confirm(contest: Contest, commit: str, challenge: Challenge, outcome: ChallengeResult) -> None:
    skip = [f"-skip=^{challenge.test_name}$"]
    broken = broken_beside(contest, "originals", commit, challenge.package_dir, skip)
    contest.observe("originals", broken)
    if broken:
        raise NeedsReview(f"the challenge is invalid: {'; '.join(broken[:3])}")
    challenge.outcome, challenge.kind = "failed", outcome.kind
    challenge.origin = _origin(contest, challenge)


def _keep_if_able_to_fail(contest: Contest, challenge: Challenge, file: ChallengeFile) -> None:
    challenge.outcome = "passed"
    # A test with no check can still catch a panic, and a failure on the base proves that it does.
    fails_on_base = _origin(contest, challenge) == "old-bug"
    if not fails_on_base and (why := file.why_it_cannot_fail()):
        challenge.outcome, challenge.summary = "dropped", f"it cannot fail, since {why}"
        del contest.tests[challenge.path]
        contest.save_tests()


def _origin(contest: Contest, challenge: Challenge) -> Origin:
    base = contest.session.range.merge_base
    if contest.runner.project(base).module_of(challenge.package_dir) is None:
        return "new-code"
    if contest.runner.project(base).has(challenge.path):
        return "unknown"
    commit = contest.patched(base, contest.tests[challenge.path])
    outcome = _observed(contest, "challenge-base", commit, challenge)
    origins: dict[str, Origin] = {"pass": "regression", "fail": "old-bug"}
    return origins.get(outcome.status, "unknown" if outcome.built else "new-code")


def _observed(contest: Contest, stage: str, commit: str, challenge: Challenge) -> ChallengeResult:
    outcome = run_alone(contest, stage, commit, challenge)
    if outcome.status == "pass":
        contest.observe(stage, passing=[challenge.test], expected="pass")
    else:
        contest.observe(stage, [outcome.summary], expected=outcome.status)
    return outcome
