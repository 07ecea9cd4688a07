"""togi's plain git hooks. Another tool's hook, or a shared folder of hooks, is never written."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from togi.errors import UsageError
from togi.git.repository import Repository
from togi.state.files import write_whole

_MARKER = "# Written by `togi install`; `togi uninstall` removes it."


def hooks_folder(repository: Repository) -> Path:
    """The folder in which git looks for hooks."""
    rows = repository.run("config", "--show-scope", "--type=path", "--get-all", "core.hooksPath")
    # The last row is the override that keeps hooks from firing in togi's own git calls.
    configured = [row.partition("\t")[2] for row in rows.text.splitlines()[:-1]]
    return repository.root / configured[-1] if configured else repository.common_dir / "hooks"


def is_ours(hook: Path) -> bool:
    return hook.is_file() and not hook.is_symlink() and _MARKER.encode() in hook.read_bytes()


def require_free(repository: Repository, name: str, line: str) -> Path:
    """The hook's path, if we may write it. `line` is what the user can add by hand instead."""
    hook = hooks_folder(repository) / name
    if not hook.parent.resolve().is_relative_to(repository.common_dir.resolve()):
        why = f"core.hooksPath points to {hook.parent}, which may be shared"
    elif os.path.lexists(hook) and not is_ours(hook):
        why = "another tool's hook is in place"
    else:
        return hook
    raise UsageError(f"{why}, so nothing was installed; add this line to {hook}:\n  {line}")


def write_hook(hook: Path, module: str, arguments: Sequence[str] = ()) -> None:
    # -P keeps a repository's own files from standing in for Python modules.
    command = shlex.join([sys.executable, "-P", "-m", module, *arguments])
    write_whole(hook, f'#!/bin/sh\n{_MARKER}\nexec {command} "$@"\n'.encode(), mode=0o755)


def remove_hooks(repository: Repository) -> list[Path]:
    folders = {hooks_folder(repository), repository.common_dir / "hooks"}
    ours = sorted(hook for folder in folders for hook in folder.glob("*") if is_ours(hook))
    for hook in ours:
        hook.unlink()
    return ours
