"""Running a gate's command once, and placing what it reports in the commit."""

import contextlib
import functools
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from togi import process
from togi.errors import ToolError
from togi.finding import BUILD_ERROR, Finding, Severity
from togi.git.change import Change
from togi.go import toolchain
from togi.go.header import source_lines
from togi.go.modules import Module
from togi.judge.gates import templates
from togi.judge.gates.definitions import Gate
from togi.judge.gates.linter_config import LinterConfig
from togi.judge.gates.linter_environment import Launch, linter_environment
from togi.judge.gates.normalizers import Issue, Output, meaningful_lines, normalize
from togi.judge.gates.tools import Tool
from togi.judge.gates.trimming import Trim
from togi.judge.tool_runner import ToolRunner
from togi.state.files import write_whole

_SEVERITIES: dict[str, Severity] = {
    "error": "error", "warning": "warning", "info": "info", "note": "info", "none": "info",
}  # fmt: skip
_SNIPPET_LIMIT = 64 * 1024


class Reported(NamedTuple):
    findings: list[Finding]
    warnings: list[str]
    misplaced: list[str]  # what was wrong with each issue that lies nowhere in the commit


class Invocation(NamedTuple):
    gate: Gate
    tool: Tool
    runner: ToolRunner
    change: Change
    commit: str
    module: Module | None
    config: LinterConfig
    more_arguments: tuple[str, ...] = ()
    cache_generation: str = ""  # in place of the one that runs share

    @property
    def values(self) -> dict[str, object]:
        """The variables that do not depend on where the command runs."""
        binding = self.gate.binding
        configured = {
            name: value
            for name, key in binding.linter_settings.items()
            if name not in self.gate.chosen_settings
            and (value := self.config.get(f"linters.settings.{binding.linter}.{key}"))
        }
        return {
            "build_tags": ",".join(self.runner.settings.build_tags),
            **templates.flatten(binding.settings | configured),
        }

    @property
    def build_tags(self) -> list[str]:
        return self.config.build_tags(self.runner.settings)

    def run(
        self, units: Mapping[str, Trim], timeout: float, starting: Callable[[], None]
    ) -> Reported:
        """Examine these files or package folders. `starting` is called just before the tool."""
        binding = self.gate.binding
        with tempfile.TemporaryDirectory(prefix="togi-") as temporary:
            scratch = Path(temporary).resolve()
            root = self._copy(units, scratch / "files") if binding.self_contained else None
            result = self._execute(units, root, scratch / "report", timeout, starting)
            text = result.error_text if binding.output == "stderr" else result.text
            if "report" in binding.variables:
                text = _read_report(scratch / "report", result)
        output = normalize(binding, text)
        if result.code in binding.finding_exit_codes:
            # Lines, unlike a document, do not show that the tool got to the end.
            by_line = binding.normalizer.startswith("regex:") and binding.output == "stdout"
            if not output.issues or (by_line and meaningful_lines(binding, result.error_text)):
                raise result.failure()
        return self.place(output, root or self.runner.workspace.path)

    def place(self, output: Output, root: Path) -> Reported:
        project = self.runner.project(self.commit)
        lines = functools.lru_cache(maxsize=16)(lambda p: source_lines(project.tree.read(p) or b""))
        start = root / (self.module.folder if self.module else "")
        reported = Reported([], output.warnings, [])
        for issue in output.issues:
            path = os.path.relpath(os.path.normpath(start / issue.file), root)
            broken, committed = issue.rule_id == BUILD_ERROR, project.has(path)
            if path.split("/")[0] == ".." or not (broken or committed or (root / path).exists()):
                reported.misplaced.append(f"reported {issue.file}, which is not in the commit")
            elif not (broken or (committed and project.is_hand_written(path))):
                continue
            elif not broken and issue.line > len(lines(path)):
                reported.misplaced.append(f"reported line {issue.line} of {path}, which is shorter")
            else:
                message = issue.message.replace(f"{root}/", "")
                placed = replace(issue, file=path, line=max(issue.line, 1), message=message)
                reported.findings.append(self._finding(placed, lines(path)))
        return reported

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

    def _execute(
        self,
        units: Mapping[str, Trim],
        copy: Path | None,
        report: Path,
        timeout: float,
        starting: Callable[[], None],
    ) -> process.Result:
        binding, module = self.gate.binding, self.module or Module("", frozenset())
        listed = tuple(map(module.relative, units))
        values = {"files": listed, "packages": listed, "report": report, **self.values}
        if copy:
            starting()
            env, seconds = toolchain.go_environment(), self.runner.time_for(timeout)
            result = process.run(
                self._argv(values), cwd=copy / module.folder, env=env, timeout=seconds
            )
        else:
            with self._prepared_workspace(units, values) as launch:
                starting()
                argv = self._argv(values)
                whole = [*launch.launcher, *argv]
                result = self.runner.execute(whole, self.commit, self.module, timeout, launch.env)
                result = result._replace(argv=tuple(argv))
        expected = (*binding.success_exit_codes, *binding.finding_exit_codes)
        if result.stopped or result.code not in expected:
            raise result.failure()
        return result

    @contextlib.contextmanager
    def _prepared_workspace(
        self, units: Mapping[str, Trim], values: dict[str, object]
    ) -> Iterator[Launch]:
        """Show the tool the files that it should see. Yields how to start it."""
        root, binding = self.runner.checkout(self.commit), self.gate.binding
        files = {path: cut.content for trim in units.values() for path, cut in trim.items()}
        if "lint_config" in binding.variables:
            tree = self.runner.project(self.commit).tree
            values["lint_config"], config_files = self.config.placed(root, tree, self.gate.name)
            files |= config_files
        with self.runner.workspace.overlaid(files):
            if binding.normalizer != "golangci-json":
                yield Launch()
                return
            with linter_environment(self, units) as launch:
                yield launch

    def _argv(self, values: dict[str, object]) -> list[str]:
        argv = [self.tool.path, *templates.render_command(self.gate.binding.command, values)[1:]]
        argv += self.more_arguments
        self.runner.run.emit("gate:command", gate=self.gate.name, argv=argv[:200])
        return argv

    def _copy(self, files: Iterable[str], folder: Path) -> Path:
        tree = self.runner.project(self.commit).tree
        for path in files:
            write_whole(folder / path, tree.read(path) or b"", durable=False)
        return folder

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


def _read_report(file: Path, result: process.Result) -> str:
    if not file.exists() or not file.stat().st_size:
        raise ToolError(f"{os.path.basename(result.argv[0])} wrote no report: {result.failure()}")
    if file.stat().st_size > process.OUTPUT_LIMIT:
        raise ToolError(f"the report is over the limit of {process.OUTPUT_LIMIT >> 20} MiB")
    return file.read_text(encoding="utf-8", errors="replace")
