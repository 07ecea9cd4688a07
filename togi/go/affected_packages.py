"""Which packages a change can affect, as `go list` and Go's type checker see it."""

import functools
import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from togi.go import helper, paths
from togi.go.build_inputs import BuildInputs
from togi.go.dependency_edits import dependency_edits
from togi.go.linker import bound_by_the_linker
from togi.go.listing import (
    FOR_TYPE_CHECKING,
    ListedPackage,
    is_dependency,
    is_own,
    is_recompiled,
    is_test_main,
    list_all,
)
from togi.go.module_checkout import ModuleCheckout, listed_packages
from togi.go.modules import Module
from togi.go.package_edits import WHOLE, PackageEdit, edits_in_repository
from togi.go.project import Project

# Those that use a changed declaration, all that import a changed package, or all of the module.
Breadth = Literal["users", "dependents", "module"]

_Listing = list[ListedPackage]


@dataclass
class Affected:
    """What to examine in one module."""

    analyse: set[str] = field(default_factory=set)  # folders
    compile: set[str] = field(default_factory=set)  # folders that need only build, or a pattern
    dependencies: set[str] = field(default_factory=set)  # import paths that need only build
    whole: bool = False


class ChangeImpact:
    """`generated` are folders in which files that git does not hold differ between the sides."""

    def __init__(
        self, old: Project, new: Project, inputs: BuildInputs, generated: Collection[str] = ()
    ) -> None:
        self._old, self._new, self._inputs, self._generated = old, new, inputs, generated
        self.touched = {*map(paths.folder_of, inputs.sources), *generated}

    @property
    def modules(self) -> list[Module]:
        """All of the repository's, but for test fixtures and vendored ones."""
        own = (f for f in self._inputs.modules if not {"testdata", "vendor"} & set(f.split("/")))
        return list(filter(None, map(self._new.module_of, own)))

    def in_module(self, checkout: ModuleCheckout, breadth: Breadth) -> Affected:
        module = checkout.module
        if breadth == "module" or self._is_redefined(module):
            return all_packages(checkout)
        if self._may_reach_others(checkout, breadth):
            return self._follow_imports(checkout, breadth)
        return Affected(set(filter(functools.partial(self._is_matched, module), self.touched)))

    def is_visible_from(self, module: Module) -> bool:
        """Whether any changed file can be part of the module's build."""
        inputs = self._inputs
        folders = (*self.touched, *inputs.embedders, *inputs.unknown_folders)
        return bool(self._module_files(module) or self._visible(module, folders))

    def to_link(self, module: Module) -> set[str]:
        """The folders and patterns of the module that may have stopped linking."""
        visible = self._visible(module, self._bound_by_the_linker)
        own = {folder for folder in visible if self._is_matched(module, folder)}
        return {*own, everything_in(module)} if visible else set()

    @functools.cached_property
    def _bound_by_the_linker(self) -> set[str]:
        return bound_by_the_linker(self._old, self._new, self._inputs.sources, self._edits)

    @functools.cached_property
    def _edits(self) -> dict[str, PackageEdit]:
        edits = edits_in_repository(self._old, self._new, self._inputs.sources)
        return edits | dict.fromkeys(self._generated, WHOLE)

    def _is_matched(self, module: Module, folder: str) -> bool:
        """Whether `./...` in the module reaches the folder."""
        inner = posixpath.join(module.relative(folder).removeprefix("."), "a.go").lstrip("/")
        return self._new.module_of(folder) == module and paths.is_source(inner)

    def _is_redefined(self, module: Module) -> bool:
        """Whether any of its code may be new to it, or mean something else."""
        before = self._old.module_of(module.folder)
        if before is None or before.folder != module.folder or before.dialect != module.dialect:
            return True
        work, work_before = self._new.work_file_of(module), self._old.work_file_of(before)
        dissolved = (
            paths.folder_of(path)
            for path in self._inputs.module_files
            if posixpath.basename(path) == "go.mod" and not self._new.has(path)
        )
        return (work and work.dialect) != (work_before and work_before.dialect) or any(
            self._new.module_of(folder) == module for folder in dissolved
        )

    def _roots(self, module: Module) -> set[str]:
        """The folders of the repository from which the module's build can take packages."""
        work = self._new.work_file_of(module)
        members = filter(None, map(self._new.module_of, work.local_folders if work else ()))
        holders = [module, *([work] if work else []), *members]
        return {module.folder, *(folder for each in holders for folder in each.local_folders)} | {
            posixpath.join(work.folder if work else module.folder, "vendor")
        }

    def _visible(self, module: Module, folders: Collection[str]) -> list[str]:
        roots = self._roots(module)
        above = {folder for root in roots for folder in paths.upward(root) if folder}

        def is_visible(folder: str) -> bool:
            owner = self._new.module_of(folder)
            steps = list(paths.upward(folder))
            inside = steps[: steps.index(owner.folder) + 1] if owner else steps
            return not roots.isdisjoint(inside) or (
                folder in above and folder in self._inputs.unknown_folders
            )

        return list(filter(is_visible, folders))

    def _module_files(self, module: Module) -> list[str]:
        """Those that changed and can decide the module's dependencies, or where it ends."""
        near = {*self._roots(module), *paths.upward(module.folder)}

        def bounds_it(folder: str) -> bool:
            owners = (side.module_of(folder) for side in (self._old, self._new))
            return folder in near or any(owner and owner.folder in near for owner in owners)

        return [path for path in self._inputs.module_files if bounds_it(paths.folder_of(path))]

    def _may_reach_others(self, checkout: ModuleCheckout, breadth: Breadth) -> bool:
        """False when only bodies and tests changed, in packages that `./...` is known to reach."""
        module, inputs = checkout.module, self._inputs
        if (
            breadth != "users"
            or self._module_files(module)
            or self._visible(module, [*inputs.embedders, *inputs.unknown_folders])
            or any(directive[0] == "ignore" for directive in module.directives)
        ):
            return True
        work = self._new.work_file_of(module)
        # The modules of one go.work share their dependencies, so each builds as it does by itself.
        members = [module, *map(self._new.module_of, work.local_folders if work else ())]

        def stays_inside(folder: str) -> bool:
            edit = self._edits[folder]
            standard = Path(checkout.go_env["GOROOT"], "src") if "Imported" in edit else Path()
            return (
                any(each and self._is_matched(each, folder) for each in members)
                and edit.keys() <= {"Imported"}
                and all((standard / path).is_dir() for path in edit.get("Imported", ()))
            )

        return not all(map(stays_inside, self._visible(module, self._edits)))

    def _follow_imports(self, checkout: ModuleCheckout, breadth: Breadth) -> Affected:
        if (listing := list_all(checkout)) is None:
            return _unlistable(checkout)
        # A package that does not load cannot be analysed. The compiler says why, and since when.
        unloadable = {checkout.folder_of(p) for p in listing if is_own(p) and "Incomplete" in p}
        listing = [p for p in listing if "Incomplete" not in p and not is_test_main(p)]
        edits = self._edits_by_directory(checkout, listing)
        if module_files := self._module_files(checkout.module):
            others = dependency_edits(checkout, listing, self._old.tree, module_files, self._edits)
            edits = others | edits | {folder: edit for folder, edit in others.items() if edit}
        changed = [p for p in listing if p["Dir"] in edits or checkout.folder_of(p) in self.touched]
        done = {p["ImportPath"] for p in changed}
        asked = [p for p in listing if p["ImportPath"] not in done and not is_recompiled(p)]
        find = _dependents if breadth == "dependents" else _users
        names = find(checkout, listing, edits, [p["ImportPath"] for p in asked])
        affected = [*changed, *(p for p in asked if p["ImportPath"] in names)]
        return Affected(
            {checkout.folder_of(p) for p in affected if is_own(p)} | (unloadable & self.touched),
            unloadable,
            {p["ImportPath"] for p in affected if is_dependency(p)},
        )

    def _edits_by_directory(
        self, checkout: ModuleCheckout, listing: _Listing
    ) -> dict[str, PackageEdit]:
        unknown, edits = set(self._inputs.unknown_folders), {}
        for package in listing:
            folder = checkout.folder_of(package)
            if not unknown.isdisjoint(paths.upward(folder)):
                edits[package["Dir"]] = WHOLE
            elif folder in self._edits:
                edits[package["Dir"]] = self._edits[folder]
        return edits


