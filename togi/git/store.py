"""Repositories of togi's own that borrow another's objects."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from togi.git.repository import Repository
from togi.state.files import private_folder, write_whole

IDENTITY = {
    "GIT_AUTHOR_NAME": "togi",
    "GIT_AUTHOR_EMAIL": "togi@localhost",
    "GIT_COMMITTER_NAME": "togi",
    "GIT_COMMITTER_EMAIL": "togi@localhost",
}
# No setting of the user's, such as a filter or autocrlf, may change what a checkout holds.
_SEALED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C", **IDENTITY}


def borrowing(git_dir: Path, lender: Repository, more_objects: Sequence[Path] = ()) -> Repository:
    """Create or refresh a repository at `git_dir` that reads `lender`'s objects.

    Its few files are written directly: `git init` is slower, and unsafe beside a second run.
    """
    objects = [lender.common_dir / "objects", *more_objects]
    files = {
        "HEAD": b"ref: refs/heads/unborn\n",
        "config": (
            "[core]\nrepositoryformatversion = 1\nbare = false\nfilemode = true\n"
            f"excludesFile = {os.devnull}\nattributesFile = {os.devnull}\n"
            f"[extensions]\nobjectformat = {lender.object_format}\n{_large_files(lender)}"
        ).encode(errors="surrogateescape"),
        "info/attributes": b"* -text -ident -working-tree-encoding\n",
        "objects/info/alternates": b"".join(os.fsencode(path) + b"\n" for path in objects),
    }
    if lender.is_shallow:
        files["shallow"] = (lender.common_dir / "shallow").read_bytes()
    else:
        (git_dir / "shallow").unlink(missing_ok=True)
    private_folder(git_dir / "refs")
    for name, content in files.items():
        path = git_dir / name
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content, durable=False)
    return Repository(git_dir, git_dir, git_dir, lender.object_format, _SEALED)


def _large_files(lender: Repository) -> str:
    """The one filter that applies: Git LFS, from what the user has already downloaded."""
    storage = lender.common_dir / "lfs"
    if not ((storage / "objects").is_dir() and shutil.which("git-lfs")):
        return ""
    quoted = str(storage).replace("\\", "\\\\").replace('"', '\\"')
    return (
        '[filter "lfs"]\nprocess = git-lfs filter-process\n'
        f'[lfs]\nstorage = "{quoted}"\nskipdownloaderrors = true\n'
    )


def commit_tree(repository: Repository, tree: str, parent: str, message: str) -> str:
    return repository.line("commit-tree", tree, "-p", parent, stdin=message.encode())


def patched_tree(repository: Repository, commit: str, patch: bytes) -> str | None:
    """The tree of `commit` with a patch applied, or None if it does not apply. No file is read."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="togi-") as folder:
        env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        whole = ("-c", "core.splitIndex=false", "-c", "index.sparse=false")
        repository.output(*whole, "read-tree", commit, env=env)
        options = ["--cached", "--whitespace=nowarn", "--3way"]
        if patch and not repository.run(*whole, "apply", *options, stdin=patch, env=env).ok:
            return None
        return repository.line(*whole, "write-tree", env=env)
