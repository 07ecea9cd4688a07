"""The phases of one cycle, each with its role and its agents."""

from dataclasses import dataclass

from togi.workflows.cycle.config import Config
from togi.workflows.cycle.delegation import EXECUTE, REVIEW, Delegation, role_of
from togi.workflows.cycle.results import Metrics
from togi.workflows.cycle.specs import Assignment, Task


@dataclass(frozen=True)
class Phase:
    name: str
    role: str
    agents: tuple[str, ...]
    merge: str

    def __str__(self) -> str:
        return f"{self.name}: {' + '.join(self.agents)}"


@dataclass(frozen=True)
class Schedule:
    """One phase edits. Those after it read what it made, and the last one scores that."""

    before: list[Phase]
    execute: Phase
    after: list[Phase]
    review: Phase

    @property
    def phases(self) -> list[Phase]:
        return [*self.before, self.execute, *self.after, self.review]

    @property
    def self_reviewed(self) -> bool:
        return bool(set(self.execute.agents) & set(self.review.agents))

    def __str__(self) -> str:
        return ", ".join(map(str, self.phases))


def schedule_phases(config: Config, task: Task, metrics: Metrics) -> Schedule:
    strengths = {name: agent.strengths for name, agent in config.agents.items()}
    delegation = Delegation(strengths, metrics)

    def assign(name: str, role: str, avoid: tuple[str, ...] = ()) -> Phase:
        given = task.phases.get(name, Assignment())
        about = f"{name} {task.title} {task.description}"
        agents = given.named or (delegation.choose(role, about, task.difficulty, avoid),)
        return Phase(name, role, agents, given.parallel.merge if given.parallel else "best")

    *work, last = config.phases
    editing = [name for name in work if role_of(name) == EXECUTE] or work
    at = work.index(EXECUTE if EXECUTE in work else editing[-1])
    execute = assign(work[at], EXECUTE, avoid=task.phases.get(last, Assignment()).named)
    return Schedule(
        [assign(name, role_of(name)) for name in work[:at]],
        execute,
        [assign(name, role_of(name)) for name in work[at + 1 :]],
        assign(last, REVIEW, avoid=execute.agents),
    )
