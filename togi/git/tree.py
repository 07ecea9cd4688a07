"""The files of one commit, read without a checkout."""

import functools
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from togi.errors import ToolError
from togi.git.repository import Repository

FOLDER, SUBMODULE, SYMLINK = "40000", "160000", "120000"


class TreeEntry(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Tree:
    """Paths are relative to the repository's root, which is ""."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit  # or a tree's id, as for an empty base
        self._listings: dict[str, dict[str, TreeEntry]] = {}
        self._entry = re.compile(
            rb"(\d+) ([^\0]+)\0(.{%d})" % (len(repository.empty_tree) // 2), re.DOTALL
        )

    @functools.cached_property
    def id(self) -> str:
        if found := self.repository.lookup(f"{self.commit}^{{tree}}"):
            return found[0]
        raise ToolError(f"the commit {self.commit} is missing from the repository")

    def listing(self, folder: str) -> dict[str, TreeEntry]:
        """What a folder holds, by name. Empty if there is no such folder."""
        unread: list[str] = []
        above = folder
        while above not in self._listings and above not in unread[-1:]:
            unread.append(above)
            above = posixpath.dirname(above)
        for path in reversed(unread):  # from the top down, so that `entry` never recurses far
            entry = self.entry(path)
            data = self.repository.read(entry.id, path) if entry and entry.mode == FOLDER else b""
            self._listings[path] = {
                os.fsdecode(name): TreeEntry(mode.decode(), raw_id.hex())
                for mode, name, raw_id in self._entry.findall(data)
            }
        return self._listings[folder]

    def entry(self, path: str) -> TreeEntry | None:
        if not path:
            return TreeEntry(FOLDER, self.id)
        folder, name = posixpath.split(path)
        return None if folder == path else self.listing(folder).get(name)

    def read(self, path: str) -> bytes | None:
        """A file's content, through links that stay inside the tree. None if there is no file."""
        for _ in range(8):
            entry = self.entry(path)
            if entry is None or entry.mode != SYMLINK:
                return self.repository.read(entry.id, path) if entry and entry.is_file else None
            target = os.fsdecode(self.repository.read(entry.id))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return None

    def walk(
        self, top: str = "", enter: Callable[[str], bool] = lambda name: True
    ) -> Iterator[tuple[str, dict[str, TreeEntry]]]:
        """Each folder from `top` down with its listing, passing over names that `enter` refuses."""
        pending = [top]
        while pending:
            folder = pending.pop()
            listing = self.listing(folder)
            yield folder, listing
            pending += [
                posixpath.join(folder, name)
                for name, entry in listing.items()
                if entry.mode == FOLDER and enter(name)
            ]
