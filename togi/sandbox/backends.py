"""Choosing a sandbox that is seen to work on this machine, and running programs in it."""

import functools
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from togi import process
from togi.errors import ToolError
from togi.sandbox import bubblewrap, seatbelt
from togi.sandbox.policy import Policy, python_command

_PROBE = (
    "cat open/file; cat closed/file; echo x > closed/file; echo x > open/file; echo x > own/file"
)


class NoSandbox(ToolError):
    """No sandbox works on this machine."""


class Sandbox(NamedTuple):
    name: str
    command: Callable[[Sequence[str], Policy], list[str]]
    ends_its_children: bool = False  # when it is asked to, so it must not be killed outright

    def run(
        self,
        argv: Sequence[str | Path],
        policy: Policy,
        *,
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        stdin: bytes = b"",
        watch: process.Watcher | None = None,
        output_limit: int = process.OUTPUT_LIMIT,
    ) -> process.Result:
        """Like `process.run`. The program can read all of `env`."""
        words = tuple(map(str, argv))
        program = str(cwd / words[0]) if "/" in words[0] else words[0]
        if not (found := shutil.which(program, path=env.get("PATH"))):
            return process.not_started(words, "No such file or directory")
        result = process.run(
            self.command([found, *words[1:]], policy),
            cwd=cwd,
            env=env,
            timeout=timeout,
            stdin=stdin,
            watch=watch,
            output_limit=output_limit,
            ask_to_stop=self.ends_its_children,
        )
        return result._replace(argv=words)


def _landlock_command(argv: Sequence[str], policy: Policy) -> list[str]:
    rules = json.dumps(policy.resolved()._asdict(), default=str)
    return python_command("togi.sandbox.landlock.supervisor", rules, *argv)


BUBBLEWRAP = Sandbox("bubblewrap", bubblewrap.command)
LANDLOCK = Sandbox("Landlock", _landlock_command, ends_its_children=True)
SANDBOX_EXEC = Sandbox("sandbox-exec", seatbelt.command)
CANDIDATES = [SANDBOX_EXEC] if sys.platform == "darwin" else [BUBBLEWRAP, LANDLOCK]


def find_sandbox() -> Sandbox:
    """The first that passes the probe."""
    if isinstance(found := _search(), Sandbox):
        return found
    raise NoSandbox(
        f"no sandbox works on this machine ({found}); install bubblewrap, or put "
        '`sandbox = "off"` in your own settings to run unread code with your rights'
    )


def why_unavailable() -> str | None:
    """Why there is no sandbox on this machine, or None when there is one."""
    try:
        find_sandbox()
    except NoSandbox as error:
        return str(error)
    return None


@functools.cache
def _search() -> Sandbox | str:
    faults = []
    for sandbox in CANDIDATES:
        if (fault := probe(sandbox)) is None:
            return sandbox
        faults.append(f"{sandbox.name}: {fault}")
    return "; ".join(faults)


def probe(sandbox: Sandbox) -> str | None:
    """What is wrong with a sandbox. None if allowed reads and writes work, and others fail."""
    with tempfile.TemporaryDirectory(prefix="togi-") as temporary:
        top = Path(temporary).resolve()
        for name in ("open", "closed", "own"):
            (top / name).mkdir()
            (top / name / "file").write_text(name)
        policy = Policy(readable=[top], writable=[top / "own"], hidden=[top / "closed"])
        try:
            env = {"PATH": process.environment().get("PATH", "")}
            result = sandbox.run(["/bin/sh", "-c", _PROBE], policy, cwd=top, env=env, timeout=30)
        except ToolError as error:
            return str(error)
        written = {file.parent.name for file in top.glob("*/file") if file.read_text() == "x\n"}
    if "closed" in result.text or written - {"own"}:
        return "it let a forbidden read or write through"
    if result.text != "open" or not written:
        return result.error_text.strip()[-300:] or f"it exited {result.code}"
    return None
