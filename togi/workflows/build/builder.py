"""The builder's turns: the task, and the repair."""

from togi.agents.briefs_build import builder_brief, repair_brief
from togi.agents.contract import Agent
from togi.errors import Blocked, ToolError
from togi.git.change import Change, FileChange
from togi.go import paths
from togi.go.project import Project
from togi.workflows.attempt import AgentTask, Attempt, attempt, attempt_with_retry
from togi.workflows.build.build_run import BuildRun
from togi.workflows.build.challenge_runs import run_alone
from togi.workflows.build.record import ORIGINS, Challenge, NeedsReview
from togi.workflows.fix_progress import extra_findings

PLAIN_FILE = "100644"


def build_candidate(build: BuildRun, builder: Agent) -> None:
    def review(made: Attempt) -> list[str]:
        if reason := made.gave_up:
            raise Blocked(f"the builder gave up: {reason}")
        build.save_patch("candidate.patch", made.commit)
        problems = _forbidden_edits(build, made.change) or _failed_checks(build, made.commit)
        build.observe("candidate", problems, () if problems else build.suite.latest.passed)
        return problems

    def task_for(refusals: list[str]) -> AgentTask:
        brief = builder_brief(build.result.task, refusals)
        return AgentTask(agent=builder, brief=brief, start=build.head, role="builder")

    made = attempt_with_retry(build.session, task_for, review)
    build.replay.stage("candidate", "candidate.patch")
    build.replay.suite(made.commit, build.affected(build.head, made.commit))
    if not made.kept:
        raise NeedsReview(f"the builder's work was refused twice: {'; '.join(made.refusals[:3])}")
    build.advance(made.commit)


def repair(build: BuildRun, builder: Agent, challenge: Challenge) -> None:
    """One try. Every test is protected from the builder, which freezes the challenge."""

    def review(made: Attempt) -> list[str]:
        if reason := made.gave_up:
            return [f"the builder disputes the test: {reason}"]
        if forbidden := _forbidden_edits(build, made.change):
            return forbidden
        source = build.patched(build.source, made.change.patch())
        if problems := _failed_checks(build, source) or _still_failing(build, made.commit):
            return problems
        build.advance(source)
        return []

    build.result.repair_attempted = True
    failure = challenge.path, challenge.test_name, challenge.output
    task = AgentTask(
        agent=builder,
        brief=repair_brief(build.result.task, *failure, ORIGINS[challenge.origin or "unknown"]),
        start=build.with_tests(build.source),
        role="repair",
        files=[*build.changed_code(), challenge.path],
    )
    made = attempt(build.session, task, review)
    passing = [*build.suite.latest.passed, *(c.test for c in build.kept)]
    build.observe("repair", made.refusals, passing if made.kept else ())
    if not made.kept:
        raise NeedsReview(f"the repair was refused: {'; '.join(made.refusals[:3])}")
    challenge.outcome = "repaired"


def _forbidden_edits(build: BuildRun, change: Change) -> list[str]:
    before = build.runner.project(change.old.commit)
    found = ((file.path, _why_forbidden(file, before)) for file in change.files)
    return [f"{path}: {why}" for path, why in found if why] if change.files else ["no file changed"]


def _why_forbidden(file: FileChange, before: Project) -> str | None:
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


def _failed_checks(build: BuildRun, source: str) -> list[str]:
    """The problems that the gates, integrity and the original tests find in the work."""
    session, base = build.session, build.session.range.merge_base
    start = build.head if build.plan.builds else base
    if not build.runner.change(start, source).files:
        return ["it undoes the whole change"]
    build.suite.establish_for(build.head, source)
    # Findings that the branch had before the builder started do not count.
    inherited = session.judge.judge(base, build.head).blockers if base != build.head else []
    judgement = session.judge.judge(base, source)
    judgement.findings = extra_findings(judgement.findings, inherited)
    session.record(judgement)
    if judgement.errors:
        raise ToolError("; ".join(judgement.errors))
    if judgement.blockers:
        return list(map(str, judgement.blockers))
    failures = build.suite.verify(build.head, source)
    session.show([*judgement.findings, *failures])
    return list(map(str, failures))


def _still_failing(build: BuildRun, commit: str) -> list[str]:
    outcomes = ((c, run_alone(build, "repair", commit, c)) for c in build.kept)
    return [f"{c.test_name} does not pass: {o.summary}" for c, o in outcomes if o.status != "pass"]
