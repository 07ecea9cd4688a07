"""The user's own program as an agent."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass

from togi import process
from togi.agents.contract import AgentError, Reply, Request
from togi.agents.trouble import check_ran

PROMPT = "{{PROMPT}}"


@dataclass(frozen=True)
class CustomAgent:
    command: Sequence[str]
    name: str = "custom"

    def obstacle(self) -> AgentError | None:
        # A relative path starts at the workspace, which does not exist yet.
        program = self.command[0]
        if program.find("/") > 0 or shutil.which(program):
            return None
        return AgentError("missing", f"cannot find `{program}`")

    def state(self) -> str:
        return str(self.obstacle() or shutil.which(self.command[0]) or self.command[0])

    def ask(self, request: Request) -> Reply:
        brief = request.brief.encode(errors="replace")
        argument = brief.decode().replace("\0", " ")  # quoted test output can hold any byte
        result = process.run(
            [argument if word == PROMPT else word for word in self.command],
            cwd=request.folder,
            timeout=request.timeout,
            stdin=b"" if PROMPT in self.command else brief,
        )
        transcript = result.stdout + result.stderr
        reply = Reply(result.text.strip(), transcript=transcript, confined_by="nothing")
        check_ran(self.command[0], result, reply)
        if not result.ok:
            raise AgentError("failed", str(result.failure()), reply)
        return reply
