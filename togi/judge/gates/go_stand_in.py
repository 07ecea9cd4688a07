"""Setting up go_stand_in.sh, which stands between golangci-lint and Go for one run."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from togi.finding import digest
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.overlay import write_overlay
from togi.judge.tool_runner import ToolRunner
from togi.state.files import private_folder, write_whole

_ASKED_BY_GOCRITIC = ("GOROOT", "GOPATH", "GOARCH", "GOOS", "CGO_ENABLED")
# With no code in the result, importers are compiled again only if its declarations differ.
_CHECKING_FLAG = "-gcflags=./...=-l -dwarf=false -linkobj=/dev/null"
_TOOLCHAIN_TIMEOUT = 600  # Go may first download the release that go.mod names


class GoStandIn:
    def __init__(self, runner: ToolRunner, commit: str, module: Module) -> None:
        argv = [toolchain.go_program(), "env", "-json", "GOCACHE", *_ASKED_BY_GOCRITIC]
        printed = runner.execute(argv, commit, module, _TOOLCHAIN_TIMEOUT).check().text
        self._real: dict[str, str] = json.loads(printed)
        self._workspace, self._module = runner.workspace, module
        self._folder = Path(tempfile.mkdtemp(dir=runner.workspace.scratch))
        self._answer("env -json GOCACHE GOROOT", printed)
        self.program = self._goroot() / "bin" / "go"

    def environment(self) -> dict[str, str]:
        goroot, path = self.program.parents[1], os.pathsep.join(toolchain.search_folders())
        return {
            "GOROOT": str(goroot),
            "PATH": f"{goroot / 'bin'}{os.pathsep}{path}",
            "TOGI_ANSWERS": str(self._folder),
            "TOGI_FLAG": _CHECKING_FLAG,
            "TOGI_GO": toolchain.go_program(),
            "TOGI_GOROOT": self._real["GOROOT"],
            "TOGI_MODULE": str(self._workspace.path / self._module.folder),
            "TOGI_PATH": path,
        }

    def hide_sources_from_gocritic(self) -> None:
        """It then reads the compiled fmt and io, in place of type-checking them and the runtime."""
        said = self._real | {"GOROOT": str(self._folder / "none")}
        lines = "".join(f"{said[name]}\n" for name in _ASKED_BY_GOCRITIC)
        self._answer(f"env {' '.join(_ASKED_BY_GOCRITIC)}", lines)

    def show_as_go_mod(self, path: str) -> None:
        """For the linter's own question only. Go still reads the real one."""
        said = json.dumps({"GOMOD": str(self._workspace.path / path)})
        self._answer("env -json GOMOD", f"{said}\n")

    def compile_copies(self, copies: Iterable[tuple[str, Path]]) -> None:
        """Go gets these in place of the files. The linter still reads the files."""
        write_overlay(self._folder, self._workspace.path, copies)

    def list_ahead(self, question: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        """What to put before the linter's command, and in its environment, for an early answer."""
        return [str(self.program), "--list-ahead"], {"TOGI_EXPECTED": "\n".join(question)}

    def listing_flags(self) -> list[str]:
        """How the linter asked for its packages, if it did."""
        asked = self._folder / "asked"
        words = os.fsdecode(asked.read_bytes()).splitlines() if asked.exists() else []
        return words[: words.index("--") + 1] if "--" in words else []

    def _answer(self, question: str, answer: str) -> None:
        (self._folder / question).write_bytes(os.fsencode(answer))

    def _goroot(self) -> Path:
        """Links to the real one, but for bin/go: go/importer runs that, whatever PATH says."""
        script = Path(__file__).with_suffix(".sh").read_text()
        real = sorted(
            set(Path(self._real["GOROOT"]).iterdir()) - {Path(self._real["GOROOT"], "bin")}
        )
        goroot = self._workspace.slot / f"goroot-{digest(script, *map(str, real))[:12]}"
        if not (goroot / "bin" / "go").exists():
            for entry in real:
                with contextlib.suppress(FileExistsError):
                    (private_folder(goroot) / entry.name).symlink_to(entry)
            write_whole(goroot / "bin" / "go", script.encode(), mode=0o700)
        return goroot
