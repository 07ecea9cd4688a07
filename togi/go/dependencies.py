"""What a change to dependencies, or to code that they use, can break without touching it."""

import functools
import posixpath
from collections.abc import Collection

from togi.git.tree import Entry
from togi.go import paths
from togi.go.modules import Module
from togi.go.project import Project
from togi.state import cache


def vendor_of(module: Module, project: Project) -> Entry | None:
    return project.tree.entry(posixpath.join(module.folder, "vendor"))


def exposed_to_dependencies(module: Module, project: Project) -> set[str]:
    """The import paths to compile: the module's packages, and those of others that its tests use.

    One dependency hands on another's types, so importing a changed one is not the only way in.
    """
    from togi.go.constraints import Sight, sight

    found = set()
    for package in project.packages_of(module):
        for path, header in package.files.items():
            if not paths.is_test(path):
                found.add(project.import_path(package.folder))
            elif sight(path, header.constraint) is Sight.BUILT:
                found |= {i.path for i in header.imports if "." in i.path.partition("/")[0]}
    return found


def is_imported_back(module: Module, project: Project, folders: Collection[str]) -> bool:
    """Whether the module's vendored code imports any of these packages of its own."""
    if not folders or (vendor := vendor_of(module, project)) is None:
        return False
    pattern = f'"{module.path}[^"]*"'
    search = functools.partial(project.tree.repository.matches, vendor.id, pattern, "*.go")
    imported = cache.remembered(search, "matches", vendor, pattern)
    return any(f'"{project.import_path(folder)}"' in imported for folder in folders)
