"""The two sides of a change as Go declarations."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterable

from togi.git.change import Change, FileChange
from togi.go import paths
from togi.go.outline import Declaration
from togi.go.sources import Source, Sources

_NOTHING = Source("", b"")


class Comparison:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.old = Sources(change.old)
        self.new = Sources(change.new)

    @functools.cached_property
    def files(self) -> list[FileChange]:
        """The changed files that `./...` reaches on at least one side."""
        return [file for file in self.change.files if any(map(paths.is_source, file.paths))]

    @functools.cached_property
    def by_folder(self) -> dict[str, list[FileChange]]:
        """Those files, by the folder that each was in or, if it is new, is in."""
        folders: dict[str, list[FileChange]] = {}
        for file in self.files:
            folders.setdefault(paths.folder_of(file.old_path or file.path), []).append(file)
        return folders

    def sides(self, file: FileChange) -> tuple[Source, Source]:
        return (
            self.old.file(file.old_path) if file.old_path else _NOTHING,
            self.new.file(file.new_path) if file.new_path else _NOTHING,
        )

    def test_files(self, files: Iterable[FileChange]) -> list[FileChange]:
        """Those that hold hand-written test code."""
        return [
            file
            for file in files
            if any(map(is_test_code, sides := self.sides(file))) and not sides[0].header.generated
        ]

    def differing(self, files: Iterable[FileChange]) -> tuple[list[Declaration], list[Declaration]]:
        """The declarations of these files that only the old side has, and only the new."""
        pairs = [self.sides(file) for file in files]
        old = [
            d for before, _ in pairs if paths.is_source(before.path) for d in before.declarations
        ]
        new = [d for _, after in pairs if paths.is_source(after.path) for d in after.declarations]
        old, new = _unshared(old, new)
        return _unshared(*([m for d in side for m in d.members] for side in (old, new)))


def is_test_code(source: Source) -> bool:
    """A test file, or a helper package's file."""
    return paths.is_test(source.path) or "testing" in source.imports.values()


def _unshared(
    old: list[Declaration], new: list[Declaration]
) -> tuple[list[Declaration], list[Declaration]]:
    def key(declaration: Declaration) -> tuple[bool, bytes]:
        return paths.is_test(declaration.path), declaration.text

    before, after = set(map(key, old)), set(map(key, new))
    return [d for d in old if key(d) not in after], [d for d in new if key(d) not in before]


def share_kept(old: Iterable[Hashable], new: Iterable[Hashable]) -> float:
    """How much of `old` is still in `new`, from 0 to 1."""
    before = Counter(old)
    return (before & Counter(new)).total() / before.total() if before else 1.0


def likeness(old: tuple[bytes, ...], new: tuple[bytes, ...]) -> float:
    """How alike two runs of tokens are, from 0 to 1, in linear time."""
    before, after = (list(zip(side, (*side[1:], b""), strict=False)) for side in (old, new))
    return min(share_kept(before, after), share_kept(after, before))
