"""The Go program in this folder, which answers what only Go's own packages can."""

import functools
import json
import os
from pathlib import Path
from typing import Any

from togi import process
from togi.finding import digest
from togi.go import toolchain
from togi.state import cache
from togi.state.files import locked
from togi.state.folders import cache_folder

_SOURCE = Path(__file__).parent
_TIMEOUT = 600
# None of the user's settings for their own builds may apply to it.
_FOR_THIS_MACHINE = {
    **dict.fromkeys(("GOARCH", "GOFLAGS", "GOOS"), ""),
    "CGO_ENABLED": "0",
    "GO111MODULE": "on",
    "GOENV": "off",
}


def ask(question: str, request: object, go: str | None = None) -> Any:
    """`go` is the toolchain whose version of the language applies, if not the usual one."""
    argv, stdin = (
        [str(program(go or toolchain.go_program())), question],
        json.dumps(request).encode(),
    )
    return json.loads(process.run(argv, cwd=_SOURCE, stdin=stdin, timeout=_TIMEOUT).check().stdout)


@functools.cache
def program(go: str) -> Path:
    """The helper as this `go` builds it, which happens once."""
    sources = (path.read_text() for path in sorted(_SOURCE.glob("*.go")))
    built = cache_folder() / "helper" / digest(repr(cache.file_identity(go)), *sources)[:16]
    if not built.exists():
        with locked(built.with_suffix(".lock")):
            if not built.exists():
                _build(go, built)
    return built


def _build(go: str, target: Path) -> None:
    unfinished = target.with_suffix(".new")
    argv = [go, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", str(unfinished), "."]
    env = toolchain.go_environment(**_FOR_THIS_MACHINE, **toolchain.go_settings("GOCACHE"))
    process.run(argv, cwd=_SOURCE, env=env, timeout=_TIMEOUT).check()
    os.replace(unfinished, target)
