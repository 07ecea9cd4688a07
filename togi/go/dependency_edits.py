"""What a change to go.mod, go.work or vendor/modules.txt does to the packages of dependencies."""

import posixpath
import re
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from togi.git.tree import Tree
from togi.go.listing import ListedPackage, is_dependency, list_all
from togi.go.module_checkout import ModuleCheckout
from togi.go.overlay import write_overlay
from togi.go.package_edits import WHOLE, PackageEdit, edits_between_releases

_VENDORED_VERSION = re.compile(r"(?m)^# (\S+) .*\n(?:## .*\bgo (\d\S*))?")


def dependency_edits(
    checkout: ModuleCheckout,
    listing: Sequence[ListedPackage],
    old: Tree,
    module_files: Collection[str],
    edited: Collection[str],
) -> dict[str, PackageEdit]:
    """By directory. An empty edit means the same code under another version of the language.

    `edited` are the folders of the repository whose files changed.
    """
    packages = [package for package in listing if is_dependency(package) and "Module" in package]
    if (versions := _vendored_versions(checkout, packages, old)) is not None:
        # Git holds the code of both sides, so only the versions are left to compare.
        differs = (p for p in packages if versions.get(p["Module"]["Path"]) != _go_version(p))
        return {package["Dir"]: {} for package in differs}
    earlier = _packages_before(checkout, old, module_files)
    edits: dict[str, PackageEdit] = {}
    releases = []
    for package in packages:
        before = earlier.get(package["ImportPath"])
        if before and before["Dir"] == package["Dir"]:
            edits |= {package["Dir"]: {}} if _go_version(before) != _go_version(package) else {}
        elif before and "CgoFiles" not in package and checkout.folder_of(before) not in edited:
            releases.append((before, package))
        else:
            edits[package["Dir"]] = WHOLE
    return edits | edits_between_releases(releases)


def _vendored_versions(
    checkout: ModuleCheckout, packages: Sequence[ListedPackage], old: Tree
) -> dict[str, str] | None:
    """The old Go version of each vendored module. None unless both sides are vendored."""
    work = checkout.project.work_file_of(checkout.module)
    vendor = posixpath.join((work or checkout.module).folder, "vendor")
    listed = old.read(f"{vendor}/modules.txt")
    if listed is None or not any(checkout.folder_of(p).startswith(f"{vendor}/") for p in packages):
        return None
    return dict(_VENDORED_VERSION.findall(listed.decode(errors="replace")))


def _packages_before(
    checkout: ModuleCheckout, old: Tree, module_files: Collection[str]
) -> dict[str, ListedPackage]:
    """Those that the old module files choose for today's imports, by import path."""
    with tempfile.TemporaryDirectory(dir=checkout.workspace.scratch) as folder:
        copies = []
        for number, path in enumerate(module_files):
            if (content := old.read(path)) is not None:
                copies.append((path, Path(folder, str(number))))
                copies[-1][1].write_bytes(content)
        overlay = write_overlay(Path(folder), checkout.workspace.path, copies)
        listing = list_all(checkout, f"-overlay={overlay}") or []
    return {package["ImportPath"]: package for package in listing if "Dir" in package}


def _go_version(package: ListedPackage) -> str:
    return str(package.get("Module", {}).get("GoVersion", ""))
