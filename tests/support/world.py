"""A sealed home, and Go repositories in it that are driven as a user drives them."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support.tools import KEPT, TOOLS, go_env

SCRIPTS = Path(sys.executable).parent
# One go.mod for every test, because golangci-lint salts its whole cache with that file.
GO_MOD = "module example.com/shop\n\ngo 1.25\n"


@functools.cache
def _machine():
    go = go_env("GOCACHE", "GOMODCACHE", "GOROOT", "GOPROXY")
    folders = [SCRIPTS, TOOLS, Path(go.pop("GOROOT"), "bin"), Path(shutil.which("git")).parent]
    passed_on = ("SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR")
    return {
        **go,
        **{name: os.environ[name] for name in passed_on if name in os.environ},
        "PATH": os.pathsep.join([*map(str, folders), "/usr/bin", "/bin"]),
        # togi may lint twice when it meets another's unfinished work, and tests count the runs.
        "GOLANGCI_LINT_CACHE": str(KEPT / "lint-cache" / os.getenv("PYTEST_XDIST_WORKER", "gw0")),
        "STATICCHECK_CACHE": str(KEPT / "staticcheck-cache"),
        "GOTOOLCHAIN": "local",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "false",
        "LANG": "C.UTF-8",
    }


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def findings(self):
        """Each finding of a JSON report as (rule id, file)."""
        return [(finding["rule_id"], finding["file"]) for finding in self.json["findings"]]

    def expect(self, code):
        assert self.code == code, f"exit {self.code}, not {code}:\n{self.output[-3000:]}"
        return self


class World:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "home"
        self.config = self.home / ".config" / "togi"
        self.state = self.home / ".local" / "state" / "togi"
        self.cache = self.home / ".cache" / "togi"
        self.env = {**_machine(), "HOME": str(self.home)}
        write_files(
            self.home,
            {
                ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n"
                "[init]\ndefaultBranch = main\n",
                ".config/go/telemetry/mode": "off",
            },
        )

    def run(self, *argv, cwd=None, env=None, stdin="", timeout=600):
        done = subprocess.run(
            list(map(str, argv)),
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            start_new_session=True,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def configure(self, files):
        """Write files into togi's folder of the user's XDG config."""
        write_files(self.config, files)

    def script(self, name, text):
        """An executable that leads PATH."""
        folder = self.root / "bin"
        write_files(folder, {name: text})
        (folder / name).chmod(0o755)
        if str(folder) not in self.env["PATH"]:
            self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"
        return folder / name

    def agent(self, *steps, name="agent"):
        """A scripted agent. Call N runs shell script N in the workspace; the last one repeats."""
        return ScriptedAgent(self.root / f"{name}-script", steps)

    def repo(self, files, name="shop", init=()):
        """A clone whose pushed `main` holds `files` and a go.mod, with `feat` checked out."""
        repo = Repo(self, self.root / name)
        self.run("git", "init", "-q", "--bare", *init, f"{name}.git").expect(0)
        self.run("git", "init", "-q", *init, name).expect(0)
        repo.commit({"go.mod": GO_MOD, **files}, "Start")
        repo.git("remote", "add", "origin", self.root / f"{name}.git")
        repo.git("push", "-q", "-u", "origin", "main")
        repo.git("remote", "set-head", "origin", "main")
        repo.git("switch", "-q", "-c", "feat")
        return repo


class ScriptedAgent:
    def __init__(self, folder, steps):
        self.folder = folder
        write_files(folder, {f"step-{n}": step for n, step in enumerate(steps, 1)})
        (folder / "run").write_text(
            f"here={shlex.quote(str(folder))}\n"
            'n=$(($(ls "$here" | grep -c ^brief-) + 1))\n'
            'cat > "$here/brief-$n"\n'
            f'exec sh -e "$here/step-$((n < {len(steps)} ? n : {len(steps)}))"\n'
        )
        self.command = shlex.join(["sh", str(folder / "run")])

    @property
    def briefs(self):
        count = len(list(self.folder.glob("brief-*")))
        return [(self.folder / f"brief-{n}").read_text() for n in range(1, count + 1)]


class Repo:
    def __init__(self, world, path):
        self.world = world
        self.path = path

    def run(self, *argv, **options):
        return self.world.run(*argv, **{"cwd": self.path, **options})

    def git(self, *arguments):
        return self.run("git", *arguments).expect(0).stdout.strip()

    def togi(self, *arguments, **options):
        return self.run("togi", *arguments, **options)

    def report(self, *arguments, **options):
        return self.togi("run", "--report-only", "--format", "json", *arguments, **options)

    def fix(self, *arguments, **options):
        return self.run("togi-fix", "--format", "json", *arguments, **options)

    def read(self, path):
        return (self.path / path).read_text()

    def write(self, files):
        write_files(self.path, files)

    def replace(self, path, old, new):
        assert old in self.read(path)
        (self.path / path).write_text(self.read(path).replace(old, new, 1))

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def snapshot(self):
        """Everything that togi must leave as it is."""
        questions = ["for-each-ref", "config --local -l", "worktree list", "ls-files -s", "diff"]
        answers = [self.git(*question.split()) for question in questions]
        return [*answers, self.git("status", "--porcelain", "--ignored", "-uall")]


def write_files(root, files):
    """Text is dedented, bytes are kept as they are, and None deletes."""
    for name, content in files.items():
        path = root / name
        if content is None:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)


def writes(files):
    """A step for a scripted agent that writes these files."""
    return "".join(
        f"mkdir -p {shlex.quote(os.path.dirname(name) or '.')}\n"
        f"printf %s {shlex.quote(textwrap.dedent(text).lstrip())} > {shlex.quote(name)}\n"
        for name, text in files.items()
    )
