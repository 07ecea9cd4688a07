"""What the gate runner needs to know about a tool, apart from its command."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from togi.go.affected_packages import Breadth
from togi.go.compiler import CompilerOptions
from togi.go.module_checkout import ModuleCheckout
from togi.go.modules import Module
from togi.tool_output import ToolOutput


class CommandExtras(NamedTuple):
    """What a setup adds to the gate's command."""

    values: Mapping[str, object] = {}  # for the command's variables
    env: Mapping[str, str] = {}
    arguments: Sequence[str] = ()


# Runs the gate's command on some files or package folders.
RunCommand = Callable[[Sequence[str], CommandExtras], ToolOutput]


@dataclass(frozen=True)
class ToolSetup:
    """How a tool is run in one module. As it stands, this suits any tool."""

    tags: tuple[str, ...] = ()
    other_go_flags: tuple[str, ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict)  # outrank the binding's own
    breadth: Breadth = "users"
    notes: tuple[str, ...] = ()
    runs_tool: bool = True  # False if the packages need only compile
    is_from_base: bool = False  # the base's settings, which judge a branch that loosens them
    checks_build: bool = False  # build errors are the gate's findings too
    skips_generated: bool = False  # the tool decides by itself which files are generated

    @property
    def go_flags(self) -> tuple[str, ...]:
        return (*([f"-tags={','.join(self.tags)}"] if self.tags else []), *self.other_go_flags)

    @property
    def identity(self) -> object:
        """What decides its findings in a given commit."""
        return self.go_flags, self.settings

    def at_base(self, module: Module) -> Self:
        """How the same tool is run in a module of the base."""
        return self

    def compiles_as_it_runs(self, checkout: ModuleCheckout) -> bool:
        """Whether its output can say that the packages build, which spares asking Go again."""
        return False

    def compiler_options(self, checkout: ModuleCheckout) -> CompilerOptions:
        """Those with which the tool has packages compiled, so that it is done only once."""
        return CompilerOptions()

    def run(
        self, checkout: ModuleCheckout, units: Sequence[str], command: RunCommand
    ) -> ToolOutput:
        return command(units, CommandExtras())
