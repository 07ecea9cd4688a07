"""Which packages a change can affect."""

import posixpath
from collections.abc import Iterable

from togi.git.change import Change, FileChange
from togi.git.tree import SUBMODULE
from togi.go import paths
from togi.go.dependencies import exposed_to_dependencies, is_imported_back, vendor_of
from togi.go.modules import Module
from togi.go.project import Package, Project

_VERSION_VERBS = ("require", "replace", "exclude")


class Reach:
    def __init__(self) -> None:
        self.analyse: set[str] = set()  # folders
        self.test_files: set[str] = set()  # those in them that can be affected
        # Import paths that need only compile, by the folder of the module that builds them.
        self.compile: dict[str, set[str]] = {}
        # For a package that only its own edits affect: the names there whose meaning has changed.
        self.redefined: dict[str, set[str]] = {}

    def compile_in(self, module: Module, import_paths: set[str]) -> None:
        self.compile.setdefault(module.folder, set()).update(import_paths)

    def add_whole(self, packages: Iterable[Package]) -> None:
        for package in packages:
            self.analyse.add(package.folder)
            self.test_files.update(package.test_files)
            self.redefined.pop(package.folder, None)


def affects_builds(change: Change, new: Project) -> bool:
    """A quick test that is False for most changes to anything but Go."""
    return any(
        _is_built(path) or paths.is_module_file(path) or _is_submodule(file)
        for file in change.files
        for path in file.paths
    ) or bool(_embedders(change, new))


def reach(change: Change, old: Project, new: Project, *, wide: bool) -> Reach:
    """With `wide`, even an addition to a package affects those that import it."""
    from togi.go.ripple import Ripple

    found, ripple = Reach(), Ripple(old, new, wide=wide)
    built = (path for file in change.files for path in file.paths if _is_built(path))
    groups = {
        folder: [file for file in change.in_folder(folder) if any(map(_is_built, file.paths))]
        for folder in dict.fromkeys(map(paths.folder_of, built))
    }
    for folder, files in groups.items():
        touched = {path for file in files for path in file.paths if paths.folder_of(path) == folder}
        vendored = paths.is_vendored(f"{folder}/")
        followed = not vendored or new.importers(new.import_path(folder))
        delta = ripple.follow(folder, files) if followed else None
        by_hand = any(
            p.is_hand_written(path) for path in touched for p in (old, new) if p.has(path)
        )
        if vendored or not (by_hand or delta or any(map(paths.is_test, touched))):
            _add_compile(found, new, folder)
            continue
        found.analyse.add(folder)
        tests = set(filter(paths.is_test, touched))
        # A test file that is gone may have been the last to use a helper in any other.
        found.test_files.update(
            tests if all(map(new.has, tests)) else new.package(folder).test_files
        )
        if delta is not None:
            found.redefined[folder] = {n.rpartition(".")[2] for n in delta.broken | delta.reshaped}
    found.analyse |= ripple.importers
    found.test_files |= ripple.test_files
    found.redefined = {
        f: names for f, names in found.redefined.items() if f not in ripple.importers
    }
    cycles = (target for folder in groups for target in _test_cycles(folder, old, new))
    found.add_whole(
        map(new.package, {*cycles, *_embedders(change, new), *_submodule_users(change, new)})
    )
    for module in _changed_modules(change, new):
        _follow_module(found, module, old, new, wide)
    for module, folders in new.by_module({*groups, *ripple.broken_packages}).items():
        theirs = (folder for folder in folders if paths.is_vendored(f"{folder}/"))
        altered = any(ripple.alters_exports(folder, groups[folder]) for folder in theirs)
        if altered or is_imported_back(module, new, ripple.broken_packages.intersection(folders)):
            found.compile_in(module, exposed_to_dependencies(module, new))
    found.analyse = {folder for folder in found.analyse if new.package(folder).files}
    return found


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


def _embedders(change: Change, new: Project) -> set[str]:
    """Packages that may have embedded a file that is gone."""
    gone = (f.old_path for f in change.files if f.old_path and f.old_path != f.new_path)
    folders = {
        f for path in gone if not paths.is_go(path) for f in paths.upward(paths.folder_of(path))
    }
    own = (folder for folder in folders if paths.is_source(posixpath.join(folder, "a.go")))
    return {folder for folder in own if "embed" in new.package(folder).imports(tests=True)}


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


def _follow_module(found: Reach, module: Module, old: Project, new: Project, wide: bool) -> None:
    packages = new.packages_of(module)
    before = old.module_of(module.folder)
    same_shape = before is not None and old.work_file_of(before) == new.work_file_of(module)
    differences = module.directives ^ (before.directives if before else frozenset())
    moved_in = any(old.module_of(package.folder) != before for package in packages)
    if wide or moved_in or not same_shape or (before and before.dialect != module.dialect):
        found.add_whole(packages)
    elif vendor_of(module, new) is None:
        bumped = {d[1] for d in differences if d[0] in _VERSION_VERBS and len(d) > 1}
        users = _importing(new, bumped)
        found.add_whole(package for package in packages if package.folder in users)
        found.compile_in(module, exposed_to_dependencies(module, new))
    else:
        # Loading any package makes Go check vendor/modules.txt against go.mod.
        found.compile_in(module, {"errors"})


def _add_compile(found: Reach, new: Project, folder: str) -> None:
    if new.package(folder).files and (module := new.module_of(folder)):
        found.compile_in(module, {new.import_path(folder)})


def _test_cycles(folder: str, old: Project, new: Project) -> list[str]:
    """A new import closes a cycle if the imported package's tests already import this one."""
    gained = new.package(folder).imports(tests=False) - old.package(folder).imports(tests=False)
    targets = (target for target in map(new.folder_of, gained) if target is not None)
    return [target for target in targets if folder in new.reached_by_own_tests(target)]
