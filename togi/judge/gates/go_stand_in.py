"""Setting up go_stand_in.sh, which stands between golangci-lint and Go for one run."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from togi.finding import digest
from togi.go import toolchain
from togi.go.modules import Module
from togi.judge.bench import Bench
from togi.state.files import private_folder, write_whole

_ASKED_BY_GOCRITIC = ("GOROOT", "GOPATH", "GOARCH", "GOOS", "CGO_ENABLED")
_TOOLCHAIN_TIMEOUT = 600  # Go may first download the release that go.mod names


class GoStandIn:
    def __init__(self, bench: Bench, commit: str, module: Module) -> None:
        argv = [toolchain.go_program(), "env", "-json", "GOCACHE", *_ASKED_BY_GOCRITIC]
        printed = bench.execute(argv, commit, module, _TOOLCHAIN_TIMEOUT).check().text
        self._real: dict[str, str] = json.loads(printed)
        self._workspace, self._module = bench.workspace, module
        self._folder = Path(tempfile.mkdtemp(dir=bench.workspace.scratch))
        self._answer("env -json GOCACHE GOROOT", printed)

    def environment(self) -> dict[str, str]:
        # go/importer runs GOROOT/bin/go, whatever PATH says.
        goroot = self._folder / "goroot"
        (private_folder(goroot / "bin") / "go").symlink_to(self._program())
        for entry in os.scandir(self._real["GOROOT"]):
            if entry.name != "bin":
                (goroot / entry.name).symlink_to(entry.path)
        return {
            "GOROOT": str(goroot),
            "PATH": os.pathsep.join([str(goroot / "bin"), *toolchain.search_folders()]),
            "TOGI_ANSWERS": str(self._folder),
            "TOGI_GO": toolchain.go_program(),
            "TOGI_GOROOT": self._real["GOROOT"],
        }

    def hide_sources_from_gocritic(self) -> None:
        """It then reads the compiled fmt and io, in place of type-checking them and the runtime."""
        said = self._real | {"GOROOT": str(self._folder / "none")}
        lines = "".join(f"{said[name]}\n" for name in _ASKED_BY_GOCRITIC)
        self._answer(f"env {' '.join(_ASKED_BY_GOCRITIC)}", lines)

    def steady_salt(self, gate: str) -> dict[str, bytes]:
        """The linter salts its cache with go.mod, so one new dependency would empty the cache.

        Its entries are already keyed by the content of every package that they depend on. So it
        is pointed at a copy without the dependencies. Returns that copy, for the workspace.
        """
        copy = os.path.join(self._module.folder, f".togi-{gate}.mod")
        self._answer("env -json GOMOD", json.dumps({"GOMOD": str(self._workspace.path / copy)}))
        return {copy: "".join(f"{line}\n" for line in self._module.dialect).encode()}

    def compile_copies(self, copies: Iterable[tuple[Path, bytes]]) -> None:
        """Go gets these in place of the files. The linter still reads the files."""
        replaced = {}
        for number, (path, content) in enumerate(copies):
            replaced[str(path)] = str(self._folder / f"{number}.go")
            Path(replaced[str(path)]).write_bytes(content)
        if replaced:
            self._answer("overlay.json", json.dumps({"Replace": replaced}))

    def _answer(self, question: str, answer: str) -> None:
        (self._folder / question).write_bytes(os.fsencode(answer))

    def _program(self) -> Path:
        script = Path(__file__).with_suffix(".sh").read_text()
        # Kept between runs, since macOS vets each new executable.
        program = self._workspace.slot / f"go-{digest(script)[:12]}"
        if not program.exists():
            write_whole(program, script.encode(), mode=0o700)
        return program
