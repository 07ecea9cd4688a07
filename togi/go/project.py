"""The Go modules and packages of one commit, read from git without running Go."""

import functools
import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from togi.finding import digest
from togi.git.tree import FOLDER, Entry, Tree
from togi.go import paths
from togi.go.header import Header, read_header
from togi.go.modules import Module, read_module
from togi.state import cache


class Package(NamedTuple):
    """A folder's Go files, whatever platform they are for."""

    folder: str
    files: dict[str, Header]  # by path

    @property
    def name(self) -> str:
        """As importers know it. A generator that is built by hand may sit beside it as `main`."""
        names = (header.package for path, header in self.files.items() if not paths.is_test(path))
        return min(names, key=lambda name: (name == "main", name), default="")

    @property
    def has_tests(self) -> bool:
        return bool(self.test_files)

    @property
    def test_files(self) -> list[str]:
        return list(filter(paths.is_test, self.files))

    def imports(self, *, tests: bool) -> set[str]:
        """Without those of generators, which are run by hand and are no part of it."""
        return {
            imported.path
            for path, header in self.files.items()
            if (tests or not paths.is_test(path)) and header.constraint != "ignore"
            for imported in header.imports
        }


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._packages: dict[str, Package] = {}
        self._modules: dict[str, Module | None] = {}
        self._keys: dict[str, str] = {}
        self._folders: dict[str, str | None] = {}

    def package(self, folder: str) -> Package:
        """It has no files if the folder has none."""
        if folder not in self._packages:
            files = {
                posixpath.join(folder, name): entry
                for name, entry in self.tree.listing(folder).items()
                if paths.is_source(name) and entry.mode != FOLDER
            }

            def read() -> dict[str, Header]:
                return {path: read_header(self.tree.read(path) or b"") for path in files}

            headers = cache.remembered(read, "headers", files) if files else {}
            self._packages[folder] = Package(folder, headers)
        return self._packages[folder]

    def has(self, path: str) -> bool:
        return self.tree.entry(path) is not None

    def header(self, path: str) -> Header | None:
        return self.package(paths.folder_of(path)).files.get(path)

    def is_hand_written(self, path: str) -> bool:
        """Anything but vendored and generated files."""
        if paths.is_vendored(path):
            return False
        header = self.header(path) if paths.is_go(path) else None
        return not (header and header.generated)

    def module_of(self, folder: str) -> Module | None:
        if folder not in self._modules:
            module = None if "vendor" in folder.split("/") else read_module(self.tree, folder)
            above = self.module_of(posixpath.dirname(folder)) if folder and not module else None
            self._modules[folder] = module or above
        return self._modules[folder]

    def work_file_of(self, module: Module) -> Module | None:
        """The go.work that uses this module, if one does."""
        nearest = next(
            filter(
                None, (read_module(self.tree, f, "go.work") for f in paths.upward(module.folder))
            ),
            None,
        )
        return nearest if nearest and module.folder in nearest.local_folders else None

    def outside_folders(self, module: Module) -> list[str]:
        """Folders beyond the repository that the module builds with."""
        holders = filter(None, (module, self.work_file_of(module)))
        return [f for holder in holders for f in holder.local_folders if f.startswith(("..", "/"))]

    def import_path(self, folder: str) -> str:
        if paths.is_vendored(f"{folder}/"):
            return f"/{folder}".rpartition("/vendor/")[2]
        module = self.module_of(folder)
        return posixpath.normpath(f"{module.path}/{module.relative(folder)}") if module else ""

    def folder_of(self, import_path: str) -> str | None:
        """Where this repository keeps a package, if it is one of its own."""
        if import_path not in self._folders:
            owner = next((p for p in paths.upward(import_path) if p in self.modules), None)
            inner = import_path.removeprefix(owner or "")
            folder = f"{self.modules[owner].folder}{inner}".strip("/") if owner else None
            self._folders[import_path] = folder
        return self._folders[import_path]

    def by_module(self, folders: Iterable[str]) -> dict[Module, list[str]]:
        groups: dict[Module, list[str]] = {}
        for folder in sorted(folders):
            if module := self.module_of(folder):
                groups.setdefault(module, []).append(folder)
        return groups

    @functools.cached_property
    def modules(self) -> dict[str, Module]:
        """By module path."""
        found = (self.module_of(folder) for folder, names in self._walk() if "go.mod" in names)
        return {module.path: module for module in found if module}

    @functools.cached_property
    def packages(self) -> list[Package]:
        found = (self.package(folder) for folder, _ in self._walk())
        return [package for package in found if package.files]

    def packages_of(self, module: Module) -> list[Package]:
        return [package for package in self.packages if self.module_of(package.folder) == module]

    def importers(self, import_path: str) -> list[Package]:
        """Packages that import it, in their code or in their tests."""
        return self._importers.get(import_path, [])

    def dependents(self, import_paths: Iterable[str]) -> set[str]:
        """The folders whose code or tests reach any of these through imports."""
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

    def content_key(self, folder: str, *, tests: bool) -> str:
        """Changes when anything that the package is built from does."""
        reached = {folder} | self.reached(self.package(folder).imports(tests=tests))
        modules = {module for f in reached if (module := self.module_of(f))}
        return digest(
            self._own_key(folder, paths.is_test) if tests else "",
            *(self._code_key(f) for f in sorted(reached)),
            *sorted(self._module_key(module) for module in modules),
        )

    def reached_by_own_tests(self, folder: str) -> set[str]:
        """The folders that the package's in-package tests are built from."""
        package = self.package(folder)
        inside = (header for header in package.files.values() if header.package == package.name)
        return {folder} | self.reached({i.path for header in inside for i in header.imports})

    def reached(self, imports: Iterable[str]) -> set[str]:
        """The folders of those that are the repository's own, and of all that they import."""
        pending, reached = list(imports), set()
        while pending:
            target = self.folder_of(pending.pop())
            if target is not None and target not in reached:
                reached.add(target)
                pending += self.package(target).imports(tests=False)
        return reached

    def _code_key(self, folder: str) -> str:
        if folder not in self._keys:
            key = self._own_key(folder, lambda n: paths.is_compiled(n) and not paths.is_test(n))
            if "embed" in self.package(folder).imports(tests=True):
                key = digest(key, *(f"{f}{sorted(names)}" for f, names in self._embeddable(folder)))
            self._keys[folder] = key
        return self._keys[folder]

    def _embeddable(self, folder: str) -> Iterator[tuple[str, dict[str, Entry]]]:
        return self.tree.walk(folder, lambda name: name != "vendor")

    def _own_key(self, folder: str, wanted: Callable[[str], bool]) -> str:
        entries = self.tree.listing(folder).items()
        return digest(folder, repr([entry for entry in entries if wanted(entry[0])]))

    def _module_key(self, module: Module) -> str:
        holders = filter(None, (module, self.work_file_of(module)))
        return digest(
            *(
                self._own_key(h.folder, lambda n: n == "vendor" or paths.is_module_file(n))
                for h in holders
            )
        )

    @functools.cached_property
    def _importers(self) -> dict[str, list[Package]]:
        found: dict[str, list[Package]] = {}
        for package in self.packages:
            for imported in package.imports(tests=True):
                found.setdefault(imported, []).append(package)
        return found

    def _walk(self) -> Iterator[tuple[str, dict[str, Entry]]]:
        return self.tree.walk(enter=lambda name: not paths.is_passed_over(name))
