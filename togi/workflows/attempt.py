"""One attempt by an agent (brief it, snapshot its files, review them), and the retry loop."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from togi.agents.briefs import reason_for_giving_up
from togi.agents.contract import Agent, AgentError, Reply, Request
from togi.errors import RailHit
from togi.git.change import Change
from togi.judge.tool_runner import ToolRunner
from togi.state.outcomes import record_attempt
from togi.workflows.session import Session

_RATE_LIMIT_PAUSES = (2, 6, 18, 54)
_STORED_BYTES = 1 << 20
_TRIES = 2


@dataclass(frozen=True, kw_only=True)
class AgentTask:
    """An agent and its brief, starting from the commit `start`."""

    agent: Agent
    brief: str
    start: str
    role: str = "fix"
    files: Sequence[str] = ()
    timeout: float = float("inf")
    runner: ToolRunner | None = None  # replaces the session's, for agents that run in parallel


@dataclass
class Attempt:
    id: str
    commit: str  # the snapshot
    change: Change
    reply: Reply
    refusals: list[str] = field(default_factory=list)

    @property
    def kept(self) -> bool:
        return not self.refusals

    @property
    def gave_up(self) -> str | None:
        """The agent's reason, if it said that it cannot do the task."""
        return reason_for_giving_up(self.reply.text)


class _Reviewed(Protocol):
    @property
    def kept(self) -> bool: ...


R = TypeVar("R", bound=_Reviewed)

# Says exactly why a snapshot cannot be kept, or returns nothing.
Review = Callable[[Attempt], list[str]]


def retry(try_after: Callable[[R | None], R], tries: int, may_retry: Callable[[R], bool]) -> R:
    """Try until a result is kept, and return the last result. Each try gets the one before it."""
    result = try_after(None)
    for _ in range(tries - 1):
        if result.kept or not may_retry(result):
            break
        result = try_after(result)
    return result


def attempt_with_retry(
    session: Session,
    task_for: Callable[[list[str]], AgentTask],
    review: Review,
    *,
    crashes_allowed: int = 0,
) -> Attempt:
    """Give a refused agent the reasons and one more try, unless it gave up."""

    def try_after(refused: Attempt | None) -> Attempt:
        nonlocal crashes_allowed
        try:
            return attempt(session, task_for(refused.refusals if refused else []), review)
        except AgentError as error:
            if not crashes_allowed or error.trouble != "failed":
                raise
            session.run.emit("agent:failed", f"{error}; trying once more")
            crashes_allowed -= 1
        return try_after(refused)

    return retry(try_after, _TRIES, lambda refused: not refused.gave_up)


def attempt(session: Session, task: AgentTask, review: Review) -> Attempt:
    """Run the agent once and review its files. Only the snapshot outlives the attempt."""
    session.rails.count_iteration()
    runner, run, name = task.runner or session.runner, session.run, task.agent.name
    about = {"attempt": os.urandom(4).hex(), "agent": name, "role": task.role}
    number = session.rails.iterations
    run.emit("attempt:start", f"attempt {number}: {name} is working", number=number, **about)
    reply = ask_agent(session, task, read_only=False)
    commit = runner.workspace.snapshot(task.start, f"{task.role} by {name}")
    made = Attempt(about["attempt"], commit, runner.change(task.start, commit), reply)
    diff = made.change.readable_patch().encode()[:_STORED_BYTES]
    about["diff"] = run.save(f"attempts/{made.id}.diff", diff)
    made.refusals = review(made)
    outcome = "kept" if made.kept else f"refused: {'; '.join(made.refusals[:3])}"
    said = f"attempt {number}: {outcome}"
    run.emit("attempt:finish", said, number=number, kept=made.kept, reasons=made.refusals, **about)
    record_attempt(session.state, name, task.role, kept=made.kept)
    return made


def ask_agent(session: Session, task: AgentTask, *, read_only: bool = True) -> Reply:
    """Run the agent on a fresh checkout, waiting out rate limits within the rails."""
    runner = task.runner or session.runner
    for pause in _RATE_LIMIT_PAUSES:
        try:
            return _ask(session, task, runner, read_only=read_only)
        except AgentError as error:
            if error.trouble != "rate-limited" or time.monotonic() + pause >= runner.deadline:
                raise
            session.run.emit("agent:wait", f"{task.agent.name} is rate-limited; waiting {pause}s")
            time.sleep(pause)
    return _ask(session, task, runner, read_only=read_only)


def _ask(session: Session, task: AgentTask, runner: ToolRunner, *, read_only: bool) -> Reply:
    session.rails.check_spending()
    runner.confine()
    runner.invalidate()
    workspace, allowed = runner.workspace, session.settings.sandbox_allow
    request = Request(
        brief=task.brief,
        folder=runner.checkout(task.start),
        scratch=Path(tempfile.mkdtemp(dir=workspace.scratch)),
        timeout=runner.time_for(min(task.timeout, session.settings.max_wall_clock)),
        read_only=read_only,
        files=tuple(task.files),
        readable=(*workspace.git_folders, *allowed.agent_read),
        hidden=tuple(workspace.user_folders),
        variables=allowed.agent_env,
    )
    call = f"calls/{time.time_ns()}-{task.role.replace('/', '-')[:40]}"
    session.run.save(f"{call}.brief.md", task.brief.encode(errors="replace"))
    reply = Reply("")
    try:
        workspace.note_untrusted_writer()
        reply = task.agent.ask(request)
    except AgentError as error:
        reply = error.reply
        if error.trouble == "timed-out" and time.monotonic() >= runner.deadline:
            raise RailHit("the run's time limit ran out while the agent was working") from None
        raise
    finally:
        runner.invalidate()
        session.rails.spend(reply.usage)
        if reply.confined_by:
            session.runner.sandbox_summary.agents[task.agent.name] = reply.confined_by
        session.run.save(f"{call}.log", reply.transcript[-_STORED_BYTES:])
        session.run.emit("agent:usage", agent=task.agent.name, usage=reply.usage)
    return reply
