"""The golangci-lint configuration that judges a change."""

import fnmatch
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from togi.errors import ToolError
from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths
from togi.golangci import config as lint_config
from togi.golangci.versions import as_list, section
from togi.state import cache

_GO_MOD_READERS = {"gomoddirectives", "gomodguard", "gomodguard_v2"}
_NAMING_FILES = ("goheader.template-path", "gocritic.settings.ruleguard.rules")
_PLUGINS = "linters.settings.custom."


class ConfigFile(NamedTuple):
    """With no path, it stands for the linter's defaults."""

    path: str | None = None
    data: bytes = b""

    @classmethod
    def find(cls, tree: Tree, module_folder: str) -> "ConfigFile":
        path = lint_config.find_config(tree, module_folder)
        return cls(path, tree.read(path) or b"") if path else cls()

    @property
    def table(self) -> dict[str, Any]:
        if (path := self.path) is None:
            return {}
        parse = lint_config.parse_config
        return cache.remembered(lambda: parse(path, self.data), "linter config", self)

    def get(self, dotted: str) -> Any:
        *above, key = dotted.split(".")
        return section(self.table, *above).get(key)

    @property
    def is_readable(self) -> bool:
        """Whether version 2 of the linter can take it."""
        try:
            return self.path is None or str(self.get("version")) == "2"
        except ToolError:
            return False

    @property
    def reads_go_mod(self) -> bool:
        enabled = lint_config.enabled_linters(self.table)
        disabled = {str(name).lower() for name in as_list(self.get("linters.disable"))}
        by_group = _GO_MOD_READERS - disabled if enabled & {"all", "fast"} else set()
        return bool(by_group or enabled & _GO_MOD_READERS)

    @property
    def plugins(self) -> dict[str, Any]:
        """Their settings, by dotted key."""
        return {key: value for key, value in _flat(self.table) if key.startswith(_PLUGINS)}

    @property
    def plugin_files(self) -> list[str]:
        """The shared libraries that the linter loads, and so runs."""
        return [str(value) for key, value in self.plugins.items() if key.endswith(".path")]

    def named_files(self, tree: Tree, module_folder: str) -> dict[str, bytes | None]:
        """The templates and rule files that its settings may name, with their content."""
        settings = (self.get(f"linters.settings.{key}") for key in _NAMING_FILES)
        named = (
            re.sub(r"^\$\{.*?\}/", "", str(n).strip()) for value in settings for n in as_list(value)
        )
        # A setting decides which of these folders the paths start from.
        patterns = {
            posixpath.normpath(f"/{f}/{n}")[1:].lstrip("/")
            for n in named
            for f in paths.upward(module_folder)
        }
        return {
            posixpath.join(folder, name): tree.read(posixpath.join(folder, name))
            for folder, pattern in map(posixpath.split, sorted(patterns))
            for name in fnmatch.filter(tree.listing(folder), pattern)
        }

    def names_a_changed_file(self, change: Change, module_folder: str) -> bool:
        old, new = (self.named_files(tree, module_folder) for tree in (change.old, change.new))
        return old != new

    def placed(self, root: Path, tree: Tree) -> tuple[str, dict[str, bytes]]:
        """The linter's flag, and any file that it needs in the workspace.

        There is always a flag, since without one the linter would search up to the home folder.
        """
        if self.path is None:
            return "--no-config", {}
        if tree.read(self.path) == self.data:
            return f"--config={root / self.path}", {}
        # Beside the original, because its exclusions are relative to its own folder.
        folder, name = posixpath.split(self.path)
        path = posixpath.join(folder, f".togi{name}")
        return f"--config={root / path}", {path: self.data}


class ConfigChoice(NamedTuple):
    """The first of `at_head` is the one that other gates follow."""

    at_head: list[ConfigFile]
    note: str | None = None


def choose_configs(change: Change, changed: Collection[str], module_folder: str) -> ConfigChoice:
    """The branch's own, and the base's too if the branch loosens it. It cannot approve itself."""
    old, new = (ConfigFile.find(tree, module_folder) for tree in (change.old, change.new))
    fallback = old if old.is_readable else ConfigFile()
    if new.plugin_files and new.plugins != fallback.plugins:
        note = (
            f"{new.path} was not used, since the branch adds or changes a plugin there "
            "and togi runs no code from a branch"
        )
        choice = ConfigChoice([fallback], note)
    elif old == new or change.old.commit == change.repository.empty_tree or not old.is_readable:
        choice = ConfigChoice([new])
    else:
        choice = ConfigChoice([old, new] if lint_config.loosenings(old.table, new.table) else [new])
    loaded = {posixpath.basename(file) for each in choice.at_head for file in each.plugin_files}
    for path in changed:
        if posixpath.basename(path) in loaded:
            raise ToolError(
                f"the branch changes {path}, which the linter would run as a plugin, and togi "
                "runs no code from a branch; review that file, and merge it by itself first"
            )
    return choice


def is_reconfigured(
    change: Change, changed: Collection[str], module_folders: Collection[str]
) -> bool:
    """Whether any of the changed paths can be part of the linter's configuration."""
    names = set(map(posixpath.basename, changed))
    configs = ((ConfigFile.find(change.new, folder), folder) for folder in module_folders)
    return not names.isdisjoint(lint_config.CONFIG_NAMES) or any(
        config.names_a_changed_file(change, folder)
        or not names.isdisjoint(map(posixpath.basename, config.plugin_files))
        for config, folder in configs
        if config.is_readable
    )


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The linter takes a dotted key for a nested one, and compares keys without case."""
    for key, value in table.items():
        dotted = f"{prefix}{key.casefold()}"
        yield from _flat(value, f"{dotted}.") if isinstance(value, dict) else [(dotted, value)]
