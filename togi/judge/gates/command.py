"""Running a gate's command, and turning what it reports into findings in a commit."""

import contextlib
import functools
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from togi import process
from togi.errors import ToolError, ToolTimeout
from togi.finding import BUILD_ERROR, Finding, Severity
from togi.go import toolchain
from togi.go.header import source_lines
from togi.go.line_directives import at_real_places
from togi.go.module_checkout import ModuleCheckout
from togi.go.modules import Module
from togi.go.tool_setup import CommandExtras, ToolSetup
from togi.judge.gates import templates
from togi.judge.gates.definitions import Gate
from togi.judge.gates.normalizers import meaningful_lines, normalize
from togi.judge.gates.tools import Tool
from togi.judge.tool_runner import ToolRunner
from togi.state import cache
from togi.state.files import write_whole
from togi.tool_output import Issue, ToolOutput

_SEVERITIES: dict[str, Severity] = {
    "error": "error", "warning": "warning", "info": "info", "note": "info", "none": "info",
}  # fmt: skip
_SNIPPET_LIMIT = 64 * 1024
_ARGUMENTS_PER_CALL = 1500
NO_MODULE = Module("", frozenset())  # for a command that runs at the repository's root


class GateCommand:
    """All that it runs shares the gate's time. `starting` is called just before the tool is."""

    def __init__(
        self,
        gate: Gate,
        tool: Tool,
        runner: ToolRunner,
        seconds: float,
        starting: Callable[[], None],
    ) -> None:
        self.gate, self.tool, self.runner = gate, tool, runner
        self.ran = False
        self.warnings: list[str] = []
        self._seconds, self._spent, self._starting = seconds, 0.0, starting

    def checkout(self, commit: str, module: Module, setup: ToolSetup) -> ModuleCheckout:
        def run(argv: Sequence[str], env: Mapping[str, str]) -> process.Result:
            return self._execute(argv, commit, module, env, None)

        project = self.runner.project(commit)
        return ModuleCheckout(project, module, self.runner.workspace, setup.go_flags, run)

    def run(self, checkout: ModuleCheckout, setup: ToolSetup, units: Sequence[str]) -> ToolOutput:
        """Examine files or package folders in the workspace."""
        commit = checkout.project.tree.commit

        def command(batch: Sequence[str], extras: CommandExtras) -> ToolOutput:
            def execute(argv: list[str], output: Path) -> process.Result:
                return self._execute(argv, commit, checkout.module, extras.env, output)

            return self._run_once(checkout.module, setup, batch, extras, execute)

        self.runner.checkout(commit)
        output = _in_batches(units, lambda batch: setup.run(checkout, batch, command))
        if self.gate.binding.takes == "packages":
            output.issues = at_real_places(output.issues, checkout, units)
        if not self.gate.shipped and (edited := self.runner.workspace.modified()):
            raise ToolError(f"the gate {self.gate.name} edited {edited[0]}; a gate may only read")
        return output

    def run_on_copies(
        self, commit: str, module: Module, setup: ToolSetup, files: Sequence[str]
    ) -> list[Finding]:
        """For a tool that reads nothing but the files that it is given."""
        tree = self.runner.project(commit).tree
        with tempfile.TemporaryDirectory(prefix="togi-") as temporary:
            root = Path(temporary).resolve()
            for path in files:
                write_whole(root / path, tree.read(path) or b"", durable=False)

            def execute(argv: list[str], _: Path) -> process.Result:
                with self._timed() as seconds:
                    env, timeout = toolchain.go_environment(), self.runner.time_for(seconds)
                    return process.run(argv, cwd=root / module.folder, env=env, timeout=timeout)

            output = _in_batches(
                files, lambda batch: self._run_once(module, setup, batch, CommandExtras(), execute)
            )
            return self.place(output.issues, commit, module, setup, root)

    def place(
        self,
        issues: Sequence[Issue],
        commit: str,
        module: Module,
        setup: ToolSetup,
        root: Path | None = None,
    ) -> list[Finding]:
        """The issues as findings, less those in files that are not written by hand."""
        project, root = self.runner.project(commit), root or self.runner.workspace.path
        lines = functools.lru_cache(maxsize=16)(lambda p: source_lines(project.tree.read(p) or b""))
        findings, tool = [], self.gate.binding.tool
        for issue in sorted(issues, key=lambda issue: issue.file):
            path = os.path.relpath(os.path.normpath(root / module.folder / issue.file), root)
            broken, committed = issue.rule_id == BUILD_ERROR, project.has(path)
            if path.split("/")[0] == ".." or not (broken or committed or (root / path).exists()):
                raise ToolError(f"{tool} reported {issue.file}, which is not in the commit")
            counts = committed and (setup.skips_generated or project.is_hand_written(path))
            if counts and not broken and issue.line > len(lines(path)):
                raise ToolError(f"{tool} reported line {issue.line} of {path}, which is shorter")
            if counts or broken:
                message = issue.message.replace(f"{root}/", "")
                placed = replace(issue, file=path, line=max(issue.line, 1), message=message)
                findings.append(self._finding(placed, lines(path)))
        return findings

    def _run_once(
        self,
        module: Module,
        setup: ToolSetup,
        units: Sequence[str],
        extras: CommandExtras,
        execute: Callable[[list[str], Path], process.Result],
    ) -> ToolOutput:
        binding, events = self.gate.binding, self.runner.run
        listed = tuple(map(module.relative, units))
        with tempfile.TemporaryDirectory(prefix="togi-", dir=self._scratch) as temporary:
            report = Path(temporary).resolve() / "report"
            values = {
                "files": listed,
                "packages": listed,
                "report": report,
                **extras.values,
                "build_tags": ",".join(self.runner.settings.build_tags),
                **templates.flatten({**binding.settings, **setup.settings}),
            }
            argv = [self.tool.path, *templates.render_command(binding.command, values)[1:]]
            argv += extras.arguments
            events.emit("gate:start", f"running {self.gate.name}", gate=self.gate.name)
            events.emit("gate:command", gate=self.gate.name, argv=argv[:200])
            self._starting()
            result = execute(argv, report.parent)
            events.emit("gate:finish", gate=self.gate.name)
            expected = (*binding.success_exit_codes, *binding.finding_exit_codes)
            if result.stopped or result.code not in expected:
                raise result.failure()
            text = result.error_text if binding.output == "stderr" else result.text
            if "report" in binding.variables:
                text = _read_report(report, result)
        output = normalize(binding, text)
        if result.code in binding.finding_exit_codes:
            # Lines, unlike a document, do not show that the tool got to the end.
            by_line = binding.normalizer.startswith("regex:") and binding.output == "stdout"
            if not output.issues or (by_line and meaningful_lines(binding, result.error_text)):
                raise result.failure()
        self.warnings += output.warnings
        return output

    @property
    def _scratch(self) -> Path | None:
        return None if self.gate.binding.self_contained else self.runner.workspace.scratch

    def _execute(
        self,
        argv: Sequence[str],
        commit: str,
        module: Module,
        env: Mapping[str, str],
        output: Path | None,
    ) -> process.Result:
        """`output` is the folder for the tool's report, and None when Go itself is asked."""
        self.runner.checkout(commit)
        with self._timed() as seconds:
            return self.runner.execute(
                argv,
                commit,
                None if module is NO_MODULE else module,
                seconds,
                {**_no_hooks(), **env},
                runs_code=output is not None and not self.gate.shipped,
                outputs=[output] if output else [],
            )

    @contextlib.contextmanager
    def _timed(self) -> Iterator[float]:
        """Yields the seconds that are left."""
        if self._spent >= self._seconds:
            raise ToolTimeout(f"timed out after {self._spent:.0f}s")
        started, self.ran = time.monotonic(), True
        try:
            yield self._seconds - self._spent
        finally:
            self._spent += time.monotonic() - started

    def _finding(self, issue: Issue, lines: list[str]) -> Finding:
        return Finding(
            gate=self.gate.name,
            rule_id=issue.rule_id,
            severity="error" if issue.rule_id == BUILD_ERROR else self._severity(issue.severity),
            file=issue.file,
            line=issue.line,
            end_line=issue.end_line,
            snippet="".join(lines[issue.line - 1 : issue.line])[:_SNIPPET_LIMIT],
            message=issue.message,
            measure=self._measure(issue),
            page=self.gate.binding.page_for(issue.rule_id),
            fix=issue.fix,
        )

    def _severity(self, word: str) -> Severity:
        mapped = self.gate.binding.severity_map
        return mapped.get(word) or _SEVERITIES.get(word.lower()) or mapped.get("default", "error")

    def _measure(self, issue: Issue) -> int | None:
        """A structural finding's size is the first number in its message."""
        if (
            self.gate.location != "entity"
            and issue.rule_id not in self.gate.binding.structural_rules
        ):
            return None
        number = re.search(r"\b\d+\b", issue.message)
        return int(number[0]) if number else 0