def all_packages(checkout: ModuleCheckout) -> Affected:
    """Those that `./...` matches."""
    result = checkout.go_list("-find", "-json=Dir", "./...")
    if not result.ok:
        return _unlistable(checkout)
    folders = set(map(checkout.folder_of, listed_packages(result.text)))
    patterns = {folder for folder in folders if folder.endswith("...")}
    return Affected(folders - patterns, patterns, whole=True)


def everything_in(module: Module) -> str:
    """The pattern `./...`, in the form of a folder."""
    return posixpath.join(module.folder, "...")


def _unlistable(checkout: ModuleCheckout) -> Affected:
    return Affected(compile={everything_in(checkout.module)}, whole=True)


def _users(
    checkout: ModuleCheckout, listing: _Listing, edits: dict[str, PackageEdit], asked: list[str]
) -> set[str]:
    visible = {folder: edit for folder, edit in edits.items() if _changes_declarations(edit)}
    if not visible:
        return set()
    request = {
        "Packages": [{key: p[key] for key in FOR_TYPE_CHECKING if key in p} for p in listing],
        "Edits": visible,
        "Asked": asked,
        "Arch": checkout.go_env["GOARCH"],
    }
    go = os.path.join(checkout.go_env["GOROOT"], "bin", "go")
    return set(helper.ask("affected", request, go) or ())


def _dependents(
    checkout: ModuleCheckout, listing: _Listing, edits: dict[str, PackageEdit], asked: list[str]
) -> set[str]:
    found: set[str] = set()
    for package in listing:  # each follows all that it imports
        if package["Dir"] in edits or not found.isdisjoint(package.get("Imports", ())):
            found.add(package["ImportPath"])
    return found


def _changes_declarations(edit: PackageEdit) -> bool:
    return not edit.keys().isdisjoint({"Whole", "Declared", "Swapped"})
