"""A gate's findings for some files or packages of one commit. Nothing is examined twice."""

import contextlib
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from togi import process
from togi.errors import ToolError, ToolTimeout
from togi.finding import BUILD_ERROR, Finding, breaks_build, digest
from togi.go import paths
from togi.go.modules import Module
from togi.judge.gates import formatter_cap
from togi.judge.gates.compiling import list_compiled
from togi.judge.gates.fact_cache import LostFacts
from togi.judge.gates.invocation import Invocation
from togi.judge.gates.linter_environment import skips_types
from togi.judge.gates.normalizers import Issue, Output, compiler_issues
from togi.judge.gates.tools import gate_identity
from togi.judge.gates.trimming import Trim, hides_all_tests, settle
from togi.state import cache

_ARGUMENTS_PER_CALL = 1500


@dataclass
class Survey:
    """Shares one time allowance among all the commands of a gate."""

    allowed: float
    planned: threading.Event  # set when only a tool is left to wait for
    spent: float = 0
    ran: bool = False
    lenient: bool = False  # pass over what cannot be placed, as at a base that lacks the file
    settled: bool = True  # False once a result may not hold next time
    warnings: list[str] = field(default_factory=list)
    _stored: list[str] = field(default_factory=list)

    def forget(self) -> None:
        """Take back what was stored, since it was not the commit that was examined."""
        for key in self._stored:
            cache.store(None, "findings", key)

    def findings(self, call: Invocation, units: Mapping[str, Trim]) -> list[Finding]:
        """`units` are files, folders or "" for everything."""
        found: dict[str, list[Finding]] = {}
        was_settled = self.settled
        shown = dict(units)
        for unit, findings in self._by_unit(call, units).items():
            settled = settle(findings, units[unit], call.change) if units[unit] else findings
            if settled is not None:
                found[unit] = settled
        if doubtful := units.keys() - found.keys():
            # A build error that trimming caused has hidden the other units' findings too.
            again = [u for u in units if u in doubtful or not self.settled]
            self.settled = was_settled
            whole: dict[str, Trim] = {unit: {} for unit in again}
            found |= self._by_unit(call, whole)
            shown |= whole
        # The linter stops at whichever broken package it meets first. The compiler goes on.
        broken = any(map(breaks_build, found.values()))
        if call.gate.binding.reports_build_errors and (broken or skips_types(call)):
            project = call.runner.project(call.commit)
            if errors := self.build_errors(call, set(map(project.import_path, units)), "-test"):
                return errors
        # A finding outside every unit, as in go.mod, is stored with each of them.
        shared = {f for findings in found.values() for f in findings if _unit(call, f) not in units}
        own = [f for unit, findings in found.items() for f in findings if _unit(call, f) == unit]
        return [*own, *shared, *self._hidden_by_cap(call, shown, own)]

    def _hidden_by_cap(
        self, call: Invocation, units: Mapping[str, Trim], findings: list[Finding]
    ) -> list[Finding]:
        change, module = call.change, call.module
        if not (
            call.gate.binding.reports_build_errors and module and call.commit == change.new.commit
        ):
            return []
        if not (files := formatter_cap.files_with_a_cover(findings, change)):
            return []
        patch = call.runner.workspace.scratch / f"{call.gate.name}.patch"
        patch.write_bytes(formatter_cap.patch_of_changed_lines(files, change, module))
        filtered = call._replace(more_arguments=(f"--new-from-patch={patch}",))
        again, _ = self._run(filtered, {f: units[f] for f in map(paths.folder_of, sorted(files))})
        return [f for f in again if f.rule_id in formatter_cap.CAPPED and f not in findings]

    def build_errors(self, call: Invocation, import_paths: set[str], *flags: str) -> list[Finding]:
        """Compile packages without analysing them."""
        if not import_paths:
            return []
        layout = '-f={{with .Error}}{{printf "%q" .Err}}{{end}}'
        result = self._compile(call, import_paths, "-deps", layout, *flags)
        said = [json.loads(line) for line in result.text.splitlines() if line.startswith('"')]
        errors = [text for text in said if "build constraints exclude all" not in text]
        errors += [] if result.ok else [result.error_text.strip()]
        issues = [issue for text in errors for issue in _placed(text)]
        self.settled &= not issues
        return call.place(Output(issues), call.runner.workspace.path).findings

    def unbuildable(self, call: Invocation, import_paths: set[str]) -> set[str]:
        """Those that exist and fail to compile, themselves or in their tests."""
        layout = "-f={{if and .Dir .GoFiles (not .Export)}}{{or .ForTest .ImportPath}}{{end}}"
        return import_paths.intersection(
            self._compile(call, import_paths, "-test", layout).text.split()
        )

    def _compile(self, call: Invocation, import_paths: set[str], *flags: str) -> process.Result:
        assert call.module is not None
        self.planned.set()
        with self._working(call) as seconds:
            where = call.runner, call.change, call.commit, call.module
            return list_compiled(*where, import_paths, flags, call.build_tags, seconds)

    def _by_unit(self, call: Invocation, units: Mapping[str, Trim]) -> dict[str, list[Finding]]:
        keys = dict(zip(units, _keys(call, units), strict=True))
        found: dict[str, Any] = {
            unit: cache.load("findings", key) if key else None for unit, key in keys.items()
        }
        missing = [unit for unit, findings in found.items() if findings is None]
        for start in range(0, len(missing), _ARGUMENTS_PER_CALL):
            batch = missing[start : start + _ARGUMENTS_PER_CALL]
            findings, complete = self._run(call, {unit: units[unit] for unit in batch})
            grouped: dict[str, list[Finding]] = {unit: [] for unit in batch}
            stray: list[Finding] = []
            for finding in findings:
                grouped.get(_unit(call, finding), stray).append(finding)
            # One build error hides every other finding of the run.
            whole = not breaks_build(findings) and complete
            for unit in batch:
                found[unit] = grouped[unit] + stray
                self.settled &= whole and bool(keys[unit])
                if whole and keys[unit]:
                    cache.store(found[unit], "findings", keys[unit])
                    self._stored.append(keys[unit])
        return found

    def _run(self, call: Invocation, units: Mapping[str, Trim]) -> tuple[list[Finding], bool]:
        try:
            with self._working(call) as seconds:
                reported = call.run(units, seconds, self.planned.set)
        except LostFacts as lost:
            call.runner.run.emit("gate:again", "the linter's cache was incomplete; starting anew")
            return self._run(call._replace(cache_generation=lost.generation), units)
        self.warnings += reported.warnings
        if reported.misplaced and not self.lenient:
            raise ToolError(f"{call.gate.binding.tool} {reported.misplaced[0]}")
        return reported.findings, not reported.misplaced

    @contextlib.contextmanager
    def _working(self, call: Invocation) -> Iterator[float]:
        """Yields the seconds that are left."""
        if self.spent >= self.allowed:
            raise ToolTimeout(f"timed out after {self.spent:.0f}s")
        call.runner.run.emit("gate:start", f"running {call.gate.name}", gate=call.gate.name)
        started, self.ran = time.monotonic(), True
        try:
            yield self.allowed - self.spent
        finally:
            self.spent += time.monotonic() - started
        call.runner.run.emit("gate:finish", gate=call.gate.name)


