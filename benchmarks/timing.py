"""Timing whole commands, each side with caches of its own."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_PLACES = (
    "GOCACHE", "GOLANGCI_LINT_CACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME",
    "PRE_COMMIT_HOME",
)  # fmt: skip


@dataclass(frozen=True)
class Timed:
    wall: float
    cpu: float
    peak_mb: float  # of the largest process
    code: int
    stdout: str
    stderr: str

    def expect(self, *codes: int) -> "Timed":
        if self.code not in codes:
            raise SystemExit(f"exit {self.code}:\n{self.stdout[-3000:]}\n{self.stderr[-3000:]}")
        return self


def timed(*argv: object, cwd: Path, env: dict[str, str], stdin: str = "") -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("in", "out", "err")]
        files[0].write_text(stdin)
        with files[0].open() as source, files[1].open("w") as out, files[2].open("w") as err:
            started = time.perf_counter()
            child = subprocess.Popen(
                list(map(str, argv)), cwd=cwd, env=env, stdin=source, stdout=out, stderr=err
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        printed = [file.read_text(errors="replace") for file in files[1:]]
        return Timed(wall, usage.ru_utime + usage.ru_stime, peak, child.returncode, *printed)


def own_caches(folder: Path, names: Sequence[str] = _PLACES) -> dict[str, str]:
    """An environment that shares nothing with the other side but downloaded modules."""
    env = os.environ | {name: str(folder / name.lower()) for name in names}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.com"}
    return env


def git(folder: Path, *arguments: object) -> str:
    return timed("git", *arguments, cwd=folder, env=own_caches(folder)).expect(0).stdout.strip()
