"""The environment that makes golangci-lint report everything, and do no needless work."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from togi.finding import digest
from togi.go import toolchain
from togi.go.modules import Module
from togi.judge.bench import Bench
from togi.judge.gates.linter_config import LinterConfig
from togi.state.files import private_folder, write_whole

# Before this release, the linter's cache replayed findings with another checkout's paths.
_SHAREABLE_CACHE = (2, 13, 0)
_ASKED_BY_GOCRITIC = ("GOROOT", "GOPATH", "GOARCH", "GOOS", "CGO_ENABLED")


def linter_environment(workspace_slot: Path, version: tuple[int, ...] | None) -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # The linter and the compiler spend a fifth of their time on collecting garbage.
    env = {"GOGC": "300", "GOMEMLIMIT": str(memory // 3)}
    env = {name: os.environ.get(name, value) for name, value in env.items()}
    env |= {"GOLANGCI_DIFF_PROCESSOR_PATCH": "", "FAIL_ON_WARNINGS": ""}
    if (version or ()) < _SHAREABLE_CACHE:
        env["GOLANGCI_LINT_CACHE"] = str(workspace_slot / "lint-cache")
    return env


def go_stand_in(
    bench: Bench, commit: str, module: Module, config: LinterConfig, gate: str
) -> tuple[dict[str, str], dict[str, bytes]]:
    """Put go_stand_in.sh between the linter and Go, for one run.

    Returns the environment, and the files that the workspace must hold meanwhile.
    """
    argv = [toolchain.go_program(), "env", "-json", "GOCACHE", *_ASKED_BY_GOCRITIC]
    real = json.loads(bench.execute(argv, commit, module, 600).check().text)
    folder = Path(tempfile.mkdtemp(dir=bench.workspace.scratch))
    # go/importer runs GOROOT/bin/go, whatever PATH says.
    goroot = _goroot_with_stand_in(folder / "goroot", real["GOROOT"], bench.workspace.slot)
    places = {"GOCACHE": real["GOCACHE"], "GOROOT": str(goroot)}
    answers, files = {"env -json GOCACHE GOROOT": json.dumps(places)}, {}
    if not config.has_own_rules:
        # Given no source, gocritic reads compiled packages in place of type-checking fmt anew.
        said: Mapping[str, str] = real | {"GOROOT": str(folder / "none")}
        lines = "".join(f"{said[name]}\n" for name in _ASKED_BY_GOCRITIC)
        answers[f"env {' '.join(_ASKED_BY_GOCRITIC)}"] = lines
    if not config.reads_go_mod:
        # The linter salts its cache with go.mod, so one new dependency would empty it. Entries
        # are keyed by each dependency's content anyway, so it gets a copy that lists none.
        copy = os.path.join(module.folder, f".togi-{gate}.mod")
        files[copy] = "".join(f"{line}\n" for line in module.dialect).encode()
        answers["env -json GOMOD"] = json.dumps({"GOMOD": str(bench.workspace.path / copy)})
    for question, answer in answers.items():
        (folder / question).write_bytes(os.fsencode(answer))
    env = {
        "PATH": os.pathsep.join([str(goroot / "bin"), *toolchain.search_folders()]),
        "TOGI_ANSWERS": str(folder),
        "TOGI_GO": toolchain.go_program(),
        "TOGI_GOROOT": real["GOROOT"],
    }
    return env, files


def _goroot_with_stand_in(goroot: Path, real: str, workspace_slot: Path) -> Path:
    script = Path(__file__).with_name("go_stand_in.sh").read_text()
    # Kept between runs, since macOS vets each new executable.
    program = workspace_slot / f"go-{digest(script)[:12]}"
    if not program.exists():
        write_whole(program, script.encode(), mode=0o700)
    (private_folder(goroot / "bin") / "go").symlink_to(program)
    for entry in os.scandir(real):
        if entry.name != "bin":
            (goroot / entry.name).symlink_to(entry.path)
    return goroot
