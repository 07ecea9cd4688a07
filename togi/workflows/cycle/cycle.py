"""One cycle: prepare, execute, review, and try again with the feedback while tries remain."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from togi.agents import briefs_cycle as briefs
from togi.agents.briefs import refusals_section
from togi.agents.briefs_cycle import Level
from togi.errors import ToolError
from togi.state.outcomes import CYCLE_ROLE
from togi.workflows.attempt import Attempt, Errand, attempt, retry
from togi.workflows.cycle.config import RatchetConfig
from togi.workflows.cycle.crew import Crew, Handover, Piece, combined
from togi.workflows.cycle.examiner import Checked, Examiner
from togi.workflows.cycle.lineup import Lineup, Phase
from togi.workflows.cycle.prose import truncate
from togi.workflows.cycle.ratchet import Decision, Ratchet
from togi.workflows.cycle.results import Metrics
from togi.workflows.cycle.specs import Task
from togi.workflows.session import Session

_PASSED_ON = 6000
_DIFF_SHOWN = 40_000
_FILES_NAMED = 200


class UnreadableScore(ToolError):
    pass


@dataclass(frozen=True)
class Assessed:
    piece: Piece
    checked: Checked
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
    crew: Crew
    examiner: Examiner
    limits: RatchetConfig
    metrics: Metrics
    number: int
    task: Task
    lineup: Lineup
    start: str
    knowledge: list[dict[str, str]]
    context: dict[str, object]
    _notes: dict[str, str] = field(default_factory=dict)  # each earlier phase's reply

    def run(self) -> Assessed:
        self.crew.require(self.lineup)
        for phase in self.lineup.before:
            self._notes[phase.name] = self._read(phase, self.start, self._notes)
        return retry(self._try, self.limits.max_retries + 1, lambda _: self._has_attempts_left())

    def _has_attempts_left(self) -> bool:
        execute = self.lineup.execute
        attempts = len(execute.agents) if execute.merge == "best" else 1
        return self.session.rails.iterations_left >= attempts

    def _try(self, refused: Assessed | None) -> Assessed:
        retries, feedback = (refused.retry + 1, _feedback(refused)) if refused else (0, "")
        if refused:
            said = f"retry {retries}, with the feedback"
            self.session.run.emit("ralph:retry", said, cycle=self.number, retry=retries)
        phase = self.lineup.execute
        given = {"Project": self.context, **self._background(self._notes)}
        sections = self._task(phase), briefs.data_sections(given), feedback
        told = {
            a: briefs.editing_brief(phase.name, self._level(a), *sections) for a in phase.agents
        }
        result = replace(
            self._alone(told) if len(told) == 1 else self._side_by_side(told), retry=retries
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

    def _alone(self, told: dict[str, str]) -> Assessed:
        [(agent, brief)] = told.items()

        def assess(made: Attempt) -> Assessed:
            self.crew.save_extracts(self.number, self.lineup.execute, made.reply.text)
            return self._assess(Piece(agent, made.reply.text, made.commit))

        return self._attempt(self.crew.errand(agent, CYCLE_ROLE, brief, self.start), assess)

    def _side_by_side(self, told: dict[str, str]) -> Assessed:
        phase = self.lineup.execute
        pieces = self.crew.send(self.number, phase, told, self.start, edit=True)
        if phase.merge == "concatenate":
            pieces = [self.crew.merged(self.start, pieces)]
        results = [self._assess(piece) for piece in pieces]
        best = max(results, key=lambda result: (result.decision.keep, result.decision.score))
        lost = (f"the work of {best.piece.agent} was preferred",)
        for other in (result for result in results if result is not best):
            decision = replace(other.decision, refusals=other.decision.refusals or lost)
            self._hand_in(replace(other, decision=decision), told)
        return self._hand_in(best, told)

    def _hand_in(self, result: Assessed, told: dict[str, str]) -> Assessed:
        agent = Handover(result.piece.agent, result.piece, self.session.runner)
        errand = Errand(agent=agent, brief=told[agent.name], start=self.start, role=CYCLE_ROLE)
        return self._attempt(errand, lambda _: result)

    def _attempt(self, errand: Errand, assess: Callable[[Attempt], Assessed]) -> Assessed:
        results = []

        def review(made: Attempt) -> list[str]:
            results.append(assess(made))
            return list(results[0].decision.refusals)

        made = attempt(self.session, errand, review)
        return replace(results[0], attempt=made.id)

    def _assess(self, piece: Piece) -> Assessed:
        """togi judges first, so that the reviewers see what it found. The lowest score counts."""
        checked = self.examiner.examine(self.start, piece.commit, self._level(piece.agent))
        change = self.session.runner.change(self.start, piece.commit)
        evidence = briefs.data_sections(
            {
                "Files changed": [file.path for file in change.files[:_FILES_NAMED]],
                "The diff": truncate(change.readable_patch(), _DIFF_SHOWN).splitlines(),
                "What togi's checks found": checked.for_reviewer(),
            }
        )
        notes = {self.lineup.execute.name: truncate(piece.text, _PASSED_ON)}
        for phase in self.lineup.after:
            notes[phase.name] = self._read(phase, piece.commit, notes, evidence)
        sections = self._task(self.lineup.review), evidence, briefs.data_sections(_titled(notes))
        reviews = [self._review(a, piece, checked, sections) for a in self.lineup.review.agents]
        return min(reviews, key=lambda result: result.decision.score)

    def _review(
        self, agent: str, piece: Piece, checked: Checked, sections: tuple[str, ...]
    ) -> Assessed:
        phase, ratchet = self.lineup.review, Ratchet(self.limits.threshold)
        for reminder in ("", briefs.UNREADABLE_SCORE):
            brief = briefs.review_brief(phase.name, self._level(agent), *sections, reminder)
            [reply] = self.crew.send(self.number, phase, {agent: brief}, piece.commit)
            if decision := ratchet.decide(reply.text, checked.objections):
                return Assessed(piece, checked, reply.text, decision)
        raise UnreadableScore(f"{agent} was asked twice, and gave no score that could be read")

    def _read(self, phase: Phase, commit: str, notes: dict[str, str], evidence: str = "") -> str:
        sections = self._task(phase), evidence, briefs.data_sections(self._background(notes))
        told = {
            agent: briefs.reading_brief(phase.name, phase.role, self._level(agent), *sections)
            for agent in phase.agents
        }
        pieces = self.crew.send(self.number, phase, told, commit)
        share = _PASSED_ON // len(pieces) if phase.merge == "concatenate" else _PASSED_ON
        return combined([replace(p, text=truncate(p.text, share)) for p in pieces], phase.merge)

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


def _feedback(result: Assessed) -> str:
    title = f"The review of attempt {result.retry + 1}: mend every point, by another way if need be"
    review = briefs.data_sections({title: truncate(result.review, _PASSED_ON)})
    return f"{refusals_section(result.decision.refusals)}\n{review}"