def _in_batches(units: Sequence[str], run: Callable[[Sequence[str]], ToolOutput]) -> ToolOutput:
    starts = range(0, len(units), _ARGUMENTS_PER_CALL)
    outputs = [run(units[start : start + _ARGUMENTS_PER_CALL]) for start in starts]
    issues = [issue for output in outputs for issue in output.issues]
    return ToolOutput(issues, compiled=all(output.compiled for output in outputs))


@functools.cache
def _no_hooks() -> dict[str, str]:
    """A branch can commit the folder of a bare git or a Mercurial repository, with its hooks.

    These variables keep a tool that asks about version control from running them.
    """
    key = "GOFLAGS", toolchain.build_identity()
    flags = cache.remembered(lambda: toolchain.go_settings("GOFLAGS"), *key)["GOFLAGS"]
    return {
        "GOFLAGS": f"{flags} -buildvcs=false".strip(),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "safe.bareRepository",
        "GIT_CONFIG_VALUE_0": "explicit",
    }


def _read_report(file: Path, result: process.Result) -> str:
    if not file.exists() or not file.stat().st_size:
        raise ToolError(f"{os.path.basename(result.argv[0])} wrote no report: {result.failure()}")
    if file.stat().st_size > process.OUTPUT_LIMIT:
        limit = f"the limit of {process.OUTPUT_LIMIT >> 20} MiB"
        raise ToolError(f"the report of {os.path.basename(result.argv[0])} is over {limit}")
    return file.read_text(encoding="utf-8", errors="replace")
