"""The one place that starts Go tests: for the suite, for a challenge and for the seal."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from togi import process
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.tests.run import TestId, TestRun
from togi.judge.built_files import built_files
from togi.judge.confinement import Launch, Rights
from togi.judge.tool_runner import ToolRunner
from togi.state.settings import Settings

# Stands for a test command that prints no `go test -json` events.
WHOLE_COMMAND = TestId("", "the test command")
_PACKAGES = re.compile(r"\./.*\.\.\.")
# The user's flags that apply to building a test binary, and to running one. 1 takes a value.
_BUILD_FLAGS = {"asan": 0, "msan": 0, "race": 0, "trimpath": 0, "ldflags": 1, "mod": 1, "tags": 1}
_RUN_FLAGS = {"short": 0, "skip": 1, "parallel": 1}
_BINARY_OUTPUT_LIMIT = 64 << 20


class TestBinary(NamedTuple):
    path: Path
    folder: str  # of the package whose tests it holds
    module: Module
    go_flags: str  # GOFLAGS, for its tests too, so that a program which they build is built alike


class TestRunner(NamedTuple):
    """Runs the tests of one commit."""

    runner: ToolRunner
    commit: str
    timeout: float | None = None  # in place of the test_timeout setting
    rights: Rights | None = None  # in place of those that the commit's code gets
    writable: Sequence[Path] = ()  # for what the tests hand back, such as a coverage profile

    def run_suite(
        self,
        folders: Iterable[str],
        flags: Sequence[str] = (),
        earlier: TestRun | None = None,
    ) -> TestRun:
        """A configured `go test` gets these packages and flags. Any other runs as written."""
        run, settings = TestRun(), self.runner.settings
        if not is_go_test(settings):
            _record(self._run_in_fresh_checkout(settings.test_command or (), None), None, run)
            return run
        project, took = self.runner.project(self.commit), (earlier or TestRun()).seconds
        for module, members in project.by_module(folders).items():
            # Go starts them in this order, and a slow one that starts last leaves cores idle.
            members.sort(key=lambda folder: -took.get(project.import_path(folder), 0))
            if packages := self.buildable(module, members):
                _record(self.run_packages(module, packages, flags), module, run)
        return run

    def run_packages(
        self, module: Module, packages: Sequence[str], flags: Sequence[str]
    ) -> process.Result:
        """`go test -json`, whatever the test command is."""
        words = go_test(self.runner.settings, "-json", *flags, *packages)[1:]
        return self._run_in_fresh_checkout([toolchain.go_program(), *words], module)

    def buildable(self, module: Module, folders: list[str]) -> list[str]:
        """The packages that Go builds here, as arguments."""
        tags = self.runner.settings.build_tags
        built = built_files(self.runner, self.commit, module, folders, tags)
        return [module.relative(folder) for folder in folders if built[folder]]

    def compile_ahead(self, folders: Iterable[str], flags: Sequence[str] = ()) -> None:
        """For a build unlike the baseline's, whose dependencies each run would compile anew.

        The compiler alone may write to Go's shared cache, and the tests then borrow from that.
        """
        if self.runner.is_confined:
            for module, members in self.runner.project(self.commit).by_module(folders).items():
                packages = map(module.relative, members)
                self._compile(module, [f"-o={os.devnull}", *flags, *packages], {})

    def build_binary(self, binary: TestBinary) -> process.Result:
        # With -cover, the go command would ignore an overlay and say nothing.
        words = ["-vet=off", "-cover=false", f"-o={binary.path}"]
        words += [binary.module.relative(binary.folder)]
        stripped = ["-ldflags=-s -w"] * ("ldflags" not in binary.go_flags)
        return self._compile(binary.module, words, {"GOFLAGS": binary.go_flags}, stripped)

    def run_binary(
        self, binary: TestBinary, flags: Sequence[str], env: Mapping[str, str]
    ) -> process.Result:
        """In the checkout as it is, which the caller keeps clean."""
        own = _configured_flags(self.runner.settings, _RUN_FLAGS)
        argv = [str(binary.path), "-test.v", "-test.paniconexit0"]
        argv += [*(f"-test.{flag.lstrip('-')}" for flag in own), *flags]
        return self._start(
            argv,
            binary.module,
            folder=binary.folder,
            env={"GOFLAGS": binary.go_flags, **env},
            output_limit=_BINARY_OUTPUT_LIMIT,
        )

    @property
    def _seconds(self) -> float:
        return self.timeout or self.runner.settings.test_timeout

    def _compile(
        self,
        module: Module,
        words: Sequence[str],
        env: Mapping[str, str],
        defaults: Sequence[str] = (),
    ) -> process.Result:
        """The user's own build flags outrank `defaults`, and `words` outrank both."""
        settings = self.runner.settings
        argv = [toolchain.go_program(), "test", "-c", *defaults, *settings.tag_flags]
        argv += [*_configured_flags(settings, _BUILD_FLAGS), *words]
        return self.runner.execute(argv, self.commit, module, self._seconds, env, runs_code=False)

    def _run_in_fresh_checkout(self, argv: Sequence[str], module: Module | None) -> process.Result:
        try:
            return self._start(argv, module, folder=module.folder if module else "", env={})
        finally:
            self.runner.invalidate()

    def _start(
        self,
        argv: Sequence[str],
        module: Module | None,
        *,
        folder: str,
        env: Mapping[str, str],
        output_limit: int = process.OUTPUT_LIMIT,
    ) -> process.Result:
        place = self.runner.checkout(self.commit) / folder
        launch = Launch(argv, place, module, env, self._seconds, self.writable, output_limit)
        return self.runner.start(launch, self.commit, self.rights)


def is_go_test(settings: Settings) -> bool:
    return (settings.test_command or ("go", "test"))[:2] == ("go", "test")


def go_test(settings: Settings, *ours: str) -> list[str]:
    """`go test` with the build tags, the user's own flags, and then our flags and packages."""
    words = [word for word in _configured_words(settings) if not _PACKAGES.fullmatch(word)]
    # What follows -args goes to the test binary.
    end = words.index("-args") if "-args" in words else len(words)
    return ["go", "test", *settings.tag_flags, *words[:end], *ours, *words[end:]]


def _configured_words(settings: Settings) -> list[str]:
    return list(settings.test_command or ())[2:] if is_go_test(settings) else []


def _configured_flags(settings: Settings, wanted: Mapping[str, int]) -> list[str]:
    words = _configured_words(settings)
    return [
        word if "=" in word else "=".join(words[at : at + 1 + wanted[name]])
        for at, word in enumerate(words)
        if word.startswith("-") and (name := word.lstrip("-").partition("=")[0]) in wanted
    ]


def _record(result: process.Result, module: Module | None, run: TestRun) -> None:
    known = len(run.outcomes)
    run.read(result.stdout)
    silent = len(run.outcomes) == known
    if result.stopped == "output" or (
        silent and not result.ok and (module or result.code == process.EXIT_NOT_FOUND)
    ):
        raise result.failure()
    if silent or not (result.ok or run.failures):
        run.outcomes[WHOLE_COMMAND] = "pass" if result.ok else "fail"
        run.output[WHOLE_COMMAND] = [str(result.failure())]
