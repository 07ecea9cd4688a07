"""toryo.config.json. Relative paths start at the current folder, as they do in Toryo."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from togi.agents.contract import Adapter
from togi.agents.registry import load_agent
from togi.errors import UsageError
from togi.state.schema import Command, read_json, validate
from togi.state.settings import NotificationSettings, read_layer
from togi.workflows.cycle.specs import Model, Task, read_spec, spec_files
from togi.workflows.cycle.trust import Bar, TrustPolicy

CONFIG_NAME = "toryo.config.json"
_EVENTS = ("breakthrough", "failure", "crash", "cycle_complete", "status")
_USUAL = TrustPolicy()


class AgentConfig(Model):
    adapter: str
    model: str | None = None
    strengths: tuple[str, ...] = ()
    timeout: float = Field(default=900, gt=0)
    command: str | None = None
    args: tuple[str, ...] = ()
    # Toryo accepts these, and they change nothing.
    name: str = ""
    weaknesses: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_command(self) -> Self:
        if self.adapter == "custom" and not self.command:
            raise ValueError("the custom adapter needs a `command`")
        return self

    def load(self, *, sandbox: bool) -> Adapter:
        # The user's own copy, and not the one in a workspace, which another agent may have edited.
        program = self.command and (
            str(Path(self.command).expanduser().absolute()) if "/" in self.command else self.command
        )
        command = [program, *self.args] if program else None
        return load_agent(self.adapter, model=self.model, command=command, sandbox=sandbox)


class RatchetConfig(Model):
    threshold: float = Field(default=6.0, ge=0, le=10)
    max_retries: int = Field(default=1, ge=0)
    git_strategy: Literal["commit-revert", "branch-per-task", "none"] = "commit-revert"


class LevelConfig(Model):
    trust_range: tuple[float, float] | None = None
    min_tasks: int | None = None

    def bar(self, usual: Bar) -> Bar:
        trust = self.trust_range[0] if self.trust_range else usual.trust
        return Bar(trust, usual.tasks if self.min_tasks is None else self.min_tasks)


class Levels(Model):
    supervised: LevelConfig = LevelConfig()
    guided: LevelConfig = LevelConfig()
    autonomous: LevelConfig = LevelConfig()


class DelegationConfig(Model):
    initial_trust: float = Field(default=_USUAL.initial, ge=0, le=1)
    score_window: int = Field(default=_USUAL.window, gt=0)
    levels: Levels = Levels()

    @property
    def policy(self) -> TrustPolicy:
        bars = self.levels.guided.bar(_USUAL.guided), self.levels.autonomous.bar(_USUAL.autonomous)
        return TrustPolicy(self.initial_trust, self.score_window, *bars)


class ContextConfig(Model):
    project_dir: Path = Path()
    include: tuple[str, ...] = tuple(
        f"**/*.{extension}" for extension in ("go", "ts", "js", "tsx", "jsx", "json", "py", "md")
    )
    exclude: tuple[str, ...] = (
        "node_modules", "dist", ".git", ".next", "coverage", "build", "__pycache__", ".cache",
        ".turbo", "vendor",
    )  # fmt: skip
    max_context_chars: int = Field(default=8000, ge=0)


Tasks = Annotated[
    Annotated[Path, Tag("folder")] | Annotated[tuple[Task, ...], Tag("list")],
    Discriminator(lambda given: "list" if isinstance(given, list | tuple) else "folder"),
]


class Config(Model):
    name: str = ""
    agents: dict[str, AgentConfig] = Field(min_length=1)
    tasks: Tasks
    phases: tuple[str, ...] = Field(default=("plan", "research", "execute", "review"), min_length=2)
    ratchet: RatchetConfig = RatchetConfig()
    delegation: DelegationConfig = DelegationConfig()
    output_dir: Path | None = None
    notifications: NotificationSettings | None = None
    context: ContextConfig | None = None
    delay_between_cycles: float = Field(default=0, ge=0)
    test_command: Command | None = None
    rotation: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _phases_differ(self) -> Self:
        if len(set(self.phases)) < len(self.phases):
            raise ValueError("phases: each name may appear once")
        return self

    def read_tasks(self, matching: str = "") -> list[Task]:
        """The tasks whose id contains `matching`."""
        if isinstance(self.tasks, Path):
            tasks = [read_spec(path) for path in spec_files(self.tasks) if matching in path.stem]
            where = f"{self.tasks} holds no spec (*.md)"
        else:
            tasks, where = [task for task in self.tasks if matching in task.id], "there is no task"
        if not tasks:
            raise UsageError(f"{where} whose id contains {matching!r}" if matching else where)
        for task in tasks:
            self.check_agents(task)
        return tasks

    def check_agents(self, task: Task) -> None:
        for phase, assignment in task.phases.items():
            if unknown := set(assignment.named) - self.agents.keys():
                raise UsageError(
                    f"the task {task.id} gives {phase} to {min(unknown)!r}; "
                    f"the agents are {', '.join(self.agents)}"
                )

    def warnings(self, tasks: list[Task]) -> list[str]:
        said = [f"the unknown key {key} is ignored" for key in _unknown_keys(self)]
        events = self.notifications.events if self.notifications else ()
        said += [
            f"there is no event {name!r} to notify of" for name in events if name not in _EVENTS
        ]
        for task in tasks:
            keys = _unknown_keys(task) if isinstance(self.tasks, Path) else ()
            said += [f"{task.id}: the unknown key {key} is ignored" for key in keys]
            idle = (phase for phase in task.phases if phase not in self.phases)
            said += [f"{task.id}: there is no phase {phase!r} to assign" for phase in idle]
        return said


def read_config(path: Path | None) -> Config:
    if path is None and not Path(CONFIG_NAME).exists():
        raise UsageError(f"there is no {CONFIG_NAME} here; `togi cycle init` writes one")
    source, data = read_layer(path or Path(CONFIG_NAME))
    return validate(Config, read_json(data, source), source)


def read_config_if_any(path: Path | None) -> Config | None:
    return read_config(path) if path or Path(CONFIG_NAME).exists() else None


def _unknown_keys(value: object, prefix: str = "") -> Iterator[str]:
    if isinstance(value, Model):
        yield from (prefix + key for key in value.model_extra or () if key != "$schema")
        value = {info.alias: getattr(value, n) for n, info in type(value).model_fields.items()}
    if isinstance(value, dict | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _unknown_keys(inner, f"{prefix}{key}.")
