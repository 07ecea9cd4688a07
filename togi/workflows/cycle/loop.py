"""`togi cycle run`: one cycle after another, each ending in a row."""

import contextlib
import itertools
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from togi.errors import RailHit, ToolError, UsageError
from togi.events import timestamp
from togi.state.files import locked
from togi.state.schema import plain
from togi.workflows.cycle.agent_pool import AgentPool
from togi.workflows.cycle.checks import CycleChecks
from togi.workflows.cycle.config import Config
from togi.workflows.cycle.context import project_context, top_folder
from togi.workflows.cycle.cycle import Cycle, ReviewedWork, UnreadableScore
from togi.workflows.cycle.kept_work import KeptWork
from togi.workflows.cycle.knowledge import Entry, Knowledge
from togi.workflows.cycle.pending_keep import finish_pending_keep
from togi.workflows.cycle.records import Records
from togi.workflows.cycle.reply_text import truncate
from togi.workflows.cycle.results import SYSTEM, Row, Status, one_line
from togi.workflows.cycle.schedule import schedule_phases
from togi.workflows.cycle.specs import Task
from togi.workflows.session import Session

_PAUSES_AFTER_CRASH = (1, 4)  # one more crash in a row ends the run
_KNOWLEDGE_GIVEN, _KNOWLEDGE_STORED = 2000, 1000
_ERROR_LOGGED = 200


@dataclass(frozen=True)
class CyclePlan:
    """What a run is asked to do. Without a `count`, it runs until it is stopped."""

    config: Config
    config_path: Path
    tasks: list[Task]
    count: int | None = None

    def task_for(self, cycle: int) -> Task:
        return self.tasks[(cycle - 1) % len(self.tasks)]

    def protected_paths(self, root: Path) -> list[str]:
        """The configuration and the folder of specs, as paths in the repository."""
        given = (p.resolve() for p in (self.config_path, self.config.tasks) if isinstance(p, Path))
        return ["/".join(p.relative_to(root).parts) for p in given if p.is_relative_to(root)]


def run_cycles(session: Session, plan: CyclePlan) -> None:
    records = Records(session.state, plan.config)
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(locked(records.results.folder / ".lock", wait=False))
        except BlockingIOError:
            raise UsageError(f"another run is writing to {records.results.folder}") from None
        finish_pending_keep(session.repository, records.results)
        session.runner.confine()
        loop = Loop(session, plan, records)
        held.callback(loop.summarise)
        loop.run()
    session.report.verdict = "completed"


