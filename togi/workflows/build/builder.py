"""The builder's turns: the task, and the repair."""

from togi.agents.briefs_build import builder_brief, repair_brief
from togi.agents.contract import Agent
from togi.errors import Blocked, ToolError
from togi.git.change import Change, FileChange
from togi.go import paths
from togi.go.project import Project
from togi.workflows.attempt import Attempt, Errand, attempt, attempt_with_retry
from togi.workflows.build.challenge_runs import run_alone
from togi.workflows.build.contest import Contest
from togi.workflows.build.record import ORIGINS, Challenge, NeedsReview
from togi.workflows.draft import surplus

PLAIN_FILE = "100644"


def build_candidate(contest: Contest, builder: Agent) -> None:
    def review(made: Attempt) -> list[str]:
        if reason := made.gave_up:
            raise Blocked(f"the builder gave up: {reason}")
        contest.save_patch("candidate.patch", made.commit)
        problems = _breaches(contest, made.change) or _faults(contest, made.commit)
        contest.observe("candidate", problems, () if problems else contest.suite.latest.passed)
        return problems

    def errand_for(refusals: list[str]) -> Errand:
        brief = builder_brief(contest.result.task, refusals)
        return Errand(agent=builder, brief=brief, start=contest.head, role="builder")

    made = attempt_with_retry(contest.session, errand_for, review)
    contest.replay.stage("candidate", "candidate.patch")
    contest.replay.suite(made.commit, contest.affected(contest.head, made.commit))
    if not made.kept:
        raise NeedsReview(f"the builder's work was refused twice: {'; '.join(made.refusals[:3])}")
    contest.advance(made.commit)


def repair(contest: Contest, builder: Agent, challenge: Challenge) -> None:
    """One try. Every test is protected from the builder, which freezes the challenge."""

    def review(made: Attempt) -> list[str]:
        if reason := made.gave_up:
            return [f"the builder disputes the test: {reason}"]
        if breaches := _breaches(contest, made.change):
            return breaches
        source = contest.patched(contest.source, made.change.patch())
        if problems := _faults(contest, source) or _still_failing(contest, made.commit):
            return problems
        contest.advance(source)
        return []

    contest.result.repair_attempted = True
    failure = challenge.path, challenge.test_name, challenge.output
    errand = Errand(
        agent=builder,
        brief=repair_brief(contest.result.task, *failure, ORIGINS[challenge.origin or "unknown"]),
        start=contest.with_tests(contest.source),
        role="repair",
        files=[*contest.changed_code(), challenge.path],
    )
    made = attempt(contest.session, errand, review)
    passing = [*contest.suite.latest.passed, *(c.test for c in contest.kept)]
    contest.observe("repair", made.refusals, passing if made.kept else ())
    if not made.kept:
        raise NeedsReview(f"the repair was refused: {'; '.join(made.refusals[:3])}")
    challenge.outcome = "repaired"


def _breaches(contest: Contest, change: Change) -> list[str]:
    before = contest.runner.project(change.old.commit)
    found = ((file.path, _breach(file, before)) for file in change.files)
    return [f"{path}: {why}" for path, why in found if why] if change.files else ["no file changed"]


def _breach(file: FileChange, before: Project) -> str | None:
    if not all(map(_is_production, file.paths)):
        return "only production Go files may change"
    if not before.is_hand_written(file.old_path or file.path):
        return "generated files may not be edited"
    mode = file.old.mode if file.old and file.old.is_file else PLAIN_FILE
    if any(side.mode != mode for side in (file.old, file.new) if side):
        return "links and file modes may not change"
    return None


def _is_production(path: str) -> bool:
    protected = paths.is_test(path) or paths.is_fixture(path) or paths.is_vendored(path)
    return paths.is_go(path) and not protected and not path.startswith(".github/")


def _faults(contest: Contest, source: str) -> list[str]:
    """What the gates, integrity and the original tests hold against the builder's work."""
    session, base = contest.session, contest.session.range.merge_base
    start = contest.head if contest.plan.builds else base
    if not contest.runner.change(start, source).files:
        return ["it undoes the whole change"]
    contest.suite.establish_for(contest.head, source)
    # What the branch had before the builder came is not the builder's to answer for.
    inherited = session.judge.judge(base, contest.head).blockers if base != contest.head else []
    judgement = session.judge.judge(base, source)
    judgement.findings = surplus(judgement.findings, inherited)
    session.record(judgement)
    if judgement.errors:
        raise ToolError("; ".join(judgement.errors))
    if judgement.blockers:
        return list(map(str, judgement.blockers))
    failures = contest.suite.verify(contest.head, source)
    session.show([*judgement.findings, *failures])
    return list(map(str, failures))


def _still_failing(contest: Contest, commit: str) -> list[str]:
    outcomes = ((c, run_alone(contest, "repair", commit, c)) for c in contest.kept)
    return [f"{c.test_name} does not pass: {o.summary}" for c, o in outcomes if o.status != "pass"]
