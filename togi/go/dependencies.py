"""Other people's packages, which a change can break without touching them."""

import functools
import posixpath
from collections.abc import Iterable

from togi.git.tree import Entry
from togi.go import paths
from togi.go.modules import Module
from togi.go.project import Project
from togi.state import cache


def vendor_of(module: Module, project: Project) -> Entry | None:
    return project.tree.entry(posixpath.join(module.folder, "vendor"))


def third_party_imports(module: Module, project: Project) -> set[str]:
    from togi.go.constraints import Sight, sight

    return {
        imported.path
        for package in project.packages_of(module)
        for path, header in package.files.items()
        if sight(path, header.constraint) is Sight.BUILT
        for imported in header.imports
        if "." in imported.path.partition("/")[0] and project.folder_of(imported.path) is None
    }


def shaken_vendors(project: Project, changed: Iterable[str], broken: Iterable[str]) -> set[Module]:
    """Modules whose vendored code changed, or uses a package of ours whose exports broke."""
    shaken = {project.module_of(folder) for folder in changed if paths.is_vendored(f"{folder}/")}
    for folder in broken:
        module = project.module_of(folder)
        if (
            module
            and module not in shaken
            and project.import_path(folder) in _imported_back(module, project)
        ):
            shaken.add(module)
    return {module for module in shaken if module}


def _imported_back(module: Module, project: Project) -> set[str]:
    if (vendor := vendor_of(module, project)) is None:
        return set()
    pattern = f'"{module.path}[^"]*"'
    search = functools.partial(project.tree.repository.matches, vendor.id, pattern, "*.go")
    return {quoted.strip('"') for quoted in cache.remembered(search, "matches", vendor, pattern)}
