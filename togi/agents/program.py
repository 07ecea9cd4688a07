"""Running a command-line agent as its definition says."""

import contextlib
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from togi import process, sandbox
from togi.agents.aside import set_aside
from togi.agents.contract import AgentError, Reply, Request
from togi.agents.definitions import Definition
from togi.agents.home import is_plain_file
from togi.agents.output import Pick, Printed
from togi.agents.trouble import MESSAGE_LIMIT, check_ran, diagnose, last_words
from togi.judge.gates import templates
from togi.state.files import private_folder
from togi.state.folders import cache_folder

# Several programs take a prompt that starts with "!" or "/" for a command.
PREAMBLE = "Your task follows.\n\n"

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
        if self._wrapped and (reason := sandbox.why_unavailable()):
            return AgentError(
                "missing",
                f"{self.name} can write outside its workspace, and {reason}; "
                'install bubblewrap, or set sandbox = "off" to run it unconfined',
            )
        return None

    def state(self) -> str:
        if obstacle := self.obstacle():
            return f"unavailable: {obstacle}"
        limits = "confined by bubblewrap" if self._wrapped else 'unconfined (sandbox = "off")'
        if self.definition.confined_by == "itself":
            limits = "confined by its own limits"
        return f"installed at {shutil.which(self.definition.program)}, {limits}"

    def ask(self, request: Request) -> Reply:
        if obstacle := self.obstacle():
            raise obstacle
        scratch, home = private_folder(request.scratch), self.definition.home
        with (
            tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as own,
            set_aside(request.folder, self.definition.set_aside, scratch),
            home.lent(Path(own, "home")) if home else contextlib.nullcontext(),
        ):
            return self._read(self._run(request, Path(own)), Path(own))

    @property
    def _wrapped(self) -> bool:
        return self.sandboxed and self.definition.confined_by == "bubblewrap"

    def _run(self, request: Request, own: Path) -> process.Result:
        definition = self.definition
        # Never the user's Go caches: the verdict trusts what those hold.
        cache = private_folder(cache_folder() / "agent-cache")
        values = self._values(request, own, cache)
        for name, text in definition.scratch_files.items():
            (own / name).write_text("".join(_expand(text, values)))
        env = process.environment(
            TMPDIR=str(private_folder(own / "tmp")),
            GOCACHE=str(cache / "go-build"),
            GOLANGCI_LINT_CACHE=str(cache / "golangci-lint"),
            STATICCHECK_CACHE=str(cache / "staticcheck"),
        )
        env |= {name: v for name, text in definition.env.items() for v in _expand(text, values)}
        argv = [word for text in definition.command for word in _expand(text, values)]
        writable = [own, cache, *([] if request.read_only else [request.folder])]
        if definition.home:
            env[definition.home.variable] = str(own / "home")
            writable += definition.home.writable
        if self._wrapped:
            argv = sandbox.wrap(argv, writable=writable, network=True)
        return process.run(
            argv,
            cwd=request.folder,
            env=env,
            timeout=request.timeout,
            stdin=(PREAMBLE + request.brief).encode(errors="replace"),
            watch=_watch_for(definition.output.stop_at) if definition.output.stop_at else None,
        )

    def _values(self, request: Request, own: Path, cache: Path) -> Values:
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
        reply = Reply(text, usage, result.stdout + result.stderr)
        check_ran(self.name, result, reply)
        error = printed.last(output.error)
        if result.stopped == "watcher":
            error = error or printed.last([Pick(pattern=output.stop_at)])
        if error or not result.ok or (output.finished and not printed.all(output.finished)):
            message = error[:MESSAGE_LIMIT] or last_words(result)
            raise AgentError(diagnose(message, printed.last(output.status)), message, reply)
        return reply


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
