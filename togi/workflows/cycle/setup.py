"""`togi cycle init` and `togi cycle check`."""

import json
from collections.abc import Iterator
from pathlib import Path

from togi.agents.registry import OTHER_NAMES, agents_on_path
from togi.errors import UsageError
from togi.sandbox.backends import why_unavailable
from togi.workflows.checklist import Check
from togi.workflows.cycle.config import CONFIG_NAME, AgentConfig, Config, RatchetConfig
from togi.workflows.cycle.specs import read_spec, spec_files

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


def check(config: Config, *, sandbox: bool) -> Iterator[Check]:
    """Starts no agent, and asks no server."""
    yield from (
        _probe(f"agent {name}", agent, sandbox=sandbox) for name, agent in config.agents.items()
    )
    if sandbox and (reason := why_unavailable()):
        yield Check("sandbox", "problem", reason)
    tasks = []
    sources = spec_files(config.tasks) if isinstance(config.tasks, Path) else config.tasks
    for source in sources:
        try:
            tasks.append(task := read_spec(source) if isinstance(source, Path) else source)
            config.check_agents(task)
            criteria = len(task.acceptance_criteria)
            yield Check(f"task {task.id}", "ok", f"{task.title}; {criteria} criteria")
        except UsageError as error:
            yield Check("task", "problem", str(error))
    if not sources:
        yield Check("tasks", "problem", "there are none")
    yield from (Check("config", "note", warning) for warning in config.warnings(tasks))
    ratchet = config.ratchet
    yield Check("phases", "ok", ", ".join(config.phases))
    limits = f"threshold {ratchet.threshold:g}, retries {ratchet.max_retries}"
    yield Check("ratchet", "ok", f"{limits}, {ratchet.git_strategy}")


def _probe(subject: str, config: AgentConfig, *, sandbox: bool) -> Check:
    try:
        agent = config.load(sandbox=sandbox)
    except UsageError as error:
        return Check(subject, "problem", f"{config.adapter}: {error}")
    detail = f"{config.adapter}: {agent.state()}"
    return Check(subject, "problem" if agent.obstacle() else "ok", detail)
