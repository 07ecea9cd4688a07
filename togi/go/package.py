"""A Go package and its files at one commit. Nothing is read until it is asked for."""

import functools
import posixpath
from collections.abc import Callable, Iterator

from togi.git.tree import FOLDER, Tree
from togi.go import paths, tokens
from togi.go.constraints import BuildVisibility, build_visibility
from togi.go.declarations import Declaration, declarations_at, read_declarations
from togi.go.header import Header, read_header
from togi.state import cache


class SourceFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data

    @functools.cached_property
    def header(self) -> Header:
        return read_header(self.data)

    @functools.cached_property
    def declarations(self) -> list[Declaration]:
        return read_declarations(self.path, self.data)

    @functools.cached_property
    def imports(self) -> dict[str, str]:
        """Import paths by the name that the file uses for them."""
        return {imported.name: imported.path for imported in self.header.imports}

    @functools.cached_property
    def visibility(self) -> BuildVisibility:
        return build_visibility(self.path, self.data)

    def declaration_at(self, line: int) -> Declaration | None:
        return next(iter(declarations_at(self.declarations, line)), None)

    def users(self, word: str) -> list[Declaration]:
        """The declarations that mention a word."""
        is_indexed = "_users" in vars(self)
        return self._users.get(word, []) if is_indexed or word.encode() in self.data else []

    @functools.cached_property
    def _users(self) -> dict[str, list[Declaration]]:
        index: dict[str, list[Declaration]] = {}
        for declaration in self.declarations:
            for word in declaration.words:
                index.setdefault(word, []).append(declaration)
        return index


class FileSet:
    """Either the production files of a package, or its test files."""

    def __init__(self, files: list[SourceFile]) -> None:
        self.files = files

    @property
    def declarations(self) -> Iterator[Declaration]:
        return (declaration for file in self.files for declaration in file.declarations)

    @functools.cached_property
    def words(self) -> set[str]:
        return set().union(*(tokens.words(file.data) for file in self.files))

    @functools.cached_property
    def suite_tests(self) -> dict[str, list[Declaration]]:
        """The methods that are named like tests, by the name of their type."""
        found: dict[str, list[Declaration]] = {}
        for declaration in self.declarations:
            owner, _, method = declaration.name.partition(".")
            if method.startswith("Test"):
                found.setdefault(owner, []).append(declaration)
        return found

    def named(self, name: str) -> list[Declaration]:
        """The declarations of this name, including the methods of any type."""
        return self._by_short_name.get(name, [])

    def functions(self, name: str) -> list[Declaration]:
        return [declaration for declaration in self.named(name) if declaration.is_function]

    def users(self, name: str) -> Iterator[Declaration]:
        """The declarations of other names that mention this name."""
        return (user for file in self.files for user in file.users(name) if user.short_name != name)

    @functools.cached_property
    def _by_short_name(self) -> dict[str, list[Declaration]]:
        index: dict[str, list[Declaration]] = {}
        for declaration in self.declarations:
            index.setdefault(declaration.short_name, []).append(declaration)
        return index


class Package:
    """A folder's Go files, whatever platform they are for. There may be none."""

    def __init__(self, tree: Tree, folder: str, read: Callable[[str], SourceFile]) -> None:
        self.folder = folder
        self._read = read
        self._entries = {
            posixpath.join(folder, name): entry
            for name, entry in tree.listing(folder).items()
            if paths.is_source(name) and entry.mode != FOLDER
        }

    @functools.cached_property
    def files(self) -> dict[str, Header]:
        """The header of each file, by path."""

        def read() -> dict[str, Header]:
            return {path: self._read(path).header for path in self._entries}

        return cache.remembered(read, "headers", self._entries) if self._entries else {}

    @property
    def has_tests(self) -> bool:
        return any(map(paths.is_test, self._entries))

    @property
    def tests(self) -> FileSet:
        return self._file_set(tests=True)

    @property
    def production(self) -> FileSet:
        return self._file_set(tests=False)

    def imports(self, *, tests: bool) -> set[str]:
        """The imported paths, leaving out those of generators that are only run by hand."""
        return {
            imported.path
            for path, header in self.files.items()
            if (tests or not paths.is_test(path)) and header.constraint != "ignore"
            for imported in header.imports
        }

    # Bounded, so that memory does not grow with the size of a change.
    @functools.lru_cache(maxsize=64)  # noqa: B019
    def _file_set(self, *, tests: bool) -> FileSet:
        return FileSet([self._read(path) for path in self._entries if paths.is_test(path) == tests])
