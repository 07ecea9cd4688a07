"""Choosing the code that knows more about a gate's tool than its binding says."""

from collections.abc import Collection

from togi.errors import UsageError
from togi.git.change import Change
from togi.go.modules import Module
from togi.go.tool_setup import ToolSetup
from togi.golangci import shortcuts
from togi.golangci.linter import LinterOptions, followed_settings, linter_setups
from togi.judge.gates.definitions import Gate
from togi.judge.gates.tools import Tool
from togi.state.settings import Settings


def setups_for(
    gate: Gate,
    tool: Tool,
    settings: Settings,
    change: Change,
    changed: Collection[str],
    module: Module,
) -> list[ToolSetup]:
    """Each way in which the gate judges a module. `changed` are the paths of the change."""
    binding = gate.binding
    if binding.runs_golangci:
        options = LinterOptions(
            version=tool.version,
            tags=settings.build_tags,
            shortcuts=_shortcuts(gate) if gate.shipped and settings.shortcuts else frozenset(),
            judges_packages=binding.normalizer == "golangci-json" and binding.takes == "packages",
            plain=not settings.shortcuts,
        )
        return list(linter_setups(change, changed, module, options))
    keys = {n: key for n, key in binding.linter_settings.items() if n not in gate.chosen_settings}
    followed = followed_settings(change, module, binding.linter or "", keys) if keys else {}
    return [ToolSetup(settings.build_tags, settings=followed)]


def _shortcuts(gate: Gate) -> frozenset[str]:
    off = gate.binding.settings["shortcuts_off"]
    if not isinstance(off, list) or not all(str(name) in shortcuts.BY_NAME for name in off):
        raise UsageError(
            f"gates.{gate.name}.settings.shortcuts_off must be a list of these names: "
            + ", ".join(shortcuts.BY_NAME)
        )
    return frozenset(shortcuts.BY_NAME).difference(off)
