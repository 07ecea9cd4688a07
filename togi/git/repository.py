"""A git repository: running git in it, and reading its objects."""

import atexit
import functools
import hashlib
import os
import subprocess
import threading
from collections.abc import Mapping
from pathlib import Path

from togi import process
from togi.errors import ToolError, UsageError
from togi.threads import Started

GIT_TIMEOUT = 600
FILE_SIZE_LIMIT = 64 * 1024 * 1024

# togi's own git calls must fire none of the user's hooks, and start no daemon.
_OPTIONS = (
    "--no-replace-objects",
    "--no-optional-locks",
    *("-c", "core.hooksPath=/dev/null"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "gc.auto=0"),
    *("-c", "maintenance.auto=false"),
)
_ONE_OFF_SETTINGS = ("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS")


class Repository:
    def __init__(
        self,
        root: Path,  # the work tree, or the git directory when there is none
        git_dir: Path,
        common_dir: Path,
        object_format: str,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.root, self.git_dir, self.common_dir = root, git_dir, common_dir
        self.object_format, self.env = object_format, env or {}
        self._uncommitted: Started[list[str]] | None = None
        self._reading = threading.Lock()

    @classmethod
    def find(cls, folder: Path, env: Mapping[str, str] = os.environ) -> "Repository":
        """The repository that git would use here, honouring what a hook's caller exported."""
        questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"]
        argv = ["git", "rev-parse", "--path-format=absolute", *questions]
        answer = process.run(argv, cwd=folder, env=env, timeout=GIT_TIMEOUT)
        if answer.code == process.EXIT_NOT_FOUND:
            raise ToolError("git is not on PATH; install git 2.31 or newer")
        if not answer.ok:
            said = answer.error_text.strip().removeprefix("fatal: ")
            raise UsageError(f"run togi inside the work tree of a git repository ({said})")
        if answer.stdout.startswith(b"--"):  # git echoes an option that it does not know
            raise ToolError("this git is too old; install git 2.31 or newer")
        root, git_dir, common_dir, object_format = os.fsdecode(answer.stdout).splitlines()
        # `git -c user.name=... push` and CI's safe.directory arrive in these.
        own = {name: env[name] for name in _ONE_OFF_SETTINGS if name in env}
        own["GIT_WORK_TREE"] = root
        return cls(Path(root), Path(git_dir), Path(common_dir), object_format, own)

    def argv(self, *arguments: str | Path) -> list[str]:
        return ["git", *_OPTIONS, f"--git-dir={self.git_dir}", *map(str, arguments)]

    def run(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        finish: bool = False,
    ) -> process.Result:
        return process.run(
            self.argv(*arguments),
            cwd=cwd or self.root,
            env=process.environment(**{**self.env, **(env or {})}),
            stdin=stdin,
            timeout=GIT_TIMEOUT,
            finish=finish,
        )

    def output(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> bytes:
        result = self.run(*arguments, stdin=stdin, env=env, cwd=cwd)
        if not result.ok:
            said = result.error_text.strip() or result.failure()
            raise ToolError(f"git {arguments[0]} failed: {said}")
        return result.stdout

    def line(
        self, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> str:
        return os.fsdecode(self.output(*arguments, stdin=stdin, env=env)).removesuffix("\n")

    @property
    def empty_tree(self) -> str:
        return hashlib.new(self.object_format, b"tree 0\0").hexdigest()

    @property
    def is_shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    def commit_id(self, revision: str) -> str | None:
        """The commit that a branch, tag or expression names, if it names one."""
        found = None if "\n" in revision else self.lookup(f"{revision}^{{commit}}")
        return found[0] if found else None

    def head(self) -> str:
        if commit := self.commit_id("HEAD"):
            return commit
        raise UsageError("this branch has no commit yet, and togi judges commits")

    def current_branch(self) -> str | None:
        name = os.fsdecode(self.run("symbolic-ref", "--quiet", "HEAD").stdout).strip()
        return name.removeprefix("refs/heads/") or None

    def uncommitted_go_files(self) -> Started[list[str]]:
        """The Go files that are staged, edited or untracked. The first call starts the search."""

        def search() -> list[str]:
            options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
            rows = os.fsdecode(self.output("status", *options, "--", "*.go")).split("\0")
            return sorted({row[3:] for row in rows if row.endswith(".go")})

        self._uncommitted = self._uncommitted or Started(search)
        return self._uncommitted

    def setting(self, name: str, *options: str) -> str:
        return os.fsdecode(self.run("config", *options, "--get", name).stdout).strip()

    def messages(self, base: str, head: str) -> list[str]:
        """The commit messages of `base..head`, oldest first."""
        log = self.output("log", "--no-show-signature", "--reverse", "-z", "--format=%B",
                          f"{base}..{head}", "--")  # fmt: skip
        return [text.strip() for text in log.decode(errors="replace").split("\0") if text.strip()]

    def lookup(self, name: str, path: str = "") -> tuple[str, bytes] | None:
        """An object's id and content, from one long-lived `git cat-file`. Errors name `path`."""
        with self._reading:
            reader = self._reader
            assert reader.stdin and reader.stdout  # noqa: PT018
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            if header and header[-1] in (b"missing", b"ambiguous"):
                return None
            if not header or int(header[2]) > FILE_SIZE_LIMIT:
                self.close()
                limit = f"it is over the limit of {FILE_SIZE_LIMIT >> 20} MiB for one file"
                cause = limit if header else "git has stopped"
                raise ToolError(f"cannot read {path or name}: {cause}")
            return header[0].decode(), reader.stdout.read(int(header[2]) + 1)[:-1]

    def read(self, name: str, path: str = "") -> bytes:
        if found := self.lookup(name, path):
            return found[1]
        raise ToolError(f"the object {name} is missing from the repository; try `git fsck`")

    def start_reading(self) -> None:
        with self._reading:
            self._reader  # noqa: B018

    def close(self) -> None:
        if reader := self.__dict__.pop("_reader", None):
            with reader:
                reader.kill()

    @functools.cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        atexit.register(self.close)
        env = process.environment(**self.env)
        return process.converse(self.argv("cat-file", "--batch"), cwd=self.root, env=env)
