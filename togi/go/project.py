"""The Go modules and packages of one commit, read from git without a checkout."""

import functools
import posixpath
from collections.abc import Iterable, Iterator

from togi.git.tree import Tree, TreeEntry
from togi.go import paths
from togi.go.declarations import Declaration
from togi.go.modules import Module, read_module
from togi.go.package import FileSet, Package, SourceFile


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._packages: dict[str, Package] = {}
        self._modules: dict[str, Module | None] = {}
        self._folders: dict[str, str | None] = {}
        # Bounded, so that memory does not grow with the size of a change.
        self.file = functools.lru_cache(maxsize=256)(self._read_file)

    def package(self, folder: str) -> Package:
        if folder not in self._packages:
            self._packages[folder] = Package(self.tree, folder, self.file)
        return self._packages[folder]

    def package_of(self, declaration: Declaration) -> Package:
        """The package in a declaration's folder. The declaration may be from another commit."""
        return self.package(paths.folder_of(declaration.path))

    def siblings(self, declaration: Declaration) -> FileSet:
        """The test files of its package if it is in a test file, and otherwise the others."""
        package = self.package_of(declaration)
        return package.tests if paths.is_test(declaration.path) else package.production

    def namesakes(self, declaration: Declaration) -> list[Declaration]:
        """The declarations among its siblings that have its full name."""
        found = self.siblings(declaration).named(declaration.short_name)
        return [other for other in found if other.name == declaration.name]

    def has(self, path: str) -> bool:
        return self.tree.entry(path) is not None

    def is_hand_written(self, path: str) -> bool:
        """Whether a file is neither vendored nor generated."""
        if paths.is_vendored(path):
            return False
        header = self.package(paths.folder_of(path)).files.get(path) if paths.is_go(path) else None
        return not (header and header.generated)

    def module_of(self, folder: str) -> Module | None:
        return next(filter(None, map(self._module_in, paths.upward(folder))), None)

    def work_file_of(self, module: Module) -> Module | None:
        """The go.work that uses this module, if one does."""
        above = (read_module(self.tree, f, "go.work") for f in paths.upward(module.folder))
        nearest = next(filter(None, above), None)
        return nearest if nearest and module.folder in nearest.local_folders else None

    def outside_folders(self, module: Module) -> list[str]:
        """The folders outside the repository that the module is built with."""
        holders = filter(None, (module, self.work_file_of(module)))
        return [f for holder in holders for f in holder.local_folders if f.startswith(("..", "/"))]

    def import_path(self, folder: str) -> str:
        if paths.is_vendored(f"{folder}/"):
            return f"/{folder}".rpartition("/vendor/")[2]
        module = self.module_of(folder)
        return posixpath.normpath(f"{module.path}/{module.relative(folder)}") if module else ""

    def folder_of(self, import_path: str) -> str | None:
        """The folder of a package, if it is one of the repository's own."""
        if import_path not in self._folders:
            owner = next((p for p in paths.upward(import_path) if p in self.modules), None)
            inner = import_path.removeprefix(owner or "")
            folder = f"{self.modules[owner].folder}{inner}".strip("/") if owner else None
            self._folders[import_path] = folder
        return self._folders[import_path]

    def imported_folder(self, importer: str, import_path: str) -> str | None:
        """The folder that a file's import leads to, if it stays in the file's own module."""
        module = self.module_of(paths.folder_of(importer))
        if module and module.path and f"{import_path}/".startswith(f"{module.path}/"):
            return module.resolve("." + import_path.removeprefix(module.path))
        return None

    def by_module(self, folders: Iterable[str]) -> dict[Module, list[str]]:
        groups: dict[Module, list[str]] = {}
        for folder in sorted(folders):
            if module := self.module_of(folder):
                groups.setdefault(module, []).append(folder)
        return groups

    @functools.cached_property
    def modules(self) -> dict[str, Module]:
        """The repository's modules, by module path."""
        found = (self.module_of(folder) for folder, names in self._walk() if "go.mod" in names)
        return {module.path: module for module in found if module}

    @functools.cached_property
    def packages(self) -> list[Package]:
        found = (self.package(folder) for folder, _ in self._walk())
        return [package for package in found if package.files]

    def packages_of(self, module: Module) -> list[Package]:
        return [package for package in self.packages if self.module_of(package.folder) == module]

    def importers(self, import_path: str) -> list[Package]:
        """The packages whose code or tests import this path."""
        return self._importers.get(import_path, [])

    def dependents(self, import_paths: Iterable[str]) -> set[str]:
        """The folders whose code or tests import any of these paths, directly or not."""
        pending, found = list(import_paths), set()
        seen = set(pending)
        while pending:
            imported = pending.pop()
            for package in self.importers(imported):
                found.add(package.folder)
                path = self.import_path(package.folder)
                if path not in seen and imported in package.imports(tests=False):
                    seen.add(path)
                    pending.append(path)
        return found

    @functools.cached_property
    def _importers(self) -> dict[str, list[Package]]:
        found: dict[str, list[Package]] = {}
        for package in self.packages:
            for imported in package.imports(tests=True):
                found.setdefault(imported, []).append(package)
        return found

    def _read_file(self, path: str) -> SourceFile:
        return SourceFile(path, self.tree.read(path) or b"")

    def _module_in(self, folder: str) -> Module | None:
        if folder not in self._modules:
            is_vendored = "vendor" in folder.split("/")
            self._modules[folder] = None if is_vendored else read_module(self.tree, folder)
        return self._modules[folder]

    def _walk(self) -> Iterator[tuple[str, dict[str, TreeEntry]]]:
        return self.tree.walk(enter=lambda name: not paths.is_passed_over(name))
