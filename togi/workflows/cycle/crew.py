"""Sending a phase's agents to work, each in a workspace of its own."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path

from togi.agents.contract import Adapter, AgentError, Reply, Request
from togi.judge.tool_runner import ToolRunner
from togi.threads import concurrently
from togi.workflows.attempt import Errand, consult
from togi.workflows.cycle.config import Config
from togi.workflows.cycle.extraction import extract
from togi.workflows.cycle.lineup import Lineup, Phase
from togi.workflows.cycle.ratchet import read_score
from togi.workflows.patching import patched
from togi.workflows.session import Session


@dataclass(frozen=True)
class Piece:
    """What one agent said, and the commit that holds its edits."""

    agent: str
    text: str
    commit: str


@dataclass(frozen=True)
class Member:
    """An agent under its name in the configuration."""

    name: str
    agent: Adapter

    def ask(self, request: Request) -> Reply:
        try:
            return self.agent.ask(request)
        except AgentError as error:
            raise AgentError(error.trouble, f"{self.name}: {error}", error.reply) from None


@dataclass(frozen=True)
class Handover:
    """Puts a piece that was made in another workspace through the same attempt as any other."""

    name: str
    piece: Piece
    runner: ToolRunner

    def ask(self, request: Request) -> Reply:
        self.runner.workspace.restore_tracked(self.piece.commit)
        return Reply(self.piece.text)


class Crew:
    def __init__(self, session: Session, config: Config, output: Path) -> None:
        self._session, self._config, self._output = session, config, output
        sandbox = session.settings.sandbox == "on"
        self._members = {
            name: Member(name, a.load(sandbox=sandbox)) for name, a in config.agents.items()
        }
        self._benches = [session.runner]

    def require(self, lineup: Lineup) -> None:
        """Before any phase is paid for, see that the last one can start too."""
        for name in dict.fromkeys(agent for phase in lineup.phases for agent in phase.agents):
            if obstacle := self._members[name].agent.obstacle():
                raise AgentError(obstacle.trouble, f"{name}: {obstacle}")

    def errand(self, agent: str, role: str, brief: str, start: str, seat: int = 0) -> Errand:
        return Errand(
            agent=self._members[agent],
            brief=brief,
            start=start,
            role=role,
            timeout=self._config.agents[agent].timeout,
            runner=self._runner(seat),
        )

    def send(
        self, cycle: int, phase: Phase, briefs: dict[str, str], start: str, *, edit: bool = False
    ) -> list[Piece]:
        """All at once. Without `edit`, whatever an agent writes is thrown away."""
        errands = [
            self.errand(agent, phase.role or "phase", brief, start, seat)
            for seat, (agent, brief) in enumerate(briefs.items())
        ]
        return concurrently([functools.partial(self._run, cycle, phase, e, edit) for e in errands])

    def save_extracts(self, cycle: int, phase: Phase, reply: str) -> None:
        for kind, path in extract(reply, self._output, phase.name, cycle):
            self._session.run.emit("extraction:saved", f"saved {path}", kind=kind, path=path)

    def merged(self, start: str, pieces: list[Piece]) -> Piece:
        """All edits in one piece, credited to the first agent that made any."""
        runner, commit, joined = self._session.runner, start, list[Piece]()
        for piece in pieces:
            patch = runner.change(start, piece.commit).patch()
            if patch and (both := patched(runner, commit, patch)):
                commit = both
                joined.append(piece)
            elif patch:
                said = f"the edits of {piece.agent} conflict with earlier ones, and are left out"
                self._session.run.emit("phase:conflict", said, agent=piece.agent)
        return Piece((joined or pieces)[0].agent, combined(joined or pieces, "concatenate"), commit)

    def _run(self, cycle: int, phase: Phase, errand: Errand, edit: bool) -> Piece:
        run, name, started = self._session.run, errand.agent.name, time.monotonic()
        about = {"cycle": cycle, "phase": phase.name, "agent": name}
        run.emit("phase:start", f"{phase.name}: {name} is working", **about)
        reply, commit = consult(self._session, errand, read_only=not edit), errand.start
        if edit and errand.runner:
            commit = errand.runner.workspace.snapshot(errand.start, f"{phase.name} by {name}")
        run.emit("phase:complete", duration_ms=round((time.monotonic() - started) * 1000), **about)
        self.save_extracts(cycle, phase, reply.text)
        return Piece(name, reply.text, commit)

    def _runner(self, seat: int) -> ToolRunner:
        session = self._session
        while len(self._benches) <= seat:
            runner = ToolRunner(
                session.repository, session.settings, session.run, session.range.head
            )
            self._benches.append(session.runner.enter_context(runner))
        self._benches[seat].deadline = session.runner.deadline
        return self._benches[seat]


def combined(pieces: list[Piece], merge: str) -> str:
    """`best` is the reply that gives the highest score, or else the longest."""
    if merge == "best" or len(pieces) == 1:
        return max((p.text for p in pieces), key=lambda text: (read_score(text) or 0, len(text)))
    return "\n\n".join(f"## {piece.agent}\n\n{piece.text}" for piece in pieces)
