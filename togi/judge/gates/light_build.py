"""Sparing the compiler the functions that a change left alone.

The linter reads its packages from source, but has Go compile them first. In the copies that the
compiler gets, an unchanged function starts with a panic: it is type-checked, and yields no code.
"""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from togi.git.change import Change
from togi.go import paths
from togi.go.project import Project

_FUNCTION = re.compile(rb"(?m)^(?=func )")
# It may match something that is no body. Then the build fails, and is done again without copies.
_UP_TO_BODY = re.compile(rb"\Afunc (?:.*[(,]\n)*+.*(?<!struct )(?<!interface )\{(?=\n)")


def light_copies(
    project: Project, root: Path, folders: Collection[str], change: Change
) -> Iterator[tuple[str, bytes]]:
    """For the files of these packages in the checkout at `root`."""
    # Other packages are compiled against these, and would be of no use to a later run.
    imported = project.imported_by(folders)
    for package in map(project.package, folders):
        # What cgo makes of a file is what the linter reads.
        if "C" in package.imports(tests=True):
            continue
        for path in package.files:
            if (paths.is_test(path) or package.folder not in imported) and os.path.isfile(
                root / path
            ):
                source = (root / path).read_bytes()
                if (copy := _lightened(source, _old_source(change, path, source))) != source:
                    yield path, copy


def _old_source(change: Change, path: str, source: bytes) -> bytes:
    if (file := change.by_new_path.get(path)) is None:
        return source
    return (file.old_path and change.old.read(file.old_path)) or b""


def _lightened(source: bytes, old: bytes) -> bytes:
    unchanged = set(_FUNCTION.split(old))
    return b"".join(
        _UP_TO_BODY.sub(rb"\g<0>panic(0);", part) if part in unchanged else part
        for part in _FUNCTION.split(source)
    )
