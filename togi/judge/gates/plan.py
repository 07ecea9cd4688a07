"""What a gate must look at for one change: no more than the change can affect."""

import functools
from dataclasses import dataclass, field

from togi.finding import Finding
from togi.git.change import Change
from togi.go import paths
from togi.go.impact import Reach, reach
from togi.go.modules import Module
from togi.go.project import Project
from togi.go.tests.leaks import may_need_its_tests
from togi.judge.built_files import built_files
from togi.judge.gates.cutting import trim_for
from togi.judge.gates.definitions import Gate
from togi.judge.gates.linter_config import LinterConfig, config_for
from togi.judge.gates.relevance import files_for, hand_written, is_code
from togi.judge.gates.trimming import UNUSED, Trim
from togi.judge.tool_runner import ToolRunner
from togi.verdict import NotAnalysed

# A unit is a file, a package's folder, or "" for everything.
Units = dict[Module | None, dict[str, Trim]]


@dataclass
class Plan:
    units: Units = field(default_factory=dict)
    compile: dict[Module | None, set[str]] = field(default_factory=dict)  # import paths
    not_analysed: list[NotAnalysed] = field(default_factory=list)
    redefined: dict[str, set[str]] = field(default_factory=dict)  # as in Reach


class Planner:
    """With `alone`, no other gate reads the workspace, so this one may trim it."""

    def __init__(self, gate: Gate, runner: ToolRunner, change: Change, alone: bool) -> None:
        self._gate, self._runner, self._change, self._alone = gate, runner, change, alone
        self._old, self._new = runner.project(change.old.commit), runner.project(change.new.commit)
        self._variables = gate.binding.variables
        self.config = functools.cache(self._read_config)

    def at_head(self) -> Plan:
        if "packages" in self._variables:
            return self._packages()
        if "files" in self._variables:
            return Plan(
                self._file_units(self._new, files_for(self._gate, self._runner, self._change))
            )
        units = self._file_units(self._new, [p for file in self._change.files for p in file.paths])
        if self._gate.binding.per_module:
            units.pop(None, None)
        return Plan(units)

    def at_base(self, twins: list[tuple[str, Finding]]) -> Units:
        """Where to look for the twins of these findings, given the path that each had there."""
        if "packages" not in self._variables:
            return self._file_units(self._old, [path for path, _ in twins])
        wanted = Reach()
        for path, finding in twins:
            wanted.analyse.add(paths.folder_of(path))
            if paths.is_test(path) or paths.is_test(finding.file) or finding.rule_id == UNUSED:
                wanted.add_whole([self._old.package(paths.folder_of(path))])
        return self._package_units(self._old, wanted)[0]

    def _file_units(self, project: Project, files: list[str]) -> Units:
        units: Units = {}
        for path in files:
            per_module = self._gate.binding.per_module
            module = project.module_of(paths.folder_of(path)) if per_module else None
            units.setdefault(module, {})[path if "files" in self._variables else ""] = {}
        return units

    def _packages(self) -> Plan:
        new = self._new
        modules = {new.module_of(paths.folder_of(file.path)) for file in self._change.files}
        wide = any(self.config(module).sees_additions for module in modules)
        reached = reach(self._change, self._old, new, wide=wide)
        units, examined = self._package_units(new, reached)
        plan = Plan(units, redefined=reached.redefined)
        for path in sorted(set(hand_written(self._runner, self._change, is_code)) - examined):
            reason = "not built for this platform and these tags"
            if not (paths.is_source(path) and new.module_of(paths.folder_of(path))):
                reason = "in no package that `./...` reaches"
            plan.not_analysed.append(NotAnalysed(file=path, gate=self._gate.name, reason=reason))
        if self._gate.binding.reports_build_errors:
            for module, folders in new.by_module(reached.analyse).items():
                leaning = (f for f in folders if may_need_its_tests(new.package(f), self._change))
                reached.compile_in(module, set(map(new.import_path, leaning)))
            plan.compile = {new.module_of(f): found for f, found in reached.compile.items()}
        return plan

    def _package_units(self, project: Project, reached: Reach) -> tuple[Units, set[str]]:
        """The units, and the files in them that Go builds here."""
        units: Units = {}
        examined: set[str] = set()
        for module, folders in project.by_module(reached.analyse).items():
            config = self.config(module)
            tags = config.build_tags(self._runner.settings)
            trims = self._gate.binding.trim_tests and self._alone and not config.sees_tests
            built = built_files(self._runner, project.tree.commit, module, folders, tags)
            for folder in filter(built.get, folders):
                has_code = not all(map(paths.is_test, built[folder]))
                trim = (
                    trim_for(project, folder, reached, self._change) if trims and has_code else {}
                )
                units.setdefault(module, {})[folder] = trim
                examined |= built[folder]
        return units, examined

    def _read_config(self, module: Module | None) -> LinterConfig:
        if "lint_config" in self._variables or self._gate.binding.linter_settings:
            return config_for(self._change, module.folder if module else "")
        return LinterConfig()
