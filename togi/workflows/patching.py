"""Putting work together in togi's own repository, with no checkout."""

from togi.git import store
from togi.judge.bench import Bench


def patched(bench: Bench, commit: str, patch: bytes) -> str | None:
    """A commit with the patch on top of `commit`, or None if it conflicts."""
    repository = bench.workspace.repository
    tree = store.patched_tree(repository, commit, patch)
    return tree and store.commit_tree(repository, tree, commit, "work in progress")
