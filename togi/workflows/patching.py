"""Putting work together in togi's own repository, with no checkout."""

from togi.git import store
from togi.judge.tool_runner import ToolRunner


def patched(runner: ToolRunner, commit: str, patch: bytes) -> str | None:
    """A commit with the patch on top of `commit`, or None if it conflicts."""
    repository = runner.workspace.repository
    tree = store.patched_tree(repository, commit, patch)
    return tree and store.commit_tree(repository, tree, commit, "work in progress")
