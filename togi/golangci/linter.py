"""Running golangci-lint in one module."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from togi.git.change import Change
from togi.go import paths
from togi.go.affected_packages import Breadth
from togi.go.compiler import CompilerOptions
from togi.go.module_checkout import ModuleCheckout
from togi.go.modules import Module
from togi.go.tool_setup import CommandExtras, RunCommand, ToolSetup
from togi.golangci import formatter_cap, shortcuts
from togi.golangci.config import is_off
from togi.golangci.config_file import ConfigFile, choose_configs
from togi.golangci.launch import LinterLaunch
from togi.golangci.lint_cache import cache_environment, is_cache_safe
from togi.golangci.shortcuts import listing_reuse
from togi.golangci.versions import as_list
from togi.tool_output import ToolOutput

# With these set, the linter would filter its findings, or fail on a warning.
_UNFILTERED = {"GOLANGCI_DIFF_PROCESSOR_PATCH": "", "FAIL_ON_WARNINGS": ""}


@dataclass(frozen=True)
class LinterOptions:
    """What a gate and the user's settings say about the linter."""

    version: tuple[int, ...] | None
    tags: tuple[str, ...]
    shortcuts: frozenset[str]  # the names of those that may be used
    judges_packages: bool  # its report is the linter's own, on the packages that togi picks
    plain: bool


@dataclass(frozen=True, kw_only=True)
class Linter(ToolSetup):
    change: Change
    config: ConfigFile
    options: LinterOptions
    shows_go_mod: bool = True  # whether the findings in go.mod can be the branch's

    @property
    def identity(self) -> object:
        return self.go_flags, self.config, self.options.plain, self.shows_go_mod

    def at_base(self, module: Module) -> Self:
        own = ConfigFile.find(self.change.old, module.folder)
        config = own if own.is_readable else self.config
        tags, flags = _tags(config, self.options), _module_flags(config)
        return dataclasses.replace(self, config=config, tags=tags, other_go_flags=flags)

    def compiles_as_it_runs(self, checkout: ModuleCheckout) -> bool:
        # A run that ends at a build error spoils the cache of some releases.
        in_use = self._shortcuts(checkout)
        return listing_reuse in in_use and is_cache_safe(self.options.version)

    def compiler_options(self, checkout: ModuleCheckout) -> CompilerOptions:
        launch = self._launch(checkout, ())
        return CompilerOptions(launch.gcflags, launch.env)

    def run(
        self, checkout: ModuleCheckout, units: Sequence[str], command: RunCommand
    ) -> ToolOutput:
        if self.options.judges_packages and is_off(self.config.get("run.tests")):
            # The linter fails if it is left with no file at all.
            files = {folder: checkout.project.package(folder).files for folder in units}
            if not (units := [f for f in units if not all(map(paths.is_test, files[f]))]):
                return ToolOutput()
        output = self._run_once(checkout, units, command, ())
        at_head = checkout.project.tree.commit == self.change.new.commit
        capped = self.options.judges_packages and at_head
        if capped and (hidden := formatter_cap.second_run(output, self.change, checkout)):
            more = self._run_once(checkout, hidden.folders, command, hidden.arguments)
            output.issues += formatter_cap.uncovered(more, output)
        # Each package that the linter has cached may repeat them.
        in_go_mod = dict.fromkeys(i for i in output.issues if i.file.endswith("/go.mod"))
        output.issues = [issue for issue in output.issues if issue not in in_go_mod]
        output.issues += in_go_mod if self.shows_go_mod else ()
        return output

    def _run_once(
        self,
        checkout: ModuleCheckout,
        units: Sequence[str],
        command: RunCommand,
        arguments: Sequence[str],
    ) -> ToolOutput:
        workspace, launch = checkout.workspace, self._launch(checkout, units)
        flag, files = self.config.placed(workspace.path, checkout.project.tree)
        with (
            cache_environment(self.options.version, self.config, checkout) as cache_env,
            launch.wrapped() as wrapper_env,
            workspace.overlaid(files | launch.files),
        ):
            env = _UNFILTERED | launch.env | wrapper_env | cache_env
            output = command(units, CommandExtras({"lint_config": flag}, env, arguments))
        output.compiled = listing_reuse.shows_built(launch, units)
        return output

    def _shortcuts(self, checkout: ModuleCheckout) -> list[shortcuts.Shortcut]:
        return shortcuts.usable(self.options.shortcuts, self.options.version, self.config, checkout)

    def _launch(self, checkout: ModuleCheckout, units: Sequence[str]) -> LinterLaunch:
        launch = LinterLaunch(checkout, self.config, len(units))
        for shortcut in self._shortcuts(checkout):
            shortcut.apply(launch)
        return launch


def linter_setups(
    change: Change, changed: Collection[str], module: Module, options: LinterOptions
) -> Iterator[ToolSetup]:
    """Each way in which the module is judged. `changed` are the paths of the change."""
    choice = choose_configs(change, changed, module.folder)
    before = ConfigFile.find(change.old, module.folder)
    go_mod_changed = module.resolve("go.mod") in changed
    for config in choice.at_head:
        reconfigured = config != before or config.names_a_changed_file(change, module.folder)
        known = shortcuts.knows_linter(options.version, config)
        breadth: Breadth = "dependents" if config.plugins else "users"
        if reconfigured or (go_mod_changed and (config.reads_go_mod or not known)):
            breadth = "module"
        yield Linter(
            change=change,
            config=config,
            options=options,
            shows_go_mod=reconfigured or go_mod_changed or options.plain,
            breadth=breadth,
            is_from_base=config is not choice.at_head[-1],
            notes=(choice.note,) if choice.note else (),
            checks_build=options.judges_packages,
            skips_generated=options.judges_packages,
            tags=_tags(config, options),
            other_go_flags=_module_flags(config),
        )
    if options.judges_packages and all(each.get("run.build-tags") for each in choice.at_head):
        # The code must also build without the tags that only the linter sets.
        yield ToolSetup(options.tags, runs_tool=False, checks_build=True)


def followed_settings(
    change: Change, module: Module, linter: str, keys: Mapping[str, str]
) -> dict[str, object]:
    """For a gate that stands in for one of the linters: that linter's settings, by its names."""
    config = choose_configs(change, (), module.folder).at_head[0]
    values = {name: config.get(f"linters.settings.{linter}.{key}") for name, key in keys.items()}
    return {name: value for name, value in values.items() if value}


def _tags(config: ConfigFile, options: LinterOptions) -> tuple[str, ...]:
    return *options.tags, *map(str, as_list(config.get("run.build-tags")))


def _module_flags(config: ConfigFile) -> tuple[str, ...]:
    mode = config.get("run.modules-download-mode")
    return (f"-mod={mode}",) if mode in ("mod", "readonly", "vendor") else ()
