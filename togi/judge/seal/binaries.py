"""Test binaries with mutants compiled in, through an overlay that leaves the checkout as it is."""

import os
import re
import shlex
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from togi import process
from togi.errors import ToolError
from togi.go import paths, toolchain
from togi.go.modules import Module
from togi.go.mutants import switch as mutant_switch
from togi.go.mutants.mutant import Mutant
from togi.go.overlay import overlay_sources
from togi.judge.seal.budget import Budget
from togi.judge.test_runner import TestBinary, TestRunner
from togi.judge.tool_runner import ToolRunner

_ERROR = re.compile(r"(?m)^(\S.*?\.go):(\d+)(?::\d+)?: ")


class BuildFailed(ToolError):
    """The tests of a package do not compile, whatever is done about the mutants."""


class MutantCompiler:
    """`numbers` are the mutants behind the switch. One that will not compile there is dropped."""

    def __init__(
        self,
        runner: ToolRunner,
        commit: str,
        mutants: Sequence[Mutant],
        budget: Budget,
        folder: Path,
    ) -> None:
        self._runner, self._commit, self._budget, self._folder = runner, commit, budget, folder
        self._project = runner.project(commit)
        self._own_flags = toolchain.go_settings("GOFLAGS")["GOFLAGS"]
        self.numbers = {mutant: number for number, mutant in enumerate(mutants, 1)}
        self.unused_number = len(mutants) + 1
        self._switched_flags: list[str] = []  # the same for every package

    def switched(self, folder: str) -> TestBinary:
        while True:
            self._switched_flags = self._switched_flags or self._flags(self._switched_sources())
            binary, result = self._build(folder, self._switched_flags)
            if result.ok:
                return binary
            if not (culprits := self._blame(result.error_text, binary.module)):
                raise BuildFailed(f"{folder or '.'} does not build: {result.failure()}")
            self.numbers = {m: n for m, n in self.numbers.items() if m not in culprits}
            self._switched_flags = []

    def alone(self, folder: str, mutant: Mutant) -> TestBinary | None:
        """None if this mutant does not compile."""
        mutated = mutant.applied_to(self._source(mutant.path))
        binary, result = self._build(folder, self._flags({mutant.path: mutated}))
        return binary if result.ok else None

    def _source(self, path: str) -> bytes:
        return self._project.tree.read(path) or b""

    def _module(self, folder: str) -> Module:
        return next(iter(self._project.by_module([folder])))

    def _switched_sources(self) -> dict[str, bytes]:
        by_path: dict[str, dict[Mutant, int]] = {}
        for mutant, number in self.numbers.items():
            by_path.setdefault(mutant.path, {})[mutant] = number
        sources = {}
        for path, numbers in by_path.items():
            module = self._module(paths.folder_of(path))
            sources[path] = mutant_switch.switched(self._source(path), numbers, module.path)
            switch = module.resolve(f"{mutant_switch.FOLDER}/switch.go")
            sources[switch] = mutant_switch.SOURCE.encode()
        return sources

    def _flags(self, sources: Mapping[str, bytes]) -> list[str]:
        place = Path(tempfile.mkdtemp(dir=self._folder))
        overlay = overlay_sources(place, self._runner.workspace.path, sources)
        return [f"-overlay={overlay}", *self._language_flags(sources)]

    def _build(self, folder: str, flags: Sequence[str]) -> tuple[TestBinary, process.Result]:
        module = self._module(folder)
        place = Path(tempfile.mkdtemp(dir=self._folder))
        go_flags = " ".join([self._own_flags, *map(shlex.quote, flags)]).strip()
        name = self._project.import_path(folder).rpartition("/")[2]
        binary = TestBinary(place / f"{name}.test", folder, module, go_flags)
        result = TestRunner(self._runner, self._commit, self._budget.left()).build_binary(binary)
        self._budget.left()
        return binary, result

    def _language_flags(self, mutated: Iterable[str]) -> list[str]:
        """The switch needs generics, which a module from before Go 1.18 would forbid."""
        return [
            f"-gcflags={self._project.import_path(folder)}=-lang=go1.18"
            for folder in sorted(set(map(paths.folder_of, mutated)))
            if _minor_version(self._module(folder)) < 18
        ]

    def _blame(self, errors: str, module: Module) -> set[Mutant]:
        """For each error, the likeliest mutants of its line, or else those of its function."""
        culprits: set[Mutant] = set()
        for name, line in _ERROR.findall(errors):
            whole = os.path.normpath(self._runner.workspace.path / module.folder / name)
            path = self._path_in_repository(whole)
            earlier = [m for m in self.numbers if m.path == path and m.line <= int(line)]
            on_line = [mutant for mutant in earlier if mutant.line == int(line)]
            sums = [mutant for mutant in on_line if mutant.kind == "arithmetic"]
            culprits.update(
                sums or on_line or (m for m in earlier if m.entity == earlier[-1].entity)
            )
        return culprits

    def _path_in_repository(self, whole: str) -> str:
        copies = re.escape(str(self._folder))
        checkout = re.escape(str(self._runner.workspace.path))
        return re.sub(f"^({copies}/[^/]+/tree|{checkout})/", "", whole)


def _minor_version(module: Module) -> int:
    version = next((words[-1] for words in module.directives if words[0] == "go"), "1.16")
    return int(re.findall(r"\d+", f"{version}.0")[1])
