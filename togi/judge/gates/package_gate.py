"""A gate whose tool takes packages: those that the change can affect, module by module."""

import dataclasses
import hashlib
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding, breaks_build
from togi.git.change import Change
from togi.go import paths
from togi.go.affected_packages import Affected, ChangeImpact, all_packages, everything_in
from togi.go.build_inputs import build_inputs
from togi.go.compiler import require_downloads
from togi.go.linker import programs_without_main
from togi.go.modules import Module
from togi.go.tool_setup import ToolSetup
from togi.judge.gates.command import GateCommand
from togi.judge.gates.gate_run import GateFindings
from togi.judge.gates.inputs import is_reconfigured
from togi.judge.gates.module_run import ModuleRun, new_errors
from togi.judge.gates.own_findings import OwnFindings
from togi.judge.gates.setups import setups_for
from togi.judge.tool_runner import ToolRunner
from togi.state import cache
from togi.verdict import NotAnalysed

_BROKEN_BUILD = (
    "the build is broken, which hides this gate's other findings; "
    "if it needs generated files that git ignores, set prepare_command"
)


def judge_packages(command: GateCommand, change: Change) -> GateFindings:
    return _PackageGate(command, change).judge()


class _PackageGate:
    def __init__(self, command: GateCommand, change: Change) -> None:
        runner = command.runner
        self._command, self._change, self._runner = command, change, runner
        self._old, self._new = runner.project(change.old.commit), runner.project(change.new.commit)
        self._inputs = build_inputs(change, self._new)
        generated = _regenerated_folders(runner, change)
        self._impact = ChangeImpact(self._old, self._new, self._inputs, generated)
        self._reconfigured = is_reconfigured(command.gate, change, self._inputs)
        self._own = OwnFindings(command, change)
        self._examined: set[str] = set()  # files
        self._repeatable = True

    def judge(self) -> GateFindings:
        findings: Counter[Finding] = Counter()
        for module in self._impact.modules:
            for setup in self._setups(module):
                try:
                    findings |= Counter(self._judge_module(module, setup))
                except ToolError as error:
                    # The branch may be repairing those settings, and its own are tried next.
                    if isinstance(error, ToolTimeout) or not setup.is_from_base:
                        raise
                    self._repeatable = False
                    self._command.warnings.append(f"the base's configuration failed: {error}")
        if breaks_build(findings):
            self._command.warnings.append(_BROKEN_BUILD)
        repeatable = self._repeatable and self._own.asked_base and not breaks_build(findings)
        return GateFindings(
            tuple(findings.elements()), tuple(self._not_analysed()), repeatable=repeatable
        )

    def _setups(self, module: Module) -> Iterator[ToolSetup]:
        """Those under which the change can matter to the module."""
        gate, settings, changed = self._command.gate, self._runner.settings, self._inputs.paths
        visible = self._impact.is_visible_from(module)
        whole = not settings.shortcuts or any(map(gate.reads, changed))
        if not (visible or whole or self._reconfigured):
            return
        # As `./...` would pass over it, a module in such a folder as _examples need only build.
        is_judged = paths.is_source(module.resolve("a.go"))
        for setup in setups_for(gate, self._command.tool, settings, self._change, changed, module):
            setup = dataclasses.replace(setup, breadth="module") if whole else setup
            setup = setup if is_judged else dataclasses.replace(setup, runs_tool=False)
            if (visible or setup.breadth == "module") and (setup.runs_tool or setup.checks_build):
                yield setup
            self._command.warnings += setup.notes

    def _judge_module(self, module: Module, setup: ToolSetup) -> list[Finding]:
        head = ModuleRun(self._command, self._change.new.commit, module, setup)
        self._repeatable &= not self._new.outside_folders(module)
        affected = self._impact.in_module(head.checkout, setup.breadth)
        built = head.built_files(affected.analyse)
        self._examined.update(*(built.values() if setup.runs_tool else ()))
        affected.analyse = set(built)
        errors, broken = head.build(affected)
        if errors and (own := self._own_errors(head, affected, errors, broken)):
            require_downloads(head.checkout, own)
            return own
        if own := self._own_link_errors(head, {f: built[f] for f in built.keys() - broken}):
            return own
        findings = head.findings(affected.analyse - broken)
        if breaks_build(findings):  # the tool's type checker refuses what the compiler took
            return findings
        return self._own.among(findings, lambda twins: self._at_base(head, affected, twins))

    def _own_errors(
        self, head: ModuleRun, affected: Affected, errors: list[Finding], broken: set[str]
    ) -> list[Finding]:
        """The build errors that the base lacks, or else those that hide the branch's own code."""
        if (base := self._same_at_base(head)) is None:
            return errors
        # A folder that `./...` did not reach at the base was not broken there.
        folders = {everything_in(base.module)} if affected.whole else broken
        if own := new_errors(errors, base.errors_in(folders, affected.dependencies), self._change):
            return own
        if head.setup.runs_tool and (hidden := broken & self._impact.touched):
            return [error.replace(mark="inherited") for error in head.errors_in(hidden, ())]
        self._repeatable = False
        self._command.warnings += (
            f"{self._new.import_path(folder)} was left out: it does not build at the base either"
            for folder in sorted(broken or [head.module.folder])
        )
        return []

    def _own_link_errors(self, head: ModuleRun, built: dict[str, set[str]]) -> list[Finding]:
        if (
            not head.setup.checks_build
            or self._change.old.commit == self._change.repository.empty_tree
        ):
            return []
        folders = programs_without_main(self._new, built) | self._impact.to_link(head.module)
        if not self._runner.settings.shortcuts:
            folders.add(everything_in(head.module))
        errors = head.link_errors(folders)
        base = self._same_at_base(head) if errors else None
        return new_errors(errors, base.link_errors(folders), self._change) if base else errors

    def _same_at_base(self, head: ModuleRun) -> ModuleRun | None:
        before, commit = self._old.module_of(head.module.folder), self._change.old.commit
        return before and ModuleRun(self._command, commit, before, head.setup.at_base(before))

    def _at_base(self, head: ModuleRun, affected: Affected, twins: list[str]) -> list[Finding]:
        found = []
        for module, folders in self._old.by_module(set(map(paths.folder_of, twins))).items():
            own = head.setup.at_base(module)
            try:
                found += self._base_findings(module, own, set(folders), affected)
            except ToolError as error:
                if isinstance(error, ToolTimeout) or own == head.setup:
                    raise
                # The base's own settings do not work, so it is held to the branch's.
                found += self._base_findings(module, head.setup, set(folders), affected)
        return found

    def _base_findings(
        self, module: Module, setup: ToolSetup, folders: set[str], affected: Affected
    ) -> list[Finding]:
        base, wanted = ModuleRun(self._command, self._change.old.commit, module, setup), folders
        # Code may have moved in from a folder that the tool never saw, such as vendor.
        if affected.whole or not folders <= affected.analyse:
            matched = all_packages(base.checkout).analyse
            wanted = matched if affected.whole else folders & matched
        findings, broken = base.remembered_findings(set(base.built_files(wanted)))
        if breaks_build(findings):
            raise ToolError("it does not build")
        self._repeatable &= not broken
        self._command.warnings += (
            f"{self._old.import_path(folder)} does not build at the base, "
            "so all of its findings count as new"
            for folder in sorted(broken & folders)
        )
        return findings

    def _not_analysed(self) -> Iterator[NotAnalysed]:
        for path, file in self._change.by_new_path.items():
            is_code = (
                paths.is_go(path) and not paths.is_fixture(path) and file.new and file.new.is_file
            )
            if is_code and path not in self._examined and self._new.is_hand_written(path):
                reason = "not built for this platform and these tags"
                if not (paths.is_source(path) and self._new.module_of(paths.folder_of(path))):
                    reason = "in no package that `./...` reaches"
                yield NotAnalysed(file=path, gate=self._command.gate.name, reason=reason)


def _regenerated_folders(runner: ToolRunner, change: Change) -> Collection[str]:
    """Those in which the prepare command makes other code for the head than for the base."""
    command = runner.settings.prepare_command
    if not command or change.old.commit == change.repository.empty_tree:
        return ()

    def generated(commit: str) -> set[tuple[str, bytes]]:
        root = runner.checkout(commit)
        files = (path for path in runner.workspace.untracked() if paths.is_compiled(path))
        files = (path for path in files if (root / path).is_file())
        return {(path, hashlib.sha256((root / path).read_bytes()).digest()) for path in files}

    try:
        old = cache.remembered(lambda: generated(change.old.commit), "made", command, change.old.id)
    except ToolError:
        old = set()  # the command may be newer than the base
    return {posixpath.dirname(path) for path, _ in old ^ generated(change.new.commit)}
