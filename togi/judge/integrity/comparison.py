"""The two sides of a change as Go declarations."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterable

from togi.git.change import Change, FileChange
from togi.go import paths
from togi.go.declarations import Declaration
from togi.go.package import SourceFile
from togi.go.project import Project

_NOTHING = SourceFile("", b"")


class Comparison:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.old = Project(change.old)
        self.new = Project(change.new)

    @functools.cached_property
    def files(self) -> list[FileChange]:
        """The changed files that `./...` reaches on at least one side."""
        return [file for file in self.change.files if any(map(paths.is_source, file.paths))]

    @functools.cached_property
    def by_folder(self) -> dict[str, list[FileChange]]:
        """The changed Go files by their old folder, and new files by their new folder."""
        folders: dict[str, list[FileChange]] = {}
        for file in self.files:
            folders.setdefault(paths.folder_of(file.old_path or file.path), []).append(file)
        return folders

    def sides(self, file: FileChange) -> tuple[SourceFile, SourceFile]:
        return (
            self.old.file(file.old_path) if file.old_path else _NOTHING,
            self.new.file(file.new_path) if file.new_path else _NOTHING,
        )

    def test_files(self, files: Iterable[FileChange]) -> list[FileChange]:
        """The files among these that hold hand-written test code."""
        return [
            file
            for file in files
            if any(map(is_test_code, sides := self.sides(file))) and not sides[0].header.generated
        ]

    def differing(self, files: Iterable[FileChange]) -> tuple[list[Declaration], list[Declaration]]:
        """The declarations of these files that only the old side has, and only the new one."""
        pairs = [self.sides(file) for file in files]
        old = [
            d for before, _ in pairs if paths.is_source(before.path) for d in before.declarations
        ]
        new = [d for _, after in pairs if paths.is_source(after.path) for d in after.declarations]
        before, after = set(map(_identity, old)), set(map(_identity, new))
        return (
            [d for d in old if _identity(d) not in after],
            [d for d in new if _identity(d) not in before],
        )


def is_test_code(source: SourceFile) -> bool:
    """Whether a file is a test file, or holds helpers for tests."""
    return paths.is_test(source.path) or "testing" in source.imports.values()


def _identity(declaration: Declaration) -> tuple[bool, bytes]:
    return paths.is_test(declaration.path), declaration.text


def fraction_kept(old: Iterable[Hashable], new: Iterable[Hashable]) -> float:
    """How much of `old` is still in `new`, from 0 to 1."""
    before = Counter(old)
    return (before & Counter(new)).total() / before.total() if before else 1.0


def similarity(old: tuple[bytes, ...], new: tuple[bytes, ...]) -> float:
    """How alike two runs of tokens are, from 0 to 1, in linear time."""
    before, after = (list(zip(side, (*side[1:], b""), strict=False)) for side in (old, new))
    return min(fraction_kept(before, after), fraction_kept(after, before))
