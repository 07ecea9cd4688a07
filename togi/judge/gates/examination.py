"""One gate on one change: first at the head, then at the base if that decides anything."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding
from togi.git.change import Change
from togi.go import paths, toolchain
from togi.go.modules import Module
from togi.go.project import Project
from togi.go.reach import Reach, Tests, affects_builds, reach, tested_folders
from togi.judge.bench import Bench
from togi.judge.gates.definitions import Gate
from togi.judge.gates.invocation import Invocation
from togi.judge.gates.linter_config import LinterConfig, config_for
from togi.judge.gates.survey import Survey, breaks_build, gate_identity, matches_inputs
from togi.judge.gates.tools import Tool, obtain_tool
from togi.judge.gates.trimming import UNUSED, Trim, trim_for
from togi.judge.platform import built_files
from togi.state import cache
from togi.verdict import GateResult, NotAnalysed

if TYPE_CHECKING:
    from togi.judge.scope import Scope

Units = dict[Module | None, dict[str, Trim]]


@dataclass
class Outcome:
    """The branch's own findings, each marked."""

    findings: list[Finding] = field(default_factory=list)
    not_analysed: list[NotAnalysed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tests_ran: bool = False


class Examination:
    def __init__(
        self, gate: Gate, bench: Bench, change: Change, scope: Callable[[], "Scope"], in_hook: bool
    ) -> None:
        self.gate = gate
        self.alone = False  # no other gate reads the workspace, so this one may trim it
        self.result = GateResult(gate=gate.name)
        self.outcome = Outcome()
        self.survey = Survey(gate.seconds_allowed(in_hook=in_hook))
        self._bench, self._change, self._scope = bench, change, scope
        self._old, self._new = bench.project(change.old.commit), bench.project(change.new.commit)
        self._variables = gate.binding.variables
        self._tool = Tool("")
        self._key: tuple[object, ...] = ()
        self._units: Units = {}
        self._pending: list[Finding] | None = None
        self._config = functools.cache(self._read_config)

    @property
    def may_have_written(self) -> bool:
        return self.survey.ran and not (self.gate.shipped or self.gate.binding.self_contained)

    def at_head(self) -> None:
        if not self._applies():
            return
        if self.gate.binding.normalizer == "go-test":
            self._run_suite()
            return
        self._obtain_tool()
        settings = self._bench.settings
        trees = self._change.old.id, self._change.new.id
        identity = gate_identity(self.gate, self._tool)
        self._key = ("outcome", identity, trees, settings.build_tags, settings.prepare_command)
        if known := cache.load(*self._key):
            self.outcome = known
            return
        self._pending = []
        for call, import_paths in self._plan():
            self._pending += self.survey.build_errors(call, import_paths)
        for module, units in self._units.items():
            self._pending += self.survey.findings(
                self._call(self._change.new.commit, module), units, self._change
            )

    def at_base(self) -> None:
        if (findings := self._pending) is None:
            return
        if findings and self.gate.scope == "diff":
            scope = self._scope()
            findings = scope.own(self.gate, findings, self._base_findings)
        if breaks_build(findings):
            self.survey.warnings.append(
                "the build is broken, which hides this gate's other findings"
            )
        self.outcome.findings = findings
        self.outcome.warnings = list(dict.fromkeys(self.survey.warnings))
        if self.survey.settled:
            cache.store(self.outcome, *self._key)

    def _applies(self) -> bool:
        files = self._change.files
        if "files" in self._variables:
            return bool(self._changed_files)
        if any(matches_inputs(self.gate, path) for file in files for path in file.paths):
            return True
        if "packages" in self._variables:
            return affects_builds(self._change, self._new)
        return bool(files) and not self.gate.inputs

    @functools.cached_property
    def _changed_files(self) -> list[str]:
        """The hand-written files that the gate takes: Go, unless it names its inputs."""
        takes = (
            functools.partial(matches_inputs, self.gate) if self.gate.inputs else paths.is_source
        )
        changed = (
            path for path, file in self._change.by_new_path.items() if file.new and file.new.is_file
        )
        return [path for path in changed if takes(path) and self._new.is_hand_written(path)]

    def _obtain_tool(self) -> None:
        binding, bench = self.gate.binding, self._bench
        toolchain.go_program()
        seconds = bench.time_for(self.survey.allowed)
        self._tool = obtain_tool(binding, seconds, bench.run, bench.settings.install_tools)
        self.result.observed_version = self._tool.version_text
        self.result.warnings += filter(None, [self._tool.notice])

    def _run_suite(self) -> None:
        from togi.judge.suite import Suite

        suite = Suite(self._bench, self._change.new.commit, timeout=self.survey.allowed)
        self.survey.ran = True
        failures = suite.establish(tested_folders(self._change, self._old, self._new))
        self.outcome.findings = [replace(finding, gate=self.gate.name) for finding in failures]
        self.outcome.warnings = [f"{test} is flaky" for test in sorted(suite.flaky)]
        self.outcome.tests_ran = bool(suite.baseline.having("pass", "fail"))

    def _plan(self) -> Iterator[tuple[Invocation, set[str]]]:
        """Decide the units, and yield what needs only to compile."""
        if "packages" in self._variables:
            yield from self._plan_packages()
        elif "files" in self._variables:
            for path in self._changed_files:
                self._units.setdefault(self._module_of(self._new, path), {})[path] = {}
        elif self.gate.binding.per_module:
            changed = (path for file in self._change.files for path in file.paths)
            self._units = {m: {"": {}} for p in changed if (m := self._module_of(self._new, p))}
        else:
            self._units = {None: {"": {}}}

    def _plan_packages(self) -> Iterator[tuple[Invocation, set[str]]]:
        head, new = self._change.new.commit, self._new
        changed = [
            p for p in self._change.by_new_path if paths.is_source(p) and new.is_hand_written(p)
        ]
        modules = {new.module_of(paths.folder_of(file.path)) for file in self._change.files}
        wide = any(self._config(module).sees_additions for module in modules)
        reached = reach(self._change, self._old, new, wide=wide)
        examined: set[str] = set()
        for module, folders in new.by_module(reached.analyse).items():
            built = self._built(head, module, folders)
            examined.update(*built.values())
            self._units[module] = {
                folder: self._trim(new, module, files, reached.analyse[folder])
                for folder, files in built.items()
                if files
            }
        for path in sorted(set(changed) - examined):
            in_module = new.module_of(paths.folder_of(path))
            reason = "not built for this platform and these tags" if in_module else "in no module"
            self.outcome.not_analysed.append(NotAnalysed(path, self.gate.name, reason))
        if self.gate.binding.normalizer == "golangci-json":
            for folder, import_paths in reached.compile.items():
                if import_paths:
                    yield self._call(head, new.module_of(folder)), import_paths

    def _base_findings(self, twins: list[tuple[str, Finding]]) -> list[Finding] | None:
        """What the gate finds where these findings' code was. None if the base cannot tell."""
        base, found = self._change.old.commit, []
        self.survey.lenient = True
        try:
            for module, units in self._base_units(twins).items():
                found += self.survey.findings(self._call(base, module), units, self._change)
            if breaks_build(found):
                raise ToolError("it does not build")
        except ToolTimeout:
            raise
        except ToolError as error:
            self.survey.settled = False
            self.survey.warnings.append(f"only touched code was judged; at the base, {error}")
            return None
        return found

    def _base_units(self, twins: list[tuple[str, Finding]]) -> Units:
        units: Units = {}
        if "packages" not in self._variables:
            for path, _ in twins:
                unit = path if "files" in self._variables else ""
                units.setdefault(self._module_of(self._old, path), {})[unit] = {}
            return units
        wanted = Reach()
        for path, finding in twins:
            whole = paths.is_test(path) or paths.is_test(finding.file) or finding.rule_id == UNUSED
            wanted.add(paths.folder_of(path), Tests.ALL if whole else Tests.NONE)
        for module, folders in self._old.by_module(wanted.analyse).items():
            units[module] = {
                folder: self._trim(self._old, module, files, wanted.analyse[folder])
                for folder, files in self._built(self._change.old.commit, module, folders).items()
                if files
            }
        return units

    def _trim(self, project: Project, module: Module, built: set[str], tests: Tests) -> Trim:
        allowed = (
            self.gate.binding.trim_tests and self.alone and not self._config(module).sees_tests
        )
        if not allowed or all(map(paths.is_test, built)):
            return {}
        return trim_for(project, paths.folder_of(min(built)), tests, self._change.by_new_path)

    def _built(self, commit: str, module: Module, folders: list[str]) -> dict[str, set[str]]:
        tags = self._call(commit, module).build_tags
        return built_files(self._bench, commit, module, folders, tags)

    def _module_of(self, project: Project, path: str) -> Module | None:
        per_module = self.gate.binding.per_module or "packages" in self._variables
        return project.module_of(paths.folder_of(path)) if per_module else None

    def _call(self, commit: str, module: Module | None) -> Invocation:
        return Invocation(self.gate, self._tool, self._bench, commit, module, self._config(module))

    def _read_config(self, module: Module | None) -> LinterConfig:
        if "lint_config" in self._variables or self.gate.binding.linter_settings:
            return config_for(self._change, module.folder if module else "")
        return LinterConfig()
