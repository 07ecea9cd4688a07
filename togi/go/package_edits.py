"""What a change did to packages outside the bodies of their functions, as Go's parser sees it."""

import base64
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from togi.go import helper, paths
from togi.go.project import Project

# The helper's packageEdit. It is empty if only bodies changed.
PackageEdit = dict[str, Any]
WHOLE: PackageEdit = {"Whole": True}

# The files that differ on the old side and on the new, by name.
_Versions = tuple[dict[str, bytes], dict[str, bytes]]


def edits_in_repository(
    old: Project, new: Project, sources: Iterable[str]
) -> dict[str, PackageEdit]:
    """By folder. Test files are left out, since no other package can import them."""
    versions: dict[str, _Versions] = {}
    whole = set()
    for path in (path for path in sources if not paths.is_test(path)):
        folder, name = posixpath.split(path)
        sides = versions.setdefault(folder, ({}, {}))
        if not paths.is_go(path):
            # C code can decide what a Go type or constant is.
            whole |= {folder} if "C" in new.package(folder).imports(tests=False) else set()
            continue
        for side, project in zip(sides, (old, new), strict=True):
            if (source := project.tree.read(path)) is not None:
                side[name] = source
        if not any(name in side for side in sides):
            whole.add(folder)  # a link that leads out of the commit
    return _compare(versions) | dict.fromkeys(whole, WHOLE)


def edits_between_releases(
    releases: Iterable[tuple[Mapping[str, Any], Mapping[str, Any]]],
) -> dict[str, PackageEdit]:
    """For packages that `go list` finds in one folder before and in another now. By the latter."""
    versions: dict[str, _Versions] = {}
    for before, now in releases:
        old, new = _go_files(before), _go_files(now)
        same = {name for name in old if old[name] == new.get(name)}
        versions[now["Dir"]] = (
            {name: old[name] for name in old.keys() - same},
            {name: new[name] for name in new.keys() - same},
        )
    return _compare(versions)


def _go_files(listed: Mapping[str, Any]) -> dict[str, bytes]:
    names = (*listed.get("GoFiles", ()), *listed.get("CgoFiles", ()))
    return {name: Path(listed["Dir"], name).read_bytes() for name in names}


def _compare(versions: Mapping[str, _Versions]) -> dict[str, PackageEdit]:
    def encoded(files: dict[str, bytes]) -> dict[str, str]:
        return {name: base64.b64encode(source).decode() for name, source in files.items()}

    request = [{"Old": encoded(old), "New": encoded(new)} for old, new in versions.values()]
    return dict(zip(versions, helper.ask("edits", request) if request else [], strict=True))
