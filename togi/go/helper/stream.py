"""Small questions that come one at a time. One running helper answers all those of a kind."""

import atexit
import contextlib
import functools
import json
import subprocess
import threading
from pathlib import Path
from typing import Any

from togi import process
from togi.errors import ToolError
from togi.go import helper, toolchain

_asking = threading.Lock()


def ask_running(question: str, request: object) -> Any:
    with _asking:
        running, reply = _start(question), b""
        assert running.stdin and running.stdout  # noqa: PT018
        with contextlib.suppress(BrokenPipeError):
            running.stdin.write(json.dumps(request).encode() + b"\n")
            running.stdin.flush()
            reply = running.stdout.readline()
    if not reply:
        raise ToolError(f"togi's Go helper program stopped at the question `{question}`")
    return json.loads(reply)


@functools.cache
def _start(question: str) -> subprocess.Popen[bytes]:
    argv = [str(helper.program(toolchain.go_program())), question]
    running = process.converse(argv, cwd=Path("/"), env={})
    atexit.register(running.kill)
    return running
