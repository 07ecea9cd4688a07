"""One cycle: prepare, execute, review, and try again with the feedback while tries remain."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from togi.agents import briefs_cycle as briefs
from togi.agents.briefs import refusals_section
from togi.agents.briefs_cycle import Level
from togi.errors import ToolError
from togi.state.outcomes import CYCLE_ROLE
from togi.workflows.attempt import AgentTask, Attempt, attempt, retry
from togi.workflows.cycle.agent_pool import AgentPool, AgentResult, ReplayedAgent, combined
from togi.workflows.cycle.checks import CheckResult, CycleChecks
from togi.workflows.cycle.config import RatchetConfig
from togi.workflows.cycle.ratchet import Decision, Ratchet
from togi.workflows.cycle.reply_text import truncate
from togi.workflows.cycle.results import Metrics
from togi.workflows.cycle.schedule import Phase, Schedule
from togi.workflows.cycle.specs import Task
from togi.workflows.session import Session

_PASSED_ON = 6000
_DIFF_SHOWN = 40_000
_FILES_NAMED = 200


class UnreadableScore(ToolError):
    pass


@dataclass(frozen=True)
class ReviewedWork:
    answer: AgentResult
    checked: CheckResult
    review: str
    decision: Decision
    retry: int = 0
    attempt: str = ""

    @property
    def kept(self) -> bool:
        return self.decision.keep

    @property
    def description(self) -> str:
        decision, after = self.decision, f" after retry {self.retry}" * bool(self.retry)
        parts = [f"QA {'approved' if decision.keep else 'rejected'}{after}: {decision.verdict}"]
        parts += ["unverified, as no test ran"] * (decision.keep and not self.checked.tests_passed)
        return "; ".join([*parts, *(refusal[:200] for refusal in decision.refusals[:3])])


@dataclass
class Cycle:
    session: Session
    agents: AgentPool
    checks: CycleChecks
    limits: RatchetConfig
    metrics: Metrics
    number: int
    task: Task
    schedule: Schedule
    start: str
    knowledge: list[dict[str, str]]
    context: dict[str, object]
    _notes: dict[str, str] = field(default_factory=dict)  # each earlier phase's reply

    def run(self) -> ReviewedWork:
        self.agents.require(self.schedule)
        for phase in self.schedule.before:
            self._notes[phase.name] = self._read(phase, self.start, self._notes)
        return retry(self._try, self.limits.max_retries + 1, lambda _: self._has_attempts_left())

    def _has_attempts_left(self) -> bool:
        execute = self.schedule.execute
        attempts = len(execute.agents) if execute.merge == "best" else 1
        return self.session.rails.iterations_left >= attempts

    def _try(self, refused: ReviewedWork | None) -> ReviewedWork:
        retries, feedback = (refused.retry + 1, _feedback(refused)) if refused else (0, "")
        if refused:
            said = f"retry {retries}, with the feedback"
            self.session.run.emit("ralph:retry", said, cycle=self.number, retry=retries)
        phase = self.schedule.execute
        background = {"Project": self.context, **self._background(self._notes)}
        sections = self._task(phase), briefs.data_sections(background), feedback
        agent_briefs = {
            a: briefs.editing_brief(phase.name, self._level(a), *sections) for a in phase.agents
        }
        result = replace(
            self._run_one(agent_briefs)
            if len(agent_briefs) == 1
            else self._run_parallel(agent_briefs),
            retry=retries,
        )
        decision = result.decision
        about = {
            "cycle": self.number,
            "task": self.task.id,
            "score": decision.score,
            "retry": retries,
        }
        self.session.run.emit(
            "review:complete",
            f"the review gave {decision.score:g}/10",
            attempt=result.attempt,
            verdict=decision.verdict,
            threshold=self.limits.threshold,
            feedback=truncate(result.review, _PASSED_ON),
            **about,
        )
        self.session.run.emit("ratchet:keep" if decision.keep else "ratchet:revert", **about)
        return result

    def _run_one(self, agent_briefs: dict[str, str]) -> ReviewedWork:
        [(agent, brief)] = agent_briefs.items()

        def assess(made: Attempt) -> ReviewedWork:
            self.agents.save_extracts(self.number, self.schedule.execute, made.reply.text)
            return self._assess(AgentResult(agent, made.reply.text, made.commit))

        return self._attempt(self.agents.new_task(agent, CYCLE_ROLE, brief, self.start), assess)

    def _run_parallel(self, agent_briefs: dict[str, str]) -> ReviewedWork:
        phase = self.schedule.execute
        answers = self.agents.send(self.number, phase, agent_briefs, self.start, edit=True)
        if phase.merge == "concatenate":
            answers = [self.agents.merged(self.start, answers)]
        results = [self._assess(answer) for answer in answers]
        best = max(results, key=lambda result: (result.decision.keep, result.decision.score))
        lost = (f"the work of {best.answer.agent} was preferred",)
        for other in (result for result in results if result is not best):
            decision = replace(other.decision, refusals=other.decision.refusals or lost)
            self._record_attempt(replace(other, decision=decision), agent_briefs)
        return self._record_attempt(best, agent_briefs)

    def _record_attempt(self, result: ReviewedWork, agent_briefs: dict[str, str]) -> ReviewedWork:
        agent = ReplayedAgent(result.answer.agent, result.answer, self.session.runner)
        task = AgentTask(
            agent=agent, brief=agent_briefs[agent.name], start=self.start, role=CYCLE_ROLE
        )
        return self._attempt(task, lambda _: result)

    def _attempt(self, task: AgentTask, assess: Callable[[Attempt], ReviewedWork]) -> ReviewedWork:
        results = []

        def review(made: Attempt) -> list[str]:
            results.append(assess(made))
            return list(results[0].decision.refusals)

        made = attempt(self.session, task, review)
        return replace(results[0], attempt=made.id)

    def _assess(self, answer: AgentResult) -> ReviewedWork:
        """togi judges first, so that the reviewers see what it found. The lowest score counts."""
        checked = self.checks.check(self.start, answer.commit, self._level(answer.agent))
        change = self.session.runner.change(self.start, answer.commit)
        evidence = briefs.data_sections(
            {
                "Files changed": [file.path for file in change.files[:_FILES_NAMED]],
                "The diff": truncate(change.readable_patch(), _DIFF_SHOWN).splitlines(),
                "What togi's checks found": checked.for_reviewer(),
            }
        )
        notes = {self.schedule.execute.name: truncate(answer.text, _PASSED_ON)}
        for phase in self.schedule.after:
            notes[phase.name] = self._read(phase, answer.commit, notes, evidence)
        sections = self._task(self.schedule.review), evidence, briefs.data_sections(_titled(notes))
        reviews = [self._review(a, answer, checked, sections) for a in self.schedule.review.agents]
        return min(reviews, key=lambda result: result.decision.score)

    def _review(
        self, agent: str, answer: AgentResult, checked: CheckResult, sections: tuple[str, ...]
    ) -> ReviewedWork:
        phase, ratchet = self.schedule.review, Ratchet(self.limits.threshold)
        for reminder in ("", briefs.UNREADABLE_SCORE):
            brief = briefs.review_brief(phase.name, self._level(agent), *sections, reminder)
            [reply] = self.agents.send(self.number, phase, {agent: brief}, answer.commit)
            if decision := ratchet.decide(reply.text, checked.objections):
                return ReviewedWork(answer, checked, reply.text, decision)
        raise UnreadableScore(f"{agent} was asked twice, and gave no score that could be read")

    def _read(self, phase: Phase, commit: str, notes: dict[str, str], evidence: str = "") -> str:
        sections = self._task(phase), evidence, briefs.data_sections(self._background(notes))
        agent_briefs = {
            agent: briefs.reading_brief(phase.name, phase.role, self._level(agent), *sections)
            for agent in phase.agents
        }
        answers = self.agents.send(self.number, phase, agent_briefs, commit)
        share = _PASSED_ON // len(answers) if phase.merge == "concatenate" else _PASSED_ON
        return combined([replace(p, text=truncate(p.text, share)) for p in answers], phase.merge)

    def _background(self, notes: dict[str, str]) -> dict[str, object]:
        return {"What earlier cycles came to": self.knowledge, **_titled(notes)}

    def _task(self, phase: Phase) -> str:
        task, usual = self.task, "high" if phase.role in ("plan", "research") else "medium"
        effort = task.reasoning_effort or usual
        return briefs.task_section(task.title, task.description, task.acceptance_criteria, effort)

    def _level(self, agent: str) -> Level:
        return self.metrics.record_of(agent).level


def _titled(notes: dict[str, str]) -> dict[str, object]:
    return {f"What was said in {phase}": text for phase, text in notes.items()}


def _feedback(result: ReviewedWork) -> str:
    title = (
        f"The review of attempt {result.retry + 1}: address every point, by another way if need be"
    )
    review = briefs.data_sections({title: truncate(result.review, _PASSED_ON)})
    return f"{refusals_section(result.decision.refusals)}\n{review}"
