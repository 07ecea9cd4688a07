"""Which repository this is, and so where its state lives."""

import contextlib
import hashlib
import json
from pathlib import Path

from togi.finding import digest
from togi.git.repository import Repository
from togi.state.files import write_whole
from togi.state.folders import state_folder
from togi.state.schema import refuse_newer


def clone_id(repository: Repository) -> str:
    return digest(str(repository.common_dir))[:12]


def main_checkout(repository: Repository) -> Path:
    common = repository.common_dir
    return common.parent if common.name == ".git" else common


def repository_id(repository: Repository, commit: str | None = None) -> str:
    """The root commit when togi first met this clone: an unshallow or an amend keeps the state."""
    memory = state_folder() / "clones" / f"{clone_id(repository)}.json"
    birth = _birth(repository.common_dir)
    with contextlib.suppress(OSError, ValueError):
        known = json.loads(memory.read_bytes())
        refuse_newer(known, memory)
        if known["birth"] == birth or repository.lookup(known["id"]):
            return str(known["id"])
    tip = repository.commit_id("HEAD") or commit or repository.head()
    roots = sorted(repository.line("rev-list", "--max-parents=0", tip, "--").split())
    found = roots[0] if len(roots) == 1 else hashlib.sha256("\n".join(roots).encode()).hexdigest()
    write_whole(memory, json.dumps({"version": 1, "id": found, "birth": birth}).encode())
    return found


def state_of(repository: Repository, commit: str | None = None) -> Path:
    return state_folder() / repository_id(repository, commit)


def _birth(git_dir: Path) -> list[int]:
    # Tells a clone from a later one at the same path; git writes `description` only once.
    written_once = [file.stat().st_mtime_ns for file in git_dir.glob("description")]
    return [git_dir.stat().st_ino, *written_once]
