"""Whether a hook runner has put the user's unstaged edits away while our hook runs.

The tree then only looks clean. If we commit to the same lines, or the user types during a long
fix, the runner cannot put their edits back.
"""

import os
import re
from pathlib import Path

import psutil

from togi.errors import Blocked

_RUNNER = re.compile(r"(.*/)?(pre[-_]commit|prek)(/__main__\.py)?")


def refuse_if_edits_stashed() -> None:
    if not os.environ.get("PRE_COMMIT"):
        return
    cure = "commit or stash them, or run `togi-fix` directly"
    try:
        runners = [parent for parent in psutil.Process().parents() if _is_runner(parent)]
        patches = [patch for runner in runners for patch in _patches_of(runner)]
    except psutil.Error:
        runners = []
    if not runners:
        raise Blocked(f"cannot tell whether pre-commit has set unstaged edits aside; {cure}")
    if patches:
        raise Blocked(f"pre-commit has set your unstaged edits aside, so no fix starts; {cure}")


def _is_runner(process: psutil.Process) -> bool:
    try:
        return any(_RUNNER.fullmatch(word.removeprefix("-m")) for word in process.cmdline()[:4])
    except psutil.AccessDenied:
        return False


def _patches_of(runner: psutil.Process) -> list[Path]:
    """Both runners name the patch after their process id, and leave old ones lying about."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    pre_commit = Path(os.environ.get("PRE_COMMIT_HOME") or cache / "pre-commit")
    prek = Path(os.environ.get("PREK_HOME") or cache / "prek").expanduser()
    found = [*pre_commit.glob(f"patch*-{runner.pid}"), *prek.glob(f"patches/*-{runner.pid}.patch")]
    return [patch for patch in found if patch.stat().st_mtime >= runner.create_time() - 60]
