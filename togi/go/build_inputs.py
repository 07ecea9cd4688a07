"""Which of a change's files can matter to a build. No Go is run to find that out."""

import os
import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from togi.git.change import Change, FileChange
from togi.git.tree import SUBMODULE, SYMLINK, Tree
from togi.go import paths
from togi.go.project import Project
from togi.state import cache

_LINK_OR_GO_MOD = rb"\0(?:120000 \w+ (\w+)\t([^\0]*)|\d+ \w+ \w+\t((?:[^\0]*/)?go\.mod)(?=\0))"
_LINKS_FOLLOWED = 8


class BuildInputs(NamedTuple):
    files: list[FileChange]  # those that matter
    paths: list[str]  # of every changed file, and of every symbolic link that leads to one
    sources: list[str]  # those of `paths` that Go compiles
    module_files: list[str]  # go.mod and its kin
    unknown_folders: list[str]  # submodules and links, below which any file may differ
    embedders: list[str]  # folders whose packages may embed a file that came or went
    modules: list[str]  # the folder of every module, changed or not


def build_inputs(change: Change, project: Project) -> BuildInputs:
    """`project` is the change's new side."""
    key = "build inputs", change.old.id, change.new.id
    return cache.remembered(lambda: _read(change, project), *key)


def _read(change: Change, project: Project) -> BuildInputs:
    links, modules = _links_and_modules(change.new)
    files, every, unknown, embedders = [], set(), set(), set()
    for file in change.files:
        names = _with_links(file.paths, links)
        modes = [side and side.mode for side in (file.old, file.new)]
        own_unknown = names if SUBMODULE in modes or SYMLINK in modes else set()
        # Git holds no file under a name that goes through a link to a folder.
        own_unknown |= {
            paths.folder_of(name)
            for name in names - file.paths
            if paths.is_compiled(name) and not project.has(name)
        }
        stays = file.old_path == file.new_path and modes[0] == modes[1]
        own_embedders = set() if stays else _embedders(project, names)
        if own_unknown or own_embedders or any(map(_is_read_by_go, names)):
            files.append(file)
        every |= names
        unknown |= own_unknown
        embedders |= own_embedders
    return BuildInputs(
        files,
        sorted(every),
        sorted(filter(_is_source, every)),
        sorted(filter(_is_module_file, every)),
        sorted(unknown),
        sorted(embedders),
        modules,
    )


def _is_read_by_go(path: str) -> bool:
    return _is_source(path) or _is_module_file(path)


def _is_source(path: str) -> bool:
    return paths.is_compiled(path) or posixpath.basename(path) == "default.pgo"


def _is_module_file(path: str) -> bool:
    return paths.is_module_file(path) or f"/{path}".endswith("/vendor/modules.txt")


def _links_and_modules(tree: Tree) -> tuple[dict[str, list[str]], list[str]]:
    """The symbolic links by their target, and the folders that hold a go.mod."""
    links: dict[str, list[str]] = {}
    modules = []
    listing = b"\0" + tree.repository.output("ls-tree", "-r", "-z", "--full-tree", tree.id)
    for blob, link, go_mod in re.findall(_LINK_OR_GO_MOD, listing):
        path = os.fsdecode(link or go_mod)
        if posixpath.basename(path) == "go.mod":
            modules.append(paths.folder_of(path))
        if link:
            target = os.fsdecode(tree.repository.read(blob.decode()))
            target = posixpath.normpath(posixpath.join(paths.folder_of(path), target))
            links.setdefault("" if target == "." else target, []).append(path)
    return links, modules


def _with_links(names: set[str], links: dict[str, list[str]]) -> set[str]:
    """Every path by which these files can be opened."""
    found, fresh = set(names), set(names)
    for _ in range(_LINKS_FOLLOWED if links else 0):
        fresh = {
            posixpath.normpath(f"{link}/{name.removeprefix(target)}")
            for name in fresh
            for target in paths.upward(name)
            for link in links.get(target, ())
            if not name.startswith(f"{link}/")  # a link to a folder above itself
        } - found
        found |= fresh
    return found


def _embedders(project: Project, names: Iterable[str]) -> set[str]:
    above = {folder for name in names for folder in paths.upward(paths.folder_of(name))}
    return {folder for folder in above if "embed" in project.package(folder).imports(tests=True)}
