"""What a push is about to send."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from togi import process
from togi.errors import UsageError
from togi.git.base import Target
from togi.git.repository import Repository

_ID = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
# The local ref is whatever the user typed, spaces and all.
_LINE = re.compile(rf"(.+) ({_ID}) (\S+) {_ID}")


def from_git(repository: Repository, remote: str | None, stdin: bytes) -> list[Target]:
    updates = []
    for line in filter(None, map(str.strip, os.fsdecode(stdin).split("\n"))):
        if not (match := _LINE.fullmatch(line)):
            raise UsageError(f"not a line of git's pre-push input: {line[:200]!r}")
        updates.append((match[1], match[2], match[3]))
    return _targets(repository, remote, updates)


def from_pre_commit(repository: Repository, env: Mapping[str, str]) -> list[Target]:
    """The one ref that pre-commit tells its hooks about."""
    local = env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    # TO_REF is unset when the unpushed history reaches a root commit.
    update = local, env.get("PRE_COMMIT_TO_REF") or local, env.get("PRE_COMMIT_REMOTE_BRANCH", "")
    return _targets(repository, env.get("PRE_COMMIT_REMOTE_NAME"), [update])


def dry_run(arguments: Sequence[str]) -> process.Result:
    """Ask git what a push with these arguments would send."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    ours = ["--dry-run", "--porcelain", "--no-verify", "--no-quiet"]
    argv = ["git", "push", *arguments[:end], *ours, *arguments[end:]]
    return process.capture_attached(argv, cwd=Path.cwd(), env=os.environ, stdin=b"")


def relay(result: process.Result) -> int:
    """Pass on git's refusal in its own words."""
    sys.stderr.buffer.write(result.stdout + result.stderr)
    return result.code


def from_dry_run(repository: Repository, porcelain: str) -> list[Target]:
    """What `git push --dry-run --porcelain` says that it would send."""
    rows = re.findall(r"(?m)^[ +*]\t(.+):(\S+)\t", porcelain)
    return _targets(repository, None, [(local, local, remote) for local, remote in rows])


def _targets(
    repository: Repository, remote: str | None, updates: Iterable[tuple[str, str, str]]
) -> list[Target]:
    targets: dict[tuple[str, str | None], Target] = {}
    for local, pushed, remote_ref in updates:
        if not pushed.strip("0"):
            continue
        commit = repository.commit_id(pushed)
        if commit is None and repository.lookup(pushed) is None:
            raise UsageError(f"the pushed commit {pushed} is not in this repository")
        branch = repository.current_branch() if local == "HEAD" else _branch_name(local)
        label = branch or _branch_name(remote_ref) or local.removeprefix("refs/tags/")
        # A tag may name a blob or a tree, and then there is nothing to judge.
        if commit:
            target = Target(commit, branch or _branch_name(remote_ref), label, remote)
            targets.setdefault((commit, target.branch), target)
    return list(targets.values())


def _branch_name(ref: str) -> str | None:
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
