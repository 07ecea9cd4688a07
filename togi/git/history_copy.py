"""A copy of some commits and their history, for code that may not see the user's other objects.

Those hold stashes, and files that were staged and never committed.
"""

from pathlib import Path

from togi.git.repository import Repository
from togi.state.files import private_folder, remove, write_whole

_MOST_COMMITS = 200  # each adds a pack, and git slows down with many


def copy_history(repository: Repository, commit: str, objects: Path) -> None:
    """Add what the folder of objects still lacks for this commit."""
    listed = objects / "commits"
    copied = listed.read_text().split() if listed.exists() else []
    if commit in copied:
        return
    if len(copied) >= _MOST_COMMITS:
        remove(objects)
        copied = []
    wanted = "".join(f"^{each}\n" for each in copied if repository.commit_id(each)) + f"{commit}\n"
    # A partial clone lacks old files. Looking for new deltas would take most of the time.
    options = ("--quiet", "--revs", "--non-empty", "--missing=allow-any", "--window=0")
    target = private_folder(objects / "pack") / "pack"
    repository.output("pack-objects", *options, target, stdin=wanted.encode())
    write_whole(listed, "\n".join([*copied, commit]).encode(), durable=False)
