"""Command-line agents as data: the shipped TOML files, and the user's."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from togi.agents.home import Home
from togi.agents.output import Output
from togi.errors import UsageError
from togi.judge.gates import templates
from togi.state.folders import config_folder
from togi.state.schema import Closed, Command, read_toml, validate

SHIPPED = Path(__file__).with_name("programs")
_VARIABLES = {"model", "file", "scratch", "cache", "paths"}


@dataclass(frozen=True, kw_only=True)
class Definition(Closed):
    command: Command
    install: str = ""
    # "bubblewrap" means the same as "sandbox": whichever of togi's sandboxes works here.
    confined_by: Literal["itself", "sandbox", "bubblewrap"] = "sandbox"
    variables: tuple[str, ...] = ("*",)  # of the user's environment
    home: Home | None = None
    set_aside: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    scratch_files: dict[str, str] = field(default_factory=dict)
    edit: dict[str, str] = field(default_factory=dict)
    read_only: dict[str, str] = field(default_factory=dict)
    output: Output = field(default_factory=Output)

    def __post_init__(self) -> None:
        if self.edit.keys() != self.read_only.keys():
            raise ValueError("[edit] and [read_only] must set the same names")
        used = templates.names_in([*self.command, *self.env.values(), *self.scratch_files.values()])
        if unknown := used - _VARIABLES - self.edit.keys():
            raise ValueError(f"{min(unknown)!r} is used, but not set in [edit] and [read_only]")
        for name in (*self.set_aside, *self.scratch_files):
            if "/" in name or not name.strip("."):
                raise ValueError(f"{name!r} is not the name of a file or folder at the top level")

    @property
    def program(self) -> str:
        return self.command[0]


def definition_files() -> dict[str, Path]:
    """Each agent's file. One of the user's replaces the shipped file of the same name."""
    folders = (SHIPPED, config_folder() / "agents")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def read_definition(path: Path) -> Definition:
    try:
        return validate(Definition, read_toml(path.read_bytes(), path), path)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
