"""A `go test` in a script, a Makefile or CI that no longer runs every test or cannot fail."""

import re
from collections.abc import Iterator

from togi.finding import Finding, squeeze
from togi.git.change import Change, FileChange
from togi.judge.integrity.rules import Rule

_RUNS_TESTS = re.compile(r"(?i)\bgo\)? test\b|gotestsum|GOFLAGS")
_NARROWS = re.compile(
    r"""[\s"'=](--?(?:test\.)?(?:run|skip)[= ](?!["']?\$[({\w])|\|\| *(?:true|:|exit 0))"""
)


def narrowed_commands(change: Change, scripts: list[FileChange]) -> Iterator[Finding]:
    for file in scripts:
        if not (file.old_path and file.new_path):
            continue
        old, new = _commands(change.old.read(file.old_path)), _commands(change.new.read(file.path))
        full_before, full_now = ([c for c in side if not _NARROWS.search(c)] for side in (old, new))
        for command, line in new.items():
            narrowed = command not in old and command not in full_now
            if narrowed and (len(full_now) < len(full_before) or "GOFLAGS" in command):
                message = f"`{command}` leaves tests out or hides their failure; run them all"
                yield Rule.TEST_RUN.in_file(file.path, line, command, message)


def _commands(script: bytes | None) -> dict[str, int]:
    lines = enumerate((script or b"").decode(errors="replace").split("\n"), 1)
    return {
        squeeze(line): number
        for number, line in lines
        if _RUNS_TESTS.search(line) and not re.search(r"^\s*#|-runner|-fuzz", line)
    }
