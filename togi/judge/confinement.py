"""The sandbox for tests that run code nobody has read: a mutant's, or a challenger's."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from togi import sandbox
from togi.go import toolchain
from togi.go.modules import Module
from togi.judge.suite import Wrapper, is_go_test
from togi.judge.tool_runner import ToolRunner
from togi.state.files import private_folder
from togi.state.folders import cache_folder, config_folder, state_folder
from togi.state.settings import Settings

_PASSED_ON = (
    "CC", "CGO_ENABLED", "CI", "CXX", "GODEBUG", "GOEXPERIMENT", "GOFLAGS", "GOMAXPROCS", "GOWORK",
    "LANG", "LC_ALL", "LD_LIBRARY_PATH", "LOGNAME", "TZ", "USER",
)  # fmt: skip


def why_no_sandbox(settings: Settings) -> str | None:
    """None when tests may run: bubblewrap works, or the user has done without it."""
    if settings.sandbox == "off" or (reason := sandbox.why_unavailable()) is None:
        return None
    return f'{reason}; `sandbox = "off"` in your own settings runs the tests unconfined'


class Confinement:
    """Only compiled tests are confined. Compiling runs none of them, so it keeps its warm cache."""

    def __init__(self, runner: ToolRunner) -> None:
        workspace, user = runner.workspace, runner.user
        go = toolchain.go_settings("GOROOT", "GOMODCACHE")
        build_cache = private_folder(workspace.slot / "go-build")  # for tests that call `go`
        self.shared = private_folder(workspace.scratch / "confined")  # both sides may write here
        self._checkout = workspace.path
        self._writable = [self.shared, build_cache]
        # The workspace's git directory borrows from two stores of objects.
        objects = [workspace.repository.git_dir / "objects", user.common_dir / "objects"]
        self._readable = [workspace.slot, *objects, *map(Path, go.values())]
        private = [Path.home(), user.root, config_folder(), state_folder(), cache_folder()]
        temporary = map(Path, ("/run", "/tmp", "/var/tmp"))
        self._hidden = [path for path in (*private, *temporary) if path != Path("/")]
        self._variables = {
            "PATH": os.pathsep.join([f"{go['GOROOT']}/bin", *toolchain.search_folders()]),
            "HOME": str(Path.home()),
            "GOCACHE": str(build_cache),
            "GOMODCACHE": go["GOMODCACHE"],
            "GOPROXY": "off",
            "GOTOOLCHAIN": "local",
        }

    def environment(self, outside: Mapping[str, str]) -> dict[str, str]:
        """To start bubblewrap with: what it is given can be read inside, under /proc."""
        return {name: outside[name] for name in _PASSED_ON if name in outside} | self._variables

    def command(self, argv: Sequence[str | Path], *, may_write: bool = True) -> list[str]:
        """Runs `argv` in the folder that it is started in. `may_write` is about the checkout."""
        return sandbox.wrap(
            argv,
            writable=[*self._writable, *[self._checkout] * may_write],
            readable=self._readable,
            hidden=self._hidden,
        )


def confined(runner: ToolRunner) -> Wrapper:
    """For `run_tests(..., wrap=confined(runner))`."""
    if runner.settings.sandbox == "off":
        return lambda argv, _: argv
    confinement = Confinement(runner)

    def wrap(argv: list[str], _: Module | None) -> list[str]:
        variables = confinement.environment(os.environ)
        bare = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
        if not is_go_test(runner):
            return [*bare, *confinement.command(argv)]
        exec_flag = " ".join(map(_quoted_for_go, [*bare, *confinement.command([])]))
        return ["env", f"GOTMPDIR={confinement.shared}", *argv[:2], f"-exec={exec_flag}", *argv[2:]]

    return wrap


def _quoted_for_go(word: str) -> str:
    # The go command knows both kinds of quote, and no escapes.
    return f'"{word}"' if "'" in word else f"'{word}'"
