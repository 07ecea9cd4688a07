"""Running a phase's agents, each in a workspace of its own."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path

from togi.agents.contract import Adapter, AgentError, Reply, Request
from togi.judge.tool_runner import ToolRunner
from togi.threads import concurrently
from togi.workflows.attempt import AgentTask, ask_agent
from togi.workflows.cycle.config import Config
from togi.workflows.cycle.extraction import extract
from togi.workflows.cycle.ratchet import read_score
from togi.workflows.cycle.schedule import Phase, Schedule
from togi.workflows.patching import patched
from togi.workflows.session import Session


@dataclass(frozen=True)
class AgentResult:
    """What one agent said, and the commit that holds its edits."""

    agent: str
    text: str
    commit: str


@dataclass(frozen=True)
class NamedAgent:
    """An agent under its name in the configuration."""

    name: str
    agent: Adapter

    def ask(self, request: Request) -> Reply:
        try:
            return self.agent.ask(request)
        except AgentError as error:
            raise AgentError(error.trouble, f"{self.name}: {error}", error.reply) from None


@dataclass(frozen=True)
class ReplayedAgent:
    """Replays a result from another workspace, so that it is recorded as an attempt."""

    name: str
    answer: AgentResult
    runner: ToolRunner

    def ask(self, request: Request) -> Reply:
        self.runner.workspace.restore_tracked(self.answer.commit)
        return Reply(self.answer.text)


class AgentPool:
    def __init__(self, session: Session, config: Config, output: Path) -> None:
        self._session, self._config, self._output = session, config, output
        sandbox = session.settings.sandbox == "on"
        self._agents = {
            name: NamedAgent(name, a.load(sandbox=sandbox)) for name, a in config.agents.items()
        }
        self._runners = [session.runner]

    def require(self, schedule: Schedule) -> None:
        """Raise before the first phase if the agent of any phase cannot start."""
        for name in dict.fromkeys(agent for phase in schedule.phases for agent in phase.agents):
            if obstacle := self._agents[name].agent.obstacle():
                raise AgentError(obstacle.trouble, f"{name}: {obstacle}")

    def new_task(self, agent: str, role: str, brief: str, start: str, slot: int = 0) -> AgentTask:
        return AgentTask(
            agent=self._agents[agent],
            brief=brief,
            start=start,
            role=role,
            timeout=self._config.agents[agent].timeout,
            runner=self._runner(slot),
        )

    def send(
        self, cycle: int, phase: Phase, briefs: dict[str, str], start: str, *, edit: bool = False
    ) -> list[AgentResult]:
        """Run the agents in parallel. Without `edit`, whatever an agent writes is thrown away."""
        tasks = [
            self.new_task(agent, phase.role or "phase", brief, start, slot)
            for slot, (agent, brief) in enumerate(briefs.items())
        ]
        return concurrently([functools.partial(self._run, cycle, phase, e, edit) for e in tasks])

    def save_extracts(self, cycle: int, phase: Phase, reply: str) -> None:
        for kind, path in extract(reply, self._output, phase.name, cycle):
            self._session.run.emit("extraction:saved", f"saved {path}", kind=kind, path=path)

    def merged(self, start: str, answers: list[AgentResult]) -> AgentResult:
        """All the edits in one result, credited to the first agent that made any."""
        runner, commit, joined = self._session.runner, start, list[AgentResult]()
        for answer in answers:
            patch = runner.change(start, answer.commit).patch()
            if patch and (both := patched(runner, commit, patch)):
                commit = both
                joined.append(answer)
            elif patch:
                said = f"the edits of {answer.agent} conflict with earlier ones, and are left out"
                self._session.run.emit("phase:conflict", said, agent=answer.agent)
        return AgentResult(
            (joined or answers)[0].agent, combined(joined or answers, "concatenate"), commit
        )

    def _run(self, cycle: int, phase: Phase, task: AgentTask, edit: bool) -> AgentResult:
        run, name, started = self._session.run, task.agent.name, time.monotonic()
        about = {"cycle": cycle, "phase": phase.name, "agent": name}
        run.emit("phase:start", f"{phase.name}: {name} is working", **about)
        reply, commit = ask_agent(self._session, task, read_only=not edit), task.start
        if edit and task.runner:
            commit = task.runner.workspace.snapshot(task.start, f"{phase.name} by {name}")
        run.emit("phase:complete", duration_ms=round((time.monotonic() - started) * 1000), **about)
        self.save_extracts(cycle, phase, reply.text)
        return AgentResult(name, reply.text, commit)

    def _runner(self, slot: int) -> ToolRunner:
        session = self._session
        while len(self._runners) <= slot:
            runner = ToolRunner(
                session.repository, session.settings, session.run, session.range.head
            )
            self._runners.append(session.runner.enter_context(runner))
        self._runners[slot].deadline = session.runner.deadline
        return self._runners[slot]


def combined(answers: list[AgentResult], merge: str) -> str:
    """`best` is the reply that gives the highest score, or else the longest."""
    if merge == "best" or len(answers) == 1:
        return max((p.text for p in answers), key=lambda text: (read_score(text) or 0, len(text)))
    return "\n\n".join(f"## {answer.agent}\n\n{answer.text}" for answer in answers)
