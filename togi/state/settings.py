"""Settings, and the layers that they come from."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from togi.errors import UsageError
from togi.finding import Severity
from togi.record import Record
from togi.state import cache
from togi.state.folders import config_folder
from togi.state.schema import Closed, Command, Duration, read_toml, validate

Scope = Literal["entity", "worse", "new"]

# These run programs, spend money or send data, so a repository cannot set them for its users.
_USER_ONLY = (
    "agent", "agent_command", "model", "notifications", "prepare_command", "sandbox",
    "sandbox_allow", "test_command",
)  # fmt: skip


class GateSettings(Closed, Record):
    """A [gates.NAME] table."""

    enabled: bool | None = None
    timeout: Duration | None = None
    blocking: tuple[Severity, ...] | None = None
    settings: dict[str, Any] = {}


class SealSettings(Closed, Record):
    """The [seal] table."""

    min_score: float = 1.0
    budget: Duration = Duration(600)

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise ValueError("min_score is a share from 0 to 1")


class NotificationSettings(Closed, Record, unlisted=("target",)):
    """The [notifications] table."""

    provider: Literal["none", "ntfy", "slack", "discord", "webhook"] = "none"
    target: str = ""
    events: tuple[str, ...] = ()


class SandboxAllowance(Closed, Record):
    """The [sandbox_allow] table: what the user lets into the sandbox."""

    env: tuple[str, ...] = ()
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    ports: tuple[int, ...] = ()
    network: bool = False
    agent_env: tuple[str, ...] = ()
    agent_read: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if not all(0 < port < 1 << 16 for port in self.ports):
            raise ValueError("a port is a number from 1 to 65535")
        for key in ("read", "write", "agent_read"):
            paths = tuple(Path(os.path.expanduser(path)) for path in getattr(self, key))
            if relative := [path for path in paths if not path.is_absolute()]:
                raise ValueError(f"{key}: {relative[0]} must start with / or ~/")
            vars(self)[key] = paths


class Settings(Closed, Record):
    """Everything that docs/settings.md lists."""

    base: str | None = None
    bases: dict[str, str] = {}
    trunks: tuple[str, ...] = ("release*",)
    scope: Scope = "entity"
    gates: dict[str, GateSettings] = {}
    build_tags: tuple[str, ...] = ()
    test_command: Command | None = None
    test_timeout: Duration = Duration(600)
    prepare_command: Command | None = None
    install_tools: bool = True
    shortcuts: bool = True
    agent: str | None = None
    agent_command: Command | None = None
    model: str | None = None
    sandbox: Literal["on", "off"] = "on"
    sandbox_allow: SandboxAllowance = SandboxAllowance()
    allow_untested: bool = False
    max_iterations: int = 20
    max_wall_clock: Duration = Duration(1800)
    max_cost: float | None = None
    max_tokens: int | None = None
    seal: SealSettings = SealSettings()
    notifications: NotificationSettings = NotificationSettings()

    def __post_init__(self) -> None:
        for limit in ("max_iterations", "max_cost", "max_tokens"):
            if getattr(self, limit) is not None and getattr(self, limit) <= 0:
                raise ValueError(f"{limit} must be positive")

    @property
    def tag_flags(self) -> list[str]:
        return [f"-tags={','.join(self.build_tags)}"] if self.build_tags else []


class Layer(NamedTuple):
    source: str
    data: bytes


class Layers(NamedTuple):
    """The files that settings come from. `names` are what the user's config may call the repo."""

    names: tuple[str, ...]
    user: Layer | None
    committed: Layer | None = None
    given: Layer | None = None

    def resolve(self, flags: Mapping[str, Any]) -> tuple[Settings, list[str]]:
        """The settings, and notices about keys that were passed over."""
        settings, notices = Settings(), list[str]()
        if self.user or self.committed or self.given:
            settings, notices = cache.remembered(self._read, "settings", self)
        return settings.replace(**with_one_agent(flags)), notices

    def _read(self) -> tuple[Settings, list[str]]:
        tables, sections, notices = [], [], []
        if self.user:
            table = read_toml(self.user.data, self.user.source)
            by_name = validate(
                dict[str, dict[str, Any]], table.pop("repositories", {}), self.user.source
            )
            tables.append((table, self.user.source))
            sections = [
                (section, f'{self.user.source}, [repositories."{name}"]')
                for name, section in by_name.items()
                if {name, os.path.realpath(os.path.expanduser(name))} & set(self.names)
            ]
        if self.committed:
            table = read_toml(self.committed.data, self.committed.source)
            notices = [
                f"{self.committed.source} may not set {key}, which was ignored; "
                f"put it in {user_config_path()}"
                for key in _USER_ONLY
                if table.pop(key, None) is not None
            ]
            tables.append((table, self.committed.source))
        tables += sections
        if self.given:
            tables.append((read_toml(self.given.data, self.given.source), self.given.source))
        return _combine(tables), notices


def user_config_path() -> Path:
    return config_folder() / "config.toml"


def read_layer(path: Path) -> Layer:
    try:
        return Layer(str(path), path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def user_layer() -> Layer | None:
    return read_layer(user_config_path()) if user_config_path().exists() else None


def _combine(tables: Sequence[tuple[dict[str, Any], str]]) -> Settings:
    settings = Settings()
    merged: dict[str, Any] = {}
    for table, source in tables:
        merged = _overlay(merged, with_one_agent(table))
        settings = validate(Settings, merged, source)
    return settings


def with_one_agent(table: Mapping[str, Any]) -> dict[str, Any]:
    """A layer that names an agent replaces the agent of earlier layers, however they named it."""
    if "agent" in table or "agent_command" in table:
        return {"agent": None, "agent_command": None, "model": None, **table}
    return dict(table)


def _overlay(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    return lower | {
        key: _overlay(lower[key], value)
        if isinstance(value, dict) and isinstance(lower.get(key), dict)
        else value
        for key, value in upper.items()
    }
