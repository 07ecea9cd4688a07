"""Linter configuration that a change loosens."""

import posixpath
import re
from collections.abc import Iterator

from togi.errors import ToolError
from togi.finding import Finding
from togi.git.change import Change
from togi.go import paths
from togi.golangci import config as lint_config
from togi.judge.integrity.rules import Rule


def loosened_configuration(change: Change) -> Iterator[Finding]:
    if change.old.commit == change.repository.empty_tree:
        return
    folders = {
        paths.folder_of(path)
        for file in change.files
        for path in file.paths
        if posixpath.basename(path) in lint_config.CONFIG_NAMES
        and not (paths.is_vendored(path) or paths.is_fixture(path))
    }
    for folder in sorted(folders):
        if change.new.listing(folder):
            yield from _compare(change, folder)


def _compare(change: Change, folder: str) -> Iterator[Finding]:
    old_path, new_path = (lint_config.find_config(t, folder) for t in (change.old, change.new))
    path = new_path or old_path or ""
    try:
        old = lint_config.read_config(change.old, old_path)
    except ToolError:
        return  # repairing a file that the linter could not read loosens nothing
    try:
        new = lint_config.read_config(change.new, new_path)
    except ToolError as error:
        line = int(match[1]) if (match := re.search(r"\bline (\d+)", str(error))) else 1
        message = f"the linter cannot read its configuration ({error})"
        yield Rule.LINT_CONFIG.in_file(path, line, f"is unreadable ({error})", message)
        return
    for what in lint_config.loosenings(old, new):
        message = f"the linter configuration {what}; restore it and fix the findings instead"
        line = _line_naming(change.new.read(path) or b"", what)
        yield Rule.LINT_CONFIG.in_file(path, line, what, message)


def _line_naming(text: bytes, what: str) -> int:
    """The line that holds the last word of `what`, which is the value at fault."""
    value = what.split()[-1].strip('`"{}[]').replace("\\\\", "\\").encode()
    return text.count(b"\n", 0, max(text.rfind(value), 0)) + 1