@dataclass
class Loop:
    session: Session
    plan: CyclePlan
    records: Records
    _tally: Counter[str] = field(default_factory=Counter)
    _crashes: list[Exception] = field(default_factory=list)  # since the last cycle that was scored

    def __post_init__(self) -> None:
        session, config, results = self.session, self.plan.config, self.records.results
        self._knowledge = Knowledge(results.folder)
        self._metrics = self.records.metrics(results.rows())
        self._protected = self.plan.protected_paths(session.repository.root)
        self._top = top_folder(config.context, session.repository.root) if config.context else ""
        self._agents = AgentPool(session, config, results.folder)
        self._checks = CycleChecks(session, self._protected)
        self._kept_work = KeptWork(
            session,
            config.ratchet.git_strategy,
            self.plan.tasks,
            results,
            lambda commit: self._checks.check(session.range.head, commit).objections,
        )

    def run(self) -> None:
        numbers = itertools.count(self._metrics.cycles + 1)
        for done, number in enumerate(itertools.islice(numbers, self.plan.count)):
            self.session.rails.check_spending()
            if done:
                self._pause()
            self._cycle(number, self.plan.task_for(number))
            if len(self._crashes) > len(_PAUSES_AFTER_CRASH):
                raise ToolError(
                    f"{len(self._crashes)} cycles in a row crashed: {self._crashes[-1]}"
                )
        if len(self._crashes) == self._tally.total() and _is_broken(self._crashes[-1]):
            raise ToolError(f"no cycle could run: {self._crashes[-1]}")

    def summarise(self) -> None:
        report, rails = self.session.report, self.session.rails
        report.details = {
            "cycles": dict(self._tally),
            "branches": self._kept_work.branches,
            "output": str(self.records.results.folder),
            "usage": plain(rails.usage),
        }
        report.notes += [
            f"{name} does not fit with the other tasks' work, so `togi land` leaves it out"
            for name in self._kept_work.left_out()
        ]

    def _pause(self) -> None:
        seconds = self.plan.config.delay_between_cycles
        if self._crashes:
            seconds = max(seconds, _PAUSES_AFTER_CRASH[len(self._crashes) - 1])
            self.session.run.emit("cycle:wait", f"waiting {seconds:g}s after the crash")
        time.sleep(seconds)

    def _cycle(self, number: int, task: Task) -> None:
        session = self.session
        session.start_clock()
        session.run.emit("cycle:start", f"cycle {number}: {task.title}", cycle=number, task=task.id)
        cycle = self._prepare(number, task)
        try:
            result = cycle.run()
        except KeyboardInterrupt:
            self._log_unscored(number, task, "skip", "interrupted")
            raise
        except (ToolError, RailHit) as error:
            if isinstance(error, RailHit) and self._is_spent():
                self._log_unscored(number, task, "skip", str(error))
                raise
            self._crashes.append(error)
            self._log_unscored(number, task, "crash", str(error))
        else:
            self._crashes.clear()
            self._log_scored(cycle, result)

    def _prepare(self, number: int, task: Task) -> Cycle:
        session, config, start = self.session, self.plan.config, self._kept_work.start_of(task)
        schedule = schedule_phases(config, task, self._metrics)
        note = f"{task.id}: {schedule.review.agents[0]} reviews its own work, in a fresh process"
        if schedule.self_reviewed and note not in session.report.notes:
            session.report.notes.append(note)
        entries = self._knowledge.relevant(task.id, task.description, _KNOWLEDGE_GIVEN)
        tree = session.runner.project(start).tree
        return Cycle(
            session=session,
            agents=self._agents,
            checks=self._checks,
            limits=config.ratchet,
            metrics=self._metrics,
            number=number,
            task=task,
            schedule=schedule,
            start=start,
            knowledge=[
                {"cycle": e.key, "tags": ", ".join(e.tags), "said": e.value} for e in entries
            ],
            context=project_context(config.context, tree, self._top, self._protected)
            if config.context
            else {},
        )

    def _is_spent(self) -> bool:
        try:
            self.session.rails.check_spending()
        except RailHit:
            return True
        return False

    def _log_scored(self, cycle: Cycle, result: ReviewedWork) -> None:
        task, answer, decision = cycle.task, result.answer, result.decision
        status: Status = "keep" if decision.keep else "discard"
        described = one_line(result.description)
        row = Row(
            timestamp(), cycle.number, task.id, answer.agent, decision.score, status, described
        )
        if decision.keep:
            self._kept_work.keep(task, answer.commit, row)
        else:
            self.records.results.append(row)
        lesson = answer.text if decision.keep else f"{described}\n{result.review}"
        self._knowledge.add(
            Entry(
                key=f"cycle-{row.cycle}-{task.id}",
                value=truncate(lesson, _KNOWLEDGE_STORED),
                source=answer.agent,
                timestamp=row.timestamp,
                tags=(task.id, cycle.schedule.execute.name, status),
            )
        )
        self._announce(row)

    def _log_unscored(self, number: int, task: Task, status: Status, why: str) -> None:
        described = one_line(f"Not scored: {why[:_ERROR_LOGGED]}")
        row = Row(timestamp(), number, task.id, SYSTEM, 0, status, described)
        self.records.results.append(row)
        self._announce(row)

    def _announce(self, row: Row) -> None:
        self._tally[row.status] += 1
        self._metrics = metrics = self.records.metrics(self.records.results.rows())
        self.records.results.publish(metrics)
        self.session.run.emit(
            "cycle:complete",
            f"cycle {row.cycle}: {row.status}: {row.description}",
            **row._asdict(),
            cycles=metrics.cycles,
            success_rate=metrics.success_rate,
        )


def _is_broken(error: Exception) -> bool:
    """Whether an agent or a tool failed, and did not merely answer badly or run out of time."""
    return isinstance(error, ToolError) and not isinstance(error, UnreadableScore)
