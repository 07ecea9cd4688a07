"""`togi cycle init` and `togi cycle check`."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from togi.agents.custom import CustomAgent
from togi.agents.ollama import OllamaAgent
from togi.agents.program import ProgramAgent
from togi.agents.registry import OTHER_NAMES, agents_on_path
from togi.errors import UsageError
from togi.workflows.cycle.config import CONFIG_NAME, AgentConfig, Config, RatchetConfig
from togi.workflows.cycle.specs import Task, read_spec, spec_files

Check = tuple[str, str, str]  # ok, note or problem; the subject; the detail

_FIRST_SPEC = """\
---
name: Write tests
difficulty: 0.4
---
Find one function that no test covers, and write tests for it.

## Acceptance criteria

- The tests cover the usual case and an edge case
- The tests would fail if the function were wrong
- No code outside the tests changes
"""


def init() -> Iterator[tuple[Path, bool]]:
    """Each starter file, and whether it was written: one that exists is left as it is."""
    toryo_names = {ours: theirs for theirs, ours in OTHER_NAMES.items()}
    found = [toryo_names.get(name, name) for name in agents_on_path()] or ["claude-code"]
    first, second = (found * 2)[:2]
    config = {
        "name": Path.cwd().name,
        "agents": {
            "planner": {"adapter": first, "strengths": ["planning", "research", "analysis"]},
            "coder": {"adapter": second, "strengths": ["code", "implementation", "testing"]},
            "reviewer": {"adapter": first, "strengths": ["review", "scoring", "quality"]},
        },
        "tasks": "./specs/",
        "ratchet": RatchetConfig().model_dump(by_alias=True),
        "context": {"maxContextChars": 4000},
    }
    files = {
        CONFIG_NAME: json.dumps(config, indent=2) + "\n",
        "specs/01-write-tests.md": _FIRST_SPEC,
    }
    for name, text in files.items():
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        try:
            with open(path, "x") as file:
                file.write(text)
        except FileExistsError:
            yield path, False
        else:
            yield path, True


def check(config: Config, sandbox: bool) -> Iterator[Check]:
    """Starts no agent, and asks no server."""
    for name, agent in config.agents.items():
        state, detail = _probe(agent, sandbox)
        yield state, f"agent {name}", f"{agent.adapter}: {detail}"
    tasks = []
    files = spec_files(config.tasks) if isinstance(config.tasks, Path) else None
    for source in config.tasks if isinstance(config.tasks, tuple) else files or ():
        try:
            tasks.append(task := source if isinstance(source, Task) else read_spec(source))
            config.check_agents(task)
            yield "ok", f"task {task.id}", f"{task.title}; {len(task.acceptance_criteria)} criteria"
        except UsageError as error:
            yield "problem", "task", str(error)
    if not (files or tasks):
        yield "problem", "tasks", "there are none"
    yield from (("note", "config", warning) for warning in config.warnings(tasks))
    ratchet = config.ratchet
    yield "ok", "phases", ", ".join(config.phases)
    limits = f"threshold {ratchet.threshold:g}, retries {ratchet.max_retries}"
    yield "ok", "ratchet", f"{limits}, {ratchet.git_strategy}"


def _probe(config: AgentConfig, sandbox: bool) -> tuple[str, str]:
    try:
        agent = config.load(sandbox)
    except UsageError as error:
        return "problem", str(error)
    if isinstance(agent, CustomAgent):
        found = shutil.which(agent.command[0])
        return ("ok", found) if found else ("problem", f"cannot find `{agent.command[0]}`")
    broken = isinstance(agent, ProgramAgent) and agent.obstacle()
    described = agent.state() if isinstance(agent, ProgramAgent | OllamaAgent) else ""
    return "problem" if broken else "ok", described
