"""The golangci-lint configuration that judges a change."""

import posixpath
from pathlib import Path
from typing import Any, NamedTuple

from togi.errors import ToolError
from togi.git.change import Change
from togi.git.tree import Tree
from togi.golangci import config as lint_config
from togi.golangci.versions import as_list, section
from togi.state import cache
from togi.state.settings import Settings

# These find problems in code that only gained a neighbour, or weigh a package with its tests.
_SEE_ADDITIONS = {
    "all",
    "exhaustive",
    "exhaustruct",
    "gochecksumtype",
    "gomoddirectives",
    "musttag",
}
_SEE_TESTS = {"all", "dupl", "goconst", "iface", "recvcheck", "unparam"}


class LinterConfig(NamedTuple):
    path: str | None = None
    data: bytes = b""

    @property
    def table(self) -> dict[str, Any]:
        if (path := self.path) is None:
            return {}
        parse = lint_config.parse_config
        return cache.remembered(lambda: parse(path, self.data), "linter config", self)

    def get(self, dotted: str) -> Any:
        *above, key = dotted.split(".")
        return section(self.table, *above).get(key)

    def build_tags(self, settings: Settings) -> list[str]:
        """togi's own, and those that the configuration adds."""
        return [*settings.build_tags, *map(str, as_list(self.get("run.build-tags")))]

    @property
    def enabled(self) -> set[str]:
        return lint_config.enabled_linters(self.table)

    @property
    def sees_additions(self) -> bool:
        return self._enables(_SEE_ADDITIONS)

    @property
    def sees_tests(self) -> bool:
        return self._enables(_SEE_TESTS)

    @property
    def reads_go_mod(self) -> bool:
        return self._enables({"all", "gomoddirectives", "gomodguard", "gomodguard_v2"})

    @property
    def has_own_rules(self) -> bool:
        """Plugins and gocritic's rule files, which may read any package's source."""
        places = ("custom", "gocritic.settings.ruleguard")
        return any(self.get(f"linters.settings.{place}") for place in places)

    def placed(self, root: Path, tree: Tree, gate: str) -> tuple[str, dict[str, bytes]]:
        """The linter's flag, and any file that it needs in the workspace.

        There is always a flag, since without one the linter would search up to the home folder.
        """
        if self.path is None:
            return "--no-config", {}
        if tree.read(self.path) == self.data:
            return f"--config={root / self.path}", {}
        # Beside the original, because its exclusions are relative to its own folder.
        folder, name = posixpath.split(self.path)
        path = posixpath.join(folder, f".togi-{gate}{name}")
        return f"--config={root / path}", {path: self.data}

    def _enables(self, linters: set[str]) -> bool:
        custom = bool(self.get("linters.settings.custom"))
        return custom or not linters.isdisjoint(self.enabled)


def config_for(change: Change, module_folder: str) -> LinterConfig:
    """The branch's own, unless it loosens the base's: a change cannot approve itself."""
    old, new = (_found(tree, module_folder) for tree in (change.old, change.new))
    if old == new or change.old.commit == change.repository.empty_tree:
        return new
    try:
        usable = old.path is None or str(old.get("version")) == "2"
    except ToolError:
        usable = False
    return old if usable and lint_config.loosenings(old.table, new.table) else new


def _found(tree: Tree, module_folder: str) -> LinterConfig:
    path = lint_config.find_config(tree, module_folder)
    return LinterConfig(path, tree.read(path) or b"") if path else LinterConfig()
