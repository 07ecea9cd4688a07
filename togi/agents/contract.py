"""The interface between workflows and agents."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from togi.errors import ToolError
from togi.verdict import Usage

Trouble = Literal["missing", "signed-out", "rate-limited", "timed-out", "failed"]


@dataclass(frozen=True, kw_only=True)
class Request:
    brief: str
    folder: Path  # the workspace, the only place where the agent may write
    scratch: Path  # a private folder outside it, for the program's own files
    timeout: float
    read_only: bool = False
    files: tuple[str, ...] = ()  # where to start, for programs that must be handed files
    readable: tuple[Path, ...] = ()  # beyond the workspace, its own files and Go's
    hidden: tuple[Path, ...] = ()  # the user's checkout, wherever it lies
    variables: tuple[str, ...] = ()  # of the user's environment, beyond the program's own


@dataclass(frozen=True)
class Reply:
    text: str  # the agent's last words, which can reject its work but never accept it
    usage: Usage = field(default_factory=Usage)
    transcript: bytes = b""
    confined_by: str = ""  # what kept the program from the rest of the machine, for the report


class AgentError(ToolError):
    """The agent could not do its job. This is never a failed fix."""

    def __init__(self, trouble: Trouble, message: str, reply: Reply | None = None) -> None:
        super().__init__(message)
        self.trouble = trouble
        self.reply = reply or Reply("")


class Agent(Protocol):
    @property
    def name(self) -> str: ...

    def ask(self, request: Request) -> Reply:
        """Run the agent once, in a process that shares nothing with earlier ones."""


@runtime_checkable
class Adapter(Agent, Protocol):
    """An agent whose readiness can be checked without starting it."""

    def obstacle(self) -> AgentError | None:
        """The error that keeps the agent from starting here, if any."""

    def state(self) -> str:
        """The agent's path and sandbox, or why it cannot start."""
