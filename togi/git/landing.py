"""Putting one commit on the user's branch, or refusing with their work untouched."""

import os
import shutil
from pathlib import Path

from togi import process
from togi.errors import Blocked, UsageError
from togi.git.change import Change
from togi.git.repository import Repository
from togi.git.store import patched_tree

_SPARE_BYTES = 1 << 20
_IN_PROGRESS = {
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
}


def require_identity(repository: Repository) -> None:
    if not all(repository.run("var", f"GIT_{role}_IDENT").ok for role in ("AUTHOR", "COMMITTER")):
        raise UsageError("git does not know who commits here; set user.name and user.email")


def commit_patch(repository: Repository, parent: str, patch: bytes, message: str) -> str:
    """A commit in the user's name, signed if they sign. No ref moves."""
    tree = patched_tree(repository, parent, patch)
    if tree is None:
        raise Blocked(f"the work does not apply to {parent[:12]}")
    sign = ["-S"] if repository.setting("commit.gpgSign", "--type=bool") == "true" else []
    made = process.capture_attached(
        repository.argv("commit-tree", *sign, tree, "-p", parent),
        cwd=repository.root,
        env=process.environment(**repository.env),
        stdin=message.replace("\0", "").encode(errors="replace"),
    )
    if not made.ok:
        raise Blocked(f"git could not make the commit: {made.error_text.strip()}")
    return made.text.strip()


def land(repository: Repository, branch: str, parent: str, patch: bytes, message: str) -> str:
    ref = f"refs/heads/{branch}"
    commit = commit_patch(repository, parent, patch, message)
    if repository.commit_id(ref) != parent:
        raise Blocked(f"{branch} has moved since the run began")
    if checkout := checkout_of(repository, branch):
        moved = _fast_forward(checkout, branch, parent, commit)
    else:
        moved = repository.run("update-ref", "-m", "togi", ref, commit, parent, finish=True)
    if not moved.ok:
        files = [line.strip() for line in moved.error_text.splitlines() if line.startswith("\t")]
        in_the_way = f"uncommitted edits to {', '.join(files)} are in the way"
        raise Blocked(in_the_way if files else f"git refused: {moved.error_text.strip()}")
    return commit


def _fast_forward(checkout: Repository, branch: str, parent: str, commit: str) -> process.Result:
    """Move the checkout to `commit`. git stops before it would touch an uncommitted edit."""
    files = Change(checkout, parent, commit).files
    wanted = {path: b"" for file in files for path in file.paths}
    wanted |= {f.path: checkout.read(f.new.id) for f in files if f.new and f.new.is_file}
    index = sum(file.stat().st_size for file in checkout.git_dir.glob("index"))
    needed = sum(map(len, wanted.values())) + 2 * index + _SPARE_BYTES
    if shutil.disk_usage(checkout.root).free < needed:
        raise Blocked("the disk is too full to update the checkout")
    before = {path: _content(checkout.root / path) for path in wanted}
    safely = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    moved = checkout.run(
        *("-c", f"branch.{branch}.mergeOptions=", "merge", "--quiet", *safely, commit),
        env={"GIT_REFLOG_ACTION": "togi"},
        finish=True,
    )
    if (
        not moved.ok
        and not checkout.run("diff-index", "--cached", "--quiet", commit, "--", *wanted).ok
    ):
        _put_back(checkout.root, before, wanted)
    return moved


def _put_back(root: Path, before: dict[str, bytes | None], wanted: dict[str, bytes]) -> None:
    """git removes a file before it writes the new one, so a disk that fills leaves it cut short."""
    now = {path: _content(root / path) for path in before}
    ours = [p for p in before if now[p] != before[p] and wanted[p].startswith(now[p] or b"")]
    for path in sorted(ours, key=lambda path: len(before[path] or b"") - len(now[path] or b"")):
        if (content := before[path]) is None:
            (root / path).unlink()
        else:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def checkout_of(repository: Repository, branch: str) -> Repository | None:
    """The work tree that has the branch checked out, if any has."""
    ref = f"refs/heads/{branch}"
    common = repository.common_dir
    for git_dir in (common, *common.glob("worktrees/*")):
        rebasing = any(n.read_text().strip() == ref for n in git_dir.glob("rebase-*/head-name"))
        if rebasing:
            raise Blocked(f"a rebase of {branch} is under way")
    folder = repository.line("for-each-ref", "--format=%(worktreepath)", ref)
    if repository.current_branch() == branch:
        checkout = repository
    elif folder and os.path.isdir(folder):
        checkout = Repository.find(Path(folder), env=process.environment())
    else:
        return None
    for marker, operation in _IN_PROGRESS.items():
        if (checkout.git_dir / marker).exists():
            raise Blocked(f"{operation} is under way in {checkout.root}")
    return checkout
