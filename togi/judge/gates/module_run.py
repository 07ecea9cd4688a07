"""The compiler and a gate's tool on some packages of one module, at one commit."""

import re
from collections import Counter
from collections.abc import Collection, Hashable

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding, breaks_build, squeeze
from togi.git.change import Change
from togi.go.affected_packages import Affected
from togi.go.compiler import compile_packages
from togi.go.linker import link_errors
from togi.go.modules import Module
from togi.go.tool_setup import ToolSetup
from togi.judge.built_files import built_files
from togi.judge.gates.command import GateCommand
from togi.judge.gates.tools import gate_identity
from togi.state import cache
from togi.tool_output import ToolOutput


class ModuleRun:
    def __init__(self, command: GateCommand, commit: str, module: Module, setup: ToolSetup) -> None:
        self.module, self.setup = module, setup
        self.checkout = command.checkout(commit, module, setup)
        self._command, self._commit = command, commit
        self._outputs: dict[frozenset[str], ToolOutput | ToolError] = {}

    def built_files(self, folders: Collection[str]) -> dict[str, set[str]]:
        """The files that Go builds here, for those of the folders that have any."""
        runner, tags = self._command.runner, self.setup.tags
        built = built_files(runner, self._commit, self.module, sorted(folders), tags)
        return {folder: files for folder, files in built.items() if files}

    def build(self, affected: Affected) -> tuple[list[Finding], set[str]]:
        """The build errors, and the folders that they keep from building."""
        if not self.setup.checks_build:
            return [], set()
        folders = affected.analyse | affected.compile
        if self._may_run_first(affected.analyse):
            output = self._output(affected.analyse)
            if isinstance(output, ToolOutput) and output.compiled:
                folders = affected.compile - affected.analyse
        return self._compile(folders, affected.dependencies)

    def errors_in(self, folders: Collection[str], dependencies: Collection[str]) -> list[Finding]:
        project = self.checkout.project
        present = [f for f in folders if f.endswith("...") or project.package(f).files]
        return self._compile(present, dependencies)[0]

    def link_errors(self, folders: Collection[str]) -> list[Finding]:
        errors = link_errors(self.checkout, folders) if folders else []
        return self._command.place(errors, self._commit, self.module, self.setup)

    def findings(self, folders: Collection[str]) -> list[Finding]:
        if not (folders and self.setup.runs_tool):
            return []
        if isinstance(output := self._output(folders), ToolError):
            raise output
        return self._command.place(output.issues, self._commit, self.module, self.setup)

    def remembered_findings(self, folders: set[str]) -> tuple[list[Finding], set[str]]:
        """The findings, and the folders that do not build. A base is asked again at each push."""
        command, project = self._command, self.checkout.project
        identity = gate_identity(command.gate, command.tool, command.runner.settings)
        key = identity, self.setup.identity, project.tree.id, self.module.folder, sorted(folders)
        if (known := cache.load("base findings", *key)) is not None:
            return known, set()
        _, broken = self.build(Affected(folders))
        findings = self.findings(folders - broken)
        if not (broken or breaks_build(findings) or project.outside_folders(self.module)):
            cache.store(findings, "base findings", *key)
        return findings, broken

    def _may_run_first(self, folders: Collection[str]) -> bool:
        setup = self.setup
        return bool(folders) and setup.runs_tool and setup.compiles_as_it_runs(self.checkout)

    def _output(self, folders: Collection[str]) -> ToolOutput | ToolError:
        """A failure is held back, since a build error may yet explain it."""
        key = frozenset(folders)
        if key not in self._outputs:
            try:
                self._outputs[key] = self._command.run(self.checkout, self.setup, sorted(folders))
            except ToolTimeout:
                raise
            except ToolError as error:
                self._outputs[key] = error
        return self._outputs[key]

    def _compile(
        self, folders: Collection[str], dependencies: Collection[str]
    ) -> tuple[list[Finding], set[str]]:
        if not (folders or dependencies):
            return [], set()
        options = self.setup.compiler_options(self.checkout)
        build = compile_packages(self.checkout, folders, dependencies, options)
        errors = self._command.place(build.errors, self._commit, self.module, self.setup)
        return list(dict.fromkeys(errors)), build.broken


def new_errors(errors: list[Finding], before: list[Finding], change: Change) -> list[Finding]:
    """Those that the base lacks, wherever their lines and files have moved."""

    def likeness(error: Finding, path: str | None) -> Hashable:
        return path, squeeze(error.snippet), re.sub(r":\d+", "", error.message)

    spare, found = Counter(likeness(error, error.file) for error in before), []
    for error in errors:
        file = change.by_new_path.get(error.file)
        key = likeness(error, file.old_path if file else error.file)
        spare[key] -= 1
        if spare[key] < 0:
            found.append(error)
    return found