def _placed(error: str) -> list[Issue]:
    inside = [issue for issue in compiler_issues(error) if not issue.file.startswith(("/", "../"))]
    return inside or [Issue(BUILD_ERROR, "go.mod", 1, " ".join(error.split())[:1000])]


def _unit(call: Invocation, finding: Finding) -> str:
    variables = call.gate.binding.variables
    if "files" in variables:
        return finding.file
    return paths.folder_of(finding.file) if "packages" in variables else ""


def _keys(call: Invocation, units: Mapping[str, Trim]) -> Iterator[str]:
    """A key for each unit's content, or "" if something outside the commit takes part."""
    project, binding, module = call.runner.project(call.commit), call.gate.binding, call.module
    config = call.config if "lint_config" in binding.variables else None
    prepare = call.runner.settings.prepare_command
    common = repr((gate_identity(call.gate, call.tool), call.values, config))
    inputs = [] if binding.self_contained else _inputs(call)
    for unit, trim in units.items():
        # A package without its tests is the same whatever they hold.
        tests = not (trim and hides_all_tests(project, unit, trim))
        own = digest(common, unit, repr(tests and sorted(trim.items())))
        if binding.self_contained:
            yield digest(own, repr(project.tree.entry(unit)))
        elif isinstance(module, Module) and project.outside_folders(module):
            yield ""
        elif "packages" in binding.variables and not prepare and os.path.isabs(call.tool.path):
            yield digest(own, project.content_key(unit, tests=tests), *inputs)
        else:
            whole = inputs or [project.tree.id]
            yield digest(own, repr((prepare, module and module.folder)), *whole)


def _inputs(call: Invocation) -> list[str]:
    """The files that the gate declares that it reads."""
    tree = call.runner.project(call.commit).tree
    return sorted(
        f"{folder}/{name} {entry.id}"
        for folder, listing in (tree.walk() if call.gate.inputs else ())
        for name, entry in listing.items()
        if call.gate.reads(os.path.join(folder, name))
    )
