"""How one run of golangci-lint is started, once the shortcuts have had their say."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from togi.finding import digest
from togi.go import toolchain
from togi.go.compiler import CompilerOptions
from togi.go.module_checkout import ModuleCheckout
from togi.golangci.config_file import ConfigFile
from togi.state.files import private_folder, write_whole


@dataclass
class LinterLaunch:
    checkout: ModuleCheckout
    config: ConfigFile
    package_count: int
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # to add to the workspace, by path
    # The rest work through go_wrapper.sh, which stands between the linter and Go.
    answers: dict[str, str] = field(default_factory=dict)  # by the arguments of `go`
    gcflags: str = ""
    remembered: Path | None = None  # where answers last from run to run, if any are remembered
    keeps_listings: bool = False
    listings: list[str] = field(default_factory=list)  # of packages with tests, after the run

    @contextlib.contextmanager
    def wrapped(self) -> Iterator[dict[str, str]]:
        """Yields the variables that make the linter find the wrapper, if a shortcut needs it."""
        if not (self.answers or self.gcflags or self.remembered or self.keeps_listings):
            yield {}
            return
        checkout, path = self.checkout, os.pathsep.join(toolchain.search_folders())
        goroot = _goroot_with_wrapper(Path(checkout.go_env["GOROOT"]), checkout.workspace.slot)
        with tempfile.TemporaryDirectory(dir=checkout.workspace.scratch) as folder:
            for question, answer in self.answers.items():
                Path(folder, question).write_bytes(os.fsencode(answer))
            yield {
                "GOROOT": str(goroot),
                "PATH": f"{goroot / 'bin'}{os.pathsep}{path}",
                "TOGI_FLAG": "".join(CompilerOptions(self.gcflags).flags),
                "TOGI_GO": toolchain.go_program(),
                "TOGI_GOROOT": checkout.go_env["GOROOT"],
                "TOGI_MODULE": str(checkout.path),
                "TOGI_PATH": path,
                "TOGI_REMEMBERED": str(self.remembered or ""),
                "TOGI_RUN": folder,
            }
            kept = Path(folder).glob("*.with-tests") if self.keeps_listings else ()
            self.listings = [file.read_text(errors="replace") for file in kept]


def _goroot_with_wrapper(real: Path, slot: Path) -> Path:
    """Links to the real one, but for bin/go: go/importer runs that, whatever PATH says."""
    script = Path(__file__).with_name("go_wrapper.sh").read_text()
    entries = sorted(set(real.iterdir()) - {real / "bin"})
    goroot = slot / f"goroot-{digest(script, *map(str, entries))[:12]}"
    if not (goroot / "bin" / "go").exists():
        for entry in entries:
            with contextlib.suppress(FileExistsError):
                (private_folder(goroot) / entry.name).symlink_to(entry)
        write_whole(goroot / "bin" / "go", script.encode(), mode=0o700)
    return goroot
