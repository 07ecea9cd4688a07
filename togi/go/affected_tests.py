"""Which packages' tests a change can affect."""

import posixpath

from togi.git.change import Change, FileChange
from togi.git.tree import SUBMODULE
from togi.go import paths
from togi.go.modules import Module
from togi.go.project import Project


def tested_folders(change: Change, old: Project, new: Project) -> set[str]:
    """The packages whose tests can behave differently: any file that they might read counts."""
    own, imported = set(), set()
    for path in (path for file in change.files for path in file.paths):
        folder = paths.folder_of(path)
        if _is_built(path):
            own.add(folder)
            if not paths.is_test(path):
                imported |= {old.import_path(folder), new.import_path(folder)}
        elif not paths.is_vendored(path) and (holder := _holder(new, path)) is not None:
            embeds = "embed" in new.package(holder).imports(tests=False)
            if embeds or paths.is_fixture(path) or not path.endswith(".md"):
                own.add(holder)
                imported |= {new.import_path(holder)} if embeds else set()
    own |= _submodule_users(change, new)
    for module in _changed_modules(change, new):
        own |= {package.folder for package in new.packages_of(module)}
    return {f for f in own | new.dependents(imported) if not paths.is_vendored(f"{f}/")}


def _is_built(path: str) -> bool:
    inner = f"/{path}".rpartition("/vendor/")[2].lstrip("/")
    outer = f"/{path}".partition("/vendor/")[0].lstrip("/")
    return paths.is_compiled(path) and not any(
        map(paths.is_passed_over, f"{outer}/{inner}".split("/"))
    )


def _is_submodule(file: FileChange) -> bool:
    return any(side and side.mode == SUBMODULE for side in (file.old, file.new))


def _holder(project: Project, path: str) -> str | None:
    """The nearest package at or above a file."""
    reachable = (
        f for f in paths.upward(paths.folder_of(path)) if _is_built(posixpath.join(f, "a.go"))
    )
    return next((folder for folder in reachable if project.package(folder).files), None)


def _submodule_users(change: Change, new: Project) -> set[str]:
    moved = [file.path for file in change.files if _is_submodule(file)]
    prefixes = {new.import_path(folder) for folder in moved}
    for module in new.modules.values() if moved else ():
        replaced = (d for d in module.directives if d[0] == "replace")
        prefixes |= {
            d[1] for d in replaced if set(paths.upward(module.resolve(d[-1]))).intersection(moved)
        }
    return _importing(new, prefixes - {""})


def _importing(project: Project, prefixes: set[str]) -> set[str]:
    return {
        package.folder
        for package in (project.packages if prefixes else ())
        if any(not prefixes.isdisjoint(paths.upward(path)) for path in package.imports(tests=True))
    }


def _changed_modules(change: Change, new: Project) -> set[Module]:
    changed = {p for file in change.files for p in file.paths if paths.is_module_file(p)}
    folders = {paths.folder_of(path) for path in changed if not paths.is_fixture(path)}
    if any(posixpath.basename(path) == "go.work" for path in changed):
        return set(new.modules.values())
    return {m for f in folders if (m := new.module_of(f)) and m in new.modules.values()}
