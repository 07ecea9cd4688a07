"""Sparing the compiler the functions that a change left alone.

The linter needs only types from Go, but gets them by having every package compiled. In the copies
that the compiler gets, an unchanged function starts with a panic: it is type-checked, and yields no
code.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from togi.finding import digest
from togi.git.change import Change
from togi.git.workspace import Workspace
from togi.go import tokens
from togi.go.project import Project
from togi.judge.gates.trimming import Cut, Trim
from togi.state.files import write_whole

_FUNCTION = re.compile(rb"%s|\n(func )" % tokens.COMMENT_OR_STRING.pattern, re.DOTALL)
# It may match something that is no body. Then the build fails, and is done again without the copy.
_UP_TO_BODY = re.compile(
    rb"\Afunc (?:.*[(,]\n)*+(?:[^{\n]|\{\})*(?<!struct )(?<!interface )\{(?=\n)"
)


def light_copies(
    project: Project, workspace: Workspace, units: Mapping[str, Trim], change: Change
) -> Iterator[tuple[str, Path]]:
    """Each path with its copy, for these packages and the repository's own that they import.

    A copy is kept as it was last needed, since another would have its importers compiled again.
    """
    judging = project.tree.commit == change.new.commit
    if judging and change.old.commit == change.repository.empty_tree:
        return  # every function is new, and later changes should find light copies
    for path, trimmed in _compiled_files(project, units):
        entry = project.tree.entry(path)
        if entry is None or not entry.is_file:
            continue
        edit = change.by_new_path.get(path) if judging else None
        copy = workspace.copies / f"{entry.id}.light"
        if trimmed is not None:
            copy = workspace.scratch / f"{digest(path, repr(trimmed))}.light"
        if edit or not copy.exists():
            source = trimmed or project.tree.read(path) or b""
            old = (change.old.read(edit.old_path or "") or b"") if edit else source
            light = _lightened(source, old)
            write_whole(copy, b"" if light == source else light, durable=False)
        if copy.stat().st_size:  # an empty one says that there is nothing to spare
            yield path, copy


def _compiled_files(
    project: Project, units: Mapping[str, Trim]
) -> Iterator[tuple[str, bytes | None]]:
    """With the content that the workspace holds, where that is not the commit's."""
    for package in map(project.package, project.imported_by(units).union(units)):
        trim = units.get(package.folder, dict.fromkeys(package.test_files, Cut()))
        # What cgo makes of a file is what the linter reads.
        if "C" not in package.imports(tests=True):
            yield from ((path, None) for path in package.files if path not in trim)
            yield from ((path, cut.content) for path, cut in trim.items() if cut.content)


def _lightened(source: bytes, old: bytes) -> bytes:
    parts = _functions(source)
    unchanged = set(parts if old == source else _functions(old))
    return b"".join(
        _UP_TO_BODY.sub(rb"\g<0>panic(0);", part) if part in unchanged else part for part in parts
    )


def _functions(source: bytes) -> list[bytes]:
    """The source, split before each function."""
    edges = [0, *(match.start(1) for match in _FUNCTION.finditer(source) if match[1])]
    return [source[start:end] for start, end in zip(edges, [*edges[1:], None], strict=True)]
