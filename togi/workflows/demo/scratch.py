"""A throwaway repository with a remote, apart from the user's settings and state."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from togi import process
from togi.git.store import IDENTITY
from togi.go import toolchain
from togi.sandbox.backends import why_unavailable
from togi.state.files import write_whole

# Each call hands over the next prepared answer: Go files, a reply, or both.
_AGENT = """\
cat > /dev/null
sleep "${1:-0}"
for answer in "$(dirname "$0")"/answer-*; do
    find "$answer" -name '*.go' -exec cp {} . ';' -o -name reply -exec cat {} ';'
    rm -r "$answer"
    break
done
"""


@dataclass(frozen=True)
class Scratch:
    root: Path
    env: dict[str, str]

    @property
    def repository(self) -> Path:
        return self.root / "shop"

    def write(self, files: Mapping[str, str], folder: Path | None = None) -> None:
        for name, text in files.items():
            write_whole(
                (folder or self.repository) / name, text.encode(), mode=0o644, durable=False
            )

    def agent(self, name: str, answers: Sequence[Mapping[str, str]]) -> Path:
        """A shell script that plays an agent. Its argument, if any, is the seconds to take."""
        folder = self.root / name
        self.write({"scripted.sh": _AGENT}, folder)
        for number, files in enumerate(answers):
            self.write(files, folder / f"answer-{number:02}")
        return folder / "scripted.sh"

    def git(self, *arguments: str) -> None:
        process.run(["git", *arguments], cwd=self.repository, env=self.env, timeout=60).check()

    def commit(self, files: Mapping[str, str], message: str) -> None:
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)

    def run(self, *argv: str) -> int:
        """Run git or togi on the user's terminal, as they would."""
        program = [sys.executable, "-P", "-m", "togi"] if argv[0] == "togi" else [argv[0]]
        return process.run_attached([*program, *argv[1:]], cwd=self.repository, env=self.env)


@contextlib.contextmanager
def scratch_world() -> Iterator[Scratch]:
    """An empty repository on `main`, whose `origin` is a local folder. togi's tools are shared."""
    with tempfile.TemporaryDirectory(prefix="togi-demo-") as folder:
        root = Path(folder).resolve()
        env = toolchain.go_environment(
            **IDENTITY,
            **toolchain.go_settings("GOENV"),
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_PAGER="cat",
            XDG_CONFIG_HOME=str(root / "config"),
            XDG_STATE_HOME=str(root / "state"),
        )
        scratch = Scratch(root, env)
        scratch.write({"go.mod": "module example.com/shop\n\ngo 1.22\n"})
        if why_unavailable():
            # The only code that a demo runs is its own.
            scratch.write({"config/togi/config.toml": 'sandbox = "off"\n'}, root)
        scratch.git("init", "--quiet", "--initial-branch=main")
        scratch.git("init", "--quiet", "--bare", "../origin.git")
        scratch.git("remote", "add", "origin", "../origin.git")
        yield scratch
