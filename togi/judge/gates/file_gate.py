"""A gate whose tool takes files, or looks at the whole tree."""

import posixpath
from collections.abc import Iterable

from togi.finding import Finding
from togi.git.change import Change
from togi.go import paths
from togi.go.modules import Module
from togi.judge.gates.command import NO_MODULE, GateCommand
from togi.judge.gates.gate_run import GateFindings
from togi.judge.gates.inputs import files_for
from togi.judge.gates.own_findings import OwnFindings
from togi.judge.gates.setups import setups_for
from togi.judge.gates.tools import gate_identity
from togi.state import cache


def judge_files(command: GateCommand, change: Change) -> GateFindings:
    runner, files = command.runner, _FileGate(command, change)
    changed = [path for file in change.files for path in file.paths]
    own = OwnFindings(command, change)
    findings = own.among(
        files.findings(change.new.commit, changed),
        lambda twins: files.findings(change.old.commit, twins),
    )
    project = runner.project(change.new.commit)
    modules = (
        () if command.gate.binding.self_contained else files.by_module(project.tree.commit, changed)
    )
    outside = any(project.outside_folders(module) for module in modules)
    return GateFindings(tuple(findings), repeatable=own.asked_base and not outside)


class _FileGate:
    def __init__(self, command: GateCommand, change: Change) -> None:
        self._command, self._change = command, change
        self._gate, self._runner = command.gate, command.runner

    def findings(self, commit: str, near: Iterable[str]) -> list[Finding]:
        """In these files, or for a tool that takes none, wherever it looks from their modules."""
        groups = self.by_module(commit, near).items()
        return [f for module, files in groups for f in self._in_module(commit, module, files)]

    def by_module(self, commit: str, near: Iterable[str]) -> dict[Module, list[str]]:
        project, binding = self._runner.project(commit), self._gate.binding
        if not self._runner.settings.shortcuts:
            near = (posixpath.join(f, name) for f, names in project.tree.walk() for name in names)
        groups: dict[Module, list[str]] = {}
        files = sorted(set(near))
        for path in files_for(self._gate, project, files) if binding.takes == "files" else files:
            module = project.module_of(paths.folder_of(path)) if binding.per_module else None
            if module or binding.takes == "files" or not binding.per_module:
                groups.setdefault(module or NO_MODULE, []).append(path)
        return groups

    def _in_module(self, commit: str, module: Module, files: list[str]) -> list[Finding]:
        command, settings = self._command, self._runner.settings
        changed = self._change.by_new_path
        setup = setups_for(self._gate, command.tool, settings, self._change, changed, module)[0]
        if not self._gate.binding.self_contained:
            units = files if self._gate.binding.takes == "files" else [""]
            output = command.run(command.checkout(commit, module, setup), setup, units)
            return command.place(output.issues, commit, module, setup)
        tree = self._runner.project(commit).tree
        common = repr((gate_identity(self._gate, command.tool, settings), setup.identity))
        keys = {path: ("file findings", common, path, tree.entry(path)) for path in files}
        known = {path: cache.load(*key) for path, key in keys.items()}
        fresh: dict[str, list[Finding]] = {path: [] for path in files if known[path] is None}
        if fresh:
            for finding in command.run_on_copies(commit, module, setup, list(fresh)):
                fresh.setdefault(finding.file, []).append(finding)
            for path in fresh.keys() & keys:
                cache.store(fresh[path], *keys[path])
        return [finding for findings in (known | fresh).values() for finding in findings]
