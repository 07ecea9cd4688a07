"""The declarations of one commit, read a file at a time and only when asked for."""

import functools
import posixpath
from collections.abc import Iterator

from togi.git.tree import Tree
from togi.go import modules, paths
from togi.go.constraints import Sight, sight
from togi.go.header import read_header
from togi.go.outline import Declaration, outline, words


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.header = read_header(data)

    @functools.cached_property
    def declarations(self) -> list[Declaration]:
        return outline(self.path, self.data)

    @functools.cached_property
    def imports(self) -> dict[str, str]:
        """Import paths by the name that the file uses."""
        return {imported.name: imported.path for imported in self.header.imports}

    @functools.cached_property
    def by_short_name(self) -> dict[str, list[Declaration]]:
        """Groups are under ""."""
        index: dict[str, list[Declaration]] = {}
        for declaration in self.declarations:
            index.setdefault(declaration.short_name, []).append(declaration)
        return index

    @property
    def sight(self) -> Sight:
        return sight(self.path, self.header.constraint)

    def named(self, name: str) -> list[Declaration]:
        """Its declarations of this name, methods of any type included."""
        needle = name.encode()
        if not name or needle not in self.data:
            return []
        groups = (group for group in self.by_short_name.get("", ()) if needle in group.text)
        members = [member for group in groups for member in group.members if member.name == name]
        return [*self.by_short_name.get(name, ()), *members]

    def holding(self, line: int) -> Declaration | None:
        groups = (d for d in self.declarations if d.line <= line <= d.last_line)
        return next((m for d in groups for m in d.members if m.line <= line <= m.last_line), None)


class Package:
    def __init__(self, sources: "Sources", folder: str) -> None:
        self._sources = sources
        names = filter(paths.is_go, sources.tree.listing(folder))
        self._paths = [posixpath.join(folder, name) for name in names]
        self.named = functools.cache(self._named)

    @functools.cached_property
    def tests(self) -> list[Source]:
        return [self._sources.file(path) for path in self._paths if paths.is_test(path)]

    @functools.cached_property
    def production(self) -> list[Source]:
        return [self._sources.file(path) for path in self._paths if not paths.is_test(path)]

    @functools.cached_property
    def production_words(self) -> set[str]:
        return set().union(*(words(source.data) for source in self.production))

    @functools.cached_property
    def _test_names(self) -> set[str]:
        """Every name that the test files may declare: most lookups are of locals, and miss."""
        declared = [d for file in self.tests for d in file.declarations]
        grouped = words(b"\n".join(d.text for d in declared if not d.name))
        return {d.short_name for d in declared} | grouped

    @functools.cached_property
    def suite_tests(self) -> dict[str, list[Declaration]]:
        """The methods that are named like tests, by their type."""
        found: dict[str, list[Declaration]] = {}
        for declaration in (d for file in self.tests for d in file.declarations):
            owner, _, method = declaration.name.partition(".")
            if method.startswith("Test"):
                found.setdefault(owner, []).append(declaration)
        return found

    def _named(self, name: str, in_tests: bool) -> list[Declaration]:
        if in_tests and name not in self._test_names:
            return []
        files = self.tests if in_tests else self.production
        return [declaration for file in files for declaration in file.named(name)]

    def functions(self, name: str) -> list[Declaration]:
        """The production functions and methods of this name."""
        return [declaration for declaration in self.named(name, False) if declaration.is_function]

    def users(self, name: str, in_tests: bool) -> Iterator[Declaration]:
        """The other declarations that mention a name."""
        needle = name.encode()
        for file in self.tests if in_tests else self.production:
            for declaration in file.declarations if needle in file.data else ():
                for member in declaration.members if needle in declaration.text else ():
                    if member.short_name != name and name in member.words:
                        yield member


class Sources:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        # Bounded, so that memory does not grow with the size of a change.
        self.file = functools.lru_cache(maxsize=256)(self._file)
        self.package = functools.lru_cache(maxsize=16)(functools.partial(Package, self))
        self.module = functools.cache(self._module)
        self.imported_folder = functools.cache(self._imported_folder)

    def package_of(self, declaration: Declaration) -> Package:
        return self.package(paths.folder_of(declaration.path))

    def namesakes(self, declaration: Declaration) -> list[Declaration]:
        """What goes by its full name here. It may itself come from another commit."""
        package, in_tests = self.package_of(declaration), paths.is_test(declaration.path)
        found = package.named(declaration.short_name, in_tests)
        return [other for other in found if other.name == declaration.name]

    def _imported_folder(self, importer: str, import_path: str) -> str | None:
        """Where an import leads, if it stays in the importer's own module."""
        module = self.module(paths.folder_of(importer))
        if module and module.path and f"{import_path}/".startswith(f"{module.path}/"):
            return module.resolve("." + import_path.removeprefix(module.path))
        return None

    def _file(self, path: str) -> Source:
        return Source(path, self.tree.read(path) or b"")

    def _module(self, folder: str) -> modules.Module | None:
        found = (modules.read_module(self.tree, above) for above in paths.upward(folder))
        return next(filter(None, found), None)
