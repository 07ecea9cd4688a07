"""Sparing the compiler the functions that a change left alone.

The linter needs only types from Go, but gets them by having every package compiled. In the copies
that the compiler gets, an unchanged function starts with a panic: it is type-checked, and yields no
code. Of a file whose types nothing asks for, the compiler gets only the imports.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from togi.finding import digest
from togi.git.change import Change
from togi.git.workspace import Workspace
from togi.go import paths, tokens
from togi.go.compiler_checks import needs_compiler
from togi.go.header import imports_alone
from togi.go.project import Package, Project
from togi.judge.gates.trimming import Trim
from togi.state.files import write_whole

# Paths, with the content that the workspace holds where that is not the commit's.
_Files = Mapping[str, bytes | None]

_FUNCTION = re.compile(rb"%s|\n(func )" % tokens.COMMENT_OR_STRING.pattern, re.DOTALL)
# It may match something that is no body. Then the build fails, and is done again without the copy.
_UP_TO_BODY = re.compile(
    rb"\Afunc (?:.*[(,]\n)*+(?:[^{\n]|\{\})*(?<!struct )(?<!interface )\{(?=\n)"
)


def light_copies(
    project: Project,
    workspace: Workspace,
    units: Mapping[str, Trim],
    change: Change,
    *,
    type_checked: bool,
) -> Iterator[tuple[str, Path]]:
    """Each path with its copy, for these packages and the repository's own that they import.

    With `type_checked`, something besides the compiler checks the types of these packages.
    """
    judging = project.tree.commit == change.new.commit
    if judging and change.old.commit == change.repository.empty_tree:
        return  # every function is new, and later changes should find light copies
    shown = {folder: _shown(project.package(folder), trim) for folder, trim in units.items()}
    imported = project.reached(
        each.path
        for folder, files in shown.items()
        for path in files
        for each in project.package(folder).files[path].imports
    )
    for package in map(project.package, imported.union(units)):
        files = shown.get(package.folder, {p: None for p in package.files if not paths.is_test(p)})
        # What cgo makes of a file is what the linter reads.
        if "C" in package.imports(tests=True):
            continue
        spare = _unimported(package, files, package.folder in imported) if type_checked else []
        sources = {path: files[path] or project.tree.read(path) or b"" for path in spare}
        if sources and not needs_compiler(project, package, sources.values(), change):
            yield from _bare(workspace, sources)
            files = {path: cut for path, cut in files.items() if path not in sources}
        yield from _light(project, workspace, files, change)


def _shown(package: Package, trim: Trim) -> _Files:
    cut = {path: cut.content for path, cut in trim.items() if cut.content}
    return {path: cut.get(path) for path in package.files if path in cut or path not in trim}


def _unimported(package: Package, files: _Files, is_imported: bool) -> list[str]:
    """The files whose declarations no other package of this build can use."""
    tests = list(filter(paths.is_test, files))
    external = [path for path in tests if package.files[path].package != package.name]
    return external or (tests if is_imported else list(files))


def _bare(workspace: Workspace, sources: Mapping[str, bytes]) -> Iterator[tuple[str, Path]]:
    for path, source in sources.items():
        copy = workspace.scratch / f"{digest(path)}-bare.light"
        copy.write_bytes(imports_alone(source))
        yield path, copy


def _light(
    project: Project, workspace: Workspace, files: _Files, change: Change
) -> Iterator[tuple[str, Path]]:
    """A copy is kept as it was last needed: another would have its importers compiled again."""
    judging = project.tree.commit == change.new.commit
    for path, trimmed in files.items():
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
