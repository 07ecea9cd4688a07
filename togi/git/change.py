"""The difference between two commits."""

import bisect
import functools
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from togi.errors import ToolError
from togi.finding import digest
from togi.git.repository import Repository
from togi.git.tree import Tree, TreeEntry

FILE_COUNT_LIMIT = 100_000
_PATHS_PER_CALL = 500

# Plumbing with every choice spelled out, so that no setting or attribute changes the answer.
_DIFF = (
    "diff-tree", "-r", "--find-renames=50%", "-l2000", "--no-ext-diff", "--no-textconv",
    "--no-color", "--ignore-submodules=none", "--diff-algorithm=myers", "--indent-heuristic",
    "--src-prefix=a/", "--dst-prefix=b/",
)  # fmt: skip


class FileChange(NamedTuple):
    """An added file has no old side, a deleted one no new side."""

    old_path: str | None
    new_path: str | None
    old: TreeEntry | None
    new: TreeEntry | None

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def paths(self) -> set[str]:
        return {path for path in (self.old_path, self.new_path) if path}


class Hunk(NamedTuple):
    """Line numbers on each side. An empty range starts at the line that follows the gap."""

    old: range
    new: range


class Change:
    def __init__(self, repository: Repository, old: str, new: str) -> None:
        self.repository = repository
        self.old = Tree(repository, old)
        self.new = Tree(repository, new)
        self._hunks: dict[str, list[Hunk]] = {}

    @functools.cached_property
    def files(self) -> list[FileChange]:
        fields = iter(os.fsdecode(self._diff("-z", "--raw", "--no-abbrev")).split("\0")[:-1])
        files = []
        for header in fields:
            old_mode, new_mode, old_id, new_id, status = header[1:].split()
            old_path = next(fields)
            new_path = next(fields) if status.startswith("R") else old_path
            added, deleted = status == "A", status == "D"
            files.append(
                FileChange(
                    None if added else old_path,
                    None if deleted else new_path,
                    None if added else TreeEntry(old_mode, old_id),
                    None if deleted else TreeEntry(new_mode, new_id),
                )
            )
        if len(files) > FILE_COUNT_LIMIT:
            raise ToolError(
                f"{len(files)} files differ, over the limit of {FILE_COUNT_LIMIT}; check the base"
            )
        return files

    @functools.cached_property
    def by_new_path(self) -> dict[str, FileChange]:
        return {file.new_path: file for file in self.files if file.new_path}

    @functools.cached_property
    def code_key(self) -> tuple[str, str]:
        """The same for two changes that differ only in the Markdown that they add or edit."""

        def is_prose(file: FileChange) -> bool:
            stays = file.old_path in (None, file.new_path)
            return stays and file.path.endswith(".md") and "testdata/" not in file.path

        return self.old.id, digest(repr([file for file in self.files if not is_prose(file)]))

    def hunks(self, paths: Iterable[str]) -> dict[str, list[Hunk]]:
        """The changed lines of these files, by new path. Ask for many at once: it runs git."""
        wanted = set(paths)
        unread = [self.by_new_path[p] for p in wanted - self._hunks.keys() if p in self.by_new_path]
        for start in range(0, len(unread), _PATHS_PER_CALL):
            self._read_hunks(unread[start : start + _PATHS_PER_CALL])
        return {path: self._hunks.get(path, []) for path in wanted}

    def wrote_line(self, path: str, line: int) -> bool:
        hunks = self.hunks([path])[path]
        at = bisect.bisect_right(hunks, line, key=lambda hunk: hunk.new.start)
        return at > 0 and line in hunks[at - 1].new

    def patch(self) -> bytes:
        """A patch that `git apply` takes, binary files included."""
        return self._diff("--patch", "--binary", "--full-index")

    def readable_patch(self) -> str:
        return self._diff("--patch").decode(errors="replace")

    def _diff(self, *options: str, paths: Iterable[str] = ()) -> bytes:
        return self.repository.output(
            *_DIFF, *options, self.old.commit, self.new.commit, "--", *paths,
            env={"GIT_LITERAL_PATHSPECS": "1"},
        )  # fmt: skip

    def _read_hunks(self, files: list[FileChange]) -> None:
        from unidiff.patch import PatchSet

        paths = sorted({path for file in files for path in file.paths})
        patch = self._diff("--patch", "--unified=0", "--text", "--full-index", paths=paths)
        # Files are told apart by blob id, since quoted and spaced names defeat header parsing.
        by_blob: dict[tuple[str, str], list[Hunk]] = {}
        for part in re.split(rb"(?m)^diff --git ", patch):
            ids = re.search(rb"(?m)^index (\w+)\.\.(\w+)", part)
            body = part.find(b"\n@@ ")
            if ids and body >= 0:
                text = "--- a\n+++ b" + part[body:].decode("latin-1").replace("\r", "")
                by_blob[ids[1].decode().strip("0"), ids[2].decode().strip("0")] = [
                    Hunk(
                        _lines(hunk.source_start, hunk.source_length),
                        _lines(hunk.target_start, hunk.target_length),
                    )
                    for hunk in PatchSet(text)[0]
                ]
        for file in files:
            old, new = (side.id.strip("0") if side else "" for side in (file.old, file.new))
            self._hunks[file.path] = by_blob.get((old, new)) or by_blob.get(("", new), [])


def _lines(start: int, length: int) -> range:
    return range(start, start + length) if length else range(start + 1, start + 1)
