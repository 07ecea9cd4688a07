"""The commit that `git commit` is about to make."""

import os
import shutil
import tempfile

from togi.git.base import Target
from togi.git.repository import Repository
from togi.git.store import IDENTITY


def staged_target(repository: Repository) -> Target:
    """No ref points to the commit, and the index is left as it is."""
    # `git commit -a` and `git commit FILE` hand their hook an index of their own.
    index = os.environ.get("GIT_INDEX_FILE") or repository.git_dir / "index"
    with tempfile.TemporaryDirectory(prefix="togi-") as folder:
        copy = os.path.join(folder, "index")
        if os.path.exists(index):
            shutil.copy2(index, copy)
        tree = repository.line("write-tree", env={"GIT_INDEX_FILE": copy})
    parents = filter(None, map(repository.commit_id, ("HEAD", "MERGE_HEAD")))
    options = [word for parent in parents for word in ("-p", parent)]
    commit = repository.line("commit-tree", tree, *options, "-m", "staged", env=IDENTITY)
    return Target(commit, repository.current_branch(), "the index")
