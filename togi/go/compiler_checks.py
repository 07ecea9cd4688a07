"""Whether a package may hold a fault that the compiler finds and a type checker does not.

Those are in directives, missing bodies, assembly, oversized types and anonymous interfaces.
"""

import re
from collections import Counter
from collections.abc import Iterable

from togi.git.change import Change
from togi.go import paths
from togi.go.project import Package, Project
from togi.go.syntax import GoFile

_DIRECTIVE = re.compile(rb"//go:(?!build\b|generate\b)")
_MAP_KEY = re.compile(rb"\bmap\[[\w.*]+\]")
_CHANNEL_ARRAY_OR_INTERFACE = re.compile(rb"\bchan\b|[^\[]\]\s*[\w*\[(]|\binterface\b(?!\{\})")


def needs_compiler(
    project: Project, package: Package, sources: Iterable[bytes], change: Change
) -> bool:
    """`sources` are the files that it would not see. It errs towards yes."""
    changed = change.in_folder(package.folder)
    names = [*project.tree.listing(package.folder), *(p for file in changed for p in file.paths)]
    edits = (
        (project.tree.read(file.path) or b"", change.old.read(file.old_path or "") or b"")
        for file in changed
        if file.path in package.files
    )
    return (
        any(map(_is_foreign, names))
        or not all(header.package for header in package.files.values())
        or any(map(_DIRECTIVE.search, sources))
        or any(_writes_risky_type(new, old) or _lacks_a_body(new) for new, old in edits)
    )


def _is_foreign(path: str) -> bool:
    return paths.is_compiled(path) and not paths.is_go(path)


def _writes_risky_type(source: bytes, old: bytes) -> bool:
    written = Counter(source.splitlines()) - Counter(old.splitlines())
    return any(_CHANNEL_ARRAY_OR_INTERFACE.search(_MAP_KEY.sub(b"", line)) for line in written)


def _lacks_a_body(source: bytes) -> bool:
    root = GoFile(source).root
    return root.has_error or any(
        node.child_by_field_name("parameters") and not node.child_by_field_name("body")
        for node in root.named_children
    )
