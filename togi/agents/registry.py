"""From an agent's name to the agent."""

import shutil
from collections.abc import Sequence

from togi.agents.contract import Adapter
from togi.agents.custom import CustomAgent
from togi.agents.definitions import definition_files, read_definition
from togi.agents.ollama import OllamaAgent, server_address
from togi.agents.program import ProgramAgent
from togi.errors import UsageError

OTHER_NAMES = {"claude-code": "claude", "gemini-cli": "gemini"}


def load_agent(
    name: str,
    *,
    model: str | None = None,
    command: Sequence[str] | None = None,
    sandbox: bool = True,
) -> Adapter:
    name = OTHER_NAMES.get(name, name)
    if name == "custom":
        if not command:
            raise UsageError("the custom agent needs a command, such as --agent-command CMD")
        return CustomAgent(command)
    files = definition_files()
    if name in files:
        return ProgramAgent(name, read_definition(files[name]), model, sandboxed=sandbox)
    if name == "ollama":
        return OllamaAgent(server_address(), model)
    known = ", ".join(sorted({*files, "custom", "ollama"}))
    raise UsageError(f"unknown agent {name!r}; the agents are {known}")


def agents_on_path() -> list[str]:
    programs = {name: read_definition(path).program for name, path in definition_files().items()}
    found = {"ollama": "ollama", **programs}.items()
    return sorted(name for name, program in found if shutil.which(program))


def agent_states(*, sandbox: bool = True) -> list[tuple[str, str]]:
    """Each agent's name and readiness, found without starting it or asking a server."""
    return [
        (name, _state(name, sandbox=sandbox)) for name in sorted({*definition_files(), "ollama"})
    ]


def _state(name: str, *, sandbox: bool) -> str:
    try:
        return load_agent(name, sandbox=sandbox).state()
    except UsageError as error:
        return f"misconfigured: {error}"
