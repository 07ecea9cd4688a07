"""Running a command-line agent as its definition says."""

import contextlib
import functools
import itertools
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from togi import process
from togi.agents.contract import AgentError, Reply, Request
from togi.agents.definitions import Definition
from togi.agents.home import is_plain_file
from togi.agents.output import Pick, Printed
from togi.agents.set_aside import set_aside
from togi.agents.trouble import MESSAGE_LIMIT, check_ran, diagnose, last_output
from togi.go import toolchain
from togi.judge.confinement.folders import go_folders, private_folders
from togi.judge.gates import templates
from togi.sandbox.backends import find_sandbox, why_unavailable
from togi.sandbox.policy import Policy
from togi.sandbox.programs import program_files
from togi.state.files import private_folder
from togi.state.folders import cache_folder

# Several programs take a prompt that starts with "!" or "/" for a command.
PREAMBLE = "Your task follows.\n\n"

# Every program gets these, beside the variables that its definition names.
_CERTIFICATE_VARIABLES = (
    "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE",
)  # fmt: skip
_USUAL_VARIABLES = (
    "ALL_PROXY", "HOME", "HTTPS_PROXY", "HTTP_PROXY", "LANG", "LC_*", "LOGNAME", "NO_PROXY", "PATH",
    "TERM", "TZ", "USER", "all_proxy", "http_proxy", "https_proxy", "no_proxy",
    *_CERTIFICATE_VARIABLES,
)  # fmt: skip
_FILE_VARIABLES = (*_CERTIFICATE_VARIABLES, "GOOGLE_APPLICATION_CREDENTIALS")

Values = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class ProgramAgent:
    name: str
    definition: Definition
    model: str | None = None
    sandboxed: bool = True

    def obstacle(self) -> AgentError | None:
        program, install = self.definition.program, self.definition.install
        if shutil.which(program) is None:
            cure = f"; install it with `{install}`" if install else ""
            return AgentError("missing", f"`{program}` is not on PATH{cure}")
        if self._wrapped and (reason := why_unavailable()):
            return AgentError("missing", reason)
        return None

    def state(self) -> str:
        if obstacle := self.obstacle():
            return f"unavailable: {obstacle}"
        return f"installed at {shutil.which(self.definition.program)}, confined by {self._limits}"

    def ask(self, request: Request) -> Reply:
        if obstacle := self.obstacle():
            raise obstacle
        scratch, home = private_folder(request.scratch).resolve(), self.definition.home
        with (
            tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as own,
            set_aside(request.folder, self.definition.set_aside, scratch),
            home.lent(Path(own, "home")) if home else contextlib.nullcontext(),
        ):
            return self._read(self._run(request, Path(own)), Path(own))

    @property
    def _wrapped(self) -> bool:
        return self.sandboxed and self.definition.confined_by != "itself"

    @property
    def _limits(self) -> str:
        if self.definition.confined_by == "itself":
            return "its own limits"
        return find_sandbox().name if self.sandboxed else "nothing"

    def _run(self, request: Request, own: Path) -> process.Result:
        definition = self.definition
        # Never the user's Go caches: the verdict trusts what those hold.
        cache = private_folder(cache_folder() / "agent-cache")
        env = self._environment(request, own, cache)
        policy = _workspace_policy(request).writing(cache, Path(env["TMPDIR"]))
        policy = policy.reading(*program_files(definition.program, env["PATH"]))
        values = self._values(request, own, cache) | {"paths": [_as_toml(policy)]}
        for name, text in definition.scratch_files.items():
            (own / name).write_text("".join(_expand(text, values)))
        env |= {name: v for name, text in definition.env.items() for v in _expand(text, values)}
        argv = [word for text in definition.command for word in _expand(text, values)]
        run: Callable[..., process.Result] = process.run
        if self._wrapped:
            policy = policy.reading(*(Path(env[name]) for name in _FILE_VARIABLES if env.get(name)))
            if home := definition.home:
                policy = policy.reading(*home.readable).writing(*home.writable)
            run = functools.partial(find_sandbox().run, policy=policy.writing(own))
        return run(
            argv,
            cwd=request.folder,
            env=env,
            timeout=request.timeout,
            stdin=(PREAMBLE + request.brief).encode(errors="replace"),
            watch=_watch_for(definition.output.stop_at) if definition.output.stop_at else None,
        )

    def _environment(self, request: Request, own: Path, cache: Path) -> dict[str, str]:
        """A model that can read files can read its program's environment too, under /proc."""
        chosen = (*_USUAL_VARIABLES, *self.definition.variables, *request.variables)
        env = process.variables_named(chosen if self.sandboxed else ["*"]) | {
            **toolchain.go_settings("GOMODCACHE"),
            "PATH": os.pathsep.join(os.get_exec_path()),
            "TMPDIR": str(private_folder(own / "tmp")),
            "GOCACHE": str(cache / "go-build"),
            "GOLANGCI_LINT_CACHE": str(cache / "golangci-lint"),
            "STATICCHECK_CACHE": str(cache / "staticcheck"),
        }
        if home := self.definition.home:
            env = {name: value for name, value in env.items() if name not in home.moved_by.values()}
            env[home.variable] = str(own / "home")
        return env

    def _values(self, request: Request, own: Path, cache: Path) -> dict[str, list[str]]:
        mode = self.definition.read_only if request.read_only else self.definition.edit
        single = {**mode, "model": self.model, "scratch": str(own), "cache": str(cache)}
        values = {name: [value] if value else [] for name, value in single.items()}
        return values | {"file": [f"./{file}" for file in _starting_files(request)]}

    def _read(self, result: process.Result, own: Path) -> Reply:
        output = self.definition.output
        printed = Printed(f"{result.text}\n{result.error_text}")
        text = printed.last(output.text) if output.text else result.text.strip()
        logs = (log for pattern in output.usage_logs for log in own.glob(pattern))
        logged = "\n".join(log.read_text(errors="replace") for log in logs if is_plain_file(log))
        usage = (Printed(logged) if output.usage_logs else printed).usage(output)
        reply = Reply(text, usage, result.stdout + result.stderr, self._limits)
        check_ran(self.name, result, reply)
        error = printed.last(output.error)
        if result.stopped == "watcher":
            error = error or printed.last([Pick(pattern=output.stop_at)])
        if error or not result.ok or (output.finished and not printed.all(output.finished)):
            message = error[:MESSAGE_LIMIT] or last_output(result)
            raise AgentError(diagnose(message, printed.last(output.status)), message, reply)
        return reply


def _workspace_policy(request: Request) -> Policy:
    private = private_folders(*request.hidden)
    readable = [request.folder, *request.readable, *go_folders(private)]
    writable = [] if request.read_only else [request.folder]
    return Policy(readable, writable, hidden=private, network=True)


def _as_toml(policy: Policy) -> str:
    """For a program with a sandbox of its own: each path, with "read", "write" or "deny"."""
    real = policy.resolved()
    access = dict.fromkeys(real.readable, "read") | dict.fromkeys(real.hidden, "deny")
    access |= dict.fromkeys(real.writable, "write")
    return ", ".join(f'{json.dumps(str(p), ensure_ascii=False)}="{a}"' for p, a in access.items())


def _starting_files(request: Request) -> list[str]:
    """For a program that cannot open files itself: those given, and those that the brief names."""
    words = re.findall(r"[\w./-]+", request.brief)
    named = (word.rstrip(".") for word in words if ".." not in word and not word.startswith("/"))
    files = dict.fromkeys([*request.files, *(name for name in named if name.endswith(".go"))])
    # Handed a file that does not exist, aider leaves an empty one behind.
    return [file for file in files if os.path.isfile(request.folder / file)]


def _watch_for(pattern: re.Pattern[str]) -> process.Watcher:
    recent = b""

    def seen(piece: bytes) -> bool:
        nonlocal recent
        recent = recent[-4 * MESSAGE_LIMIT :] + piece
        return pattern.search(recent.decode(errors="replace")) is not None

    return seen


def _expand(text: str, values: Values) -> list[str]:
    """`text` once for each value of its placeholders, and so not at all if one has none."""
    names = templates.names_in([text])
    choices = itertools.product(*(values[name] for name in names))
    return [templates.render(text, dict(zip(names, choice, strict=True))) for choice in choices]
