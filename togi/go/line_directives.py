"""A //line comment makes tools report places in another file, which may not exist."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace

from togi.go.module_checkout import ModuleCheckout
from togi.tool_output import Issue

_DIRECTIVE = re.compile(r"(?m)(^//|/\*)line (.*?):(\d+)(?::\d+)?(?:\*/|\r?$)")


def at_real_places(
    issues: list[Issue], checkout: ModuleCheckout, folders: Iterable[str]
) -> list[Issue]:
    """Moves each issue that a //line in these packages sent to a place that the commit lacks."""
    tree, root = checkout.project.tree, checkout.workspace.path
    paths = {i.file: os.path.relpath(checkout.path / i.file, root) for i in issues}
    lengths = {file: (tree.read(path) or b"").count(b"\n") + 1 for file, path in paths.items()}

    def is_lost(issue: Issue) -> bool:
        return tree.entry(paths[issue.file]) is None or issue.line > lengths[issue.file]

    if not any(map(is_lost, issues)):
        return issues
    # By the name that they give: the line number that they give, the real file and the real line.
    directives: dict[str, list[tuple[int, str, int]]] = {}
    for path in (path for folder in folders for path in checkout.project.package(folder).files):
        lines = (tree.read(path) or b"").decode(errors="replace").split("\n")
        for number, found in enumerate(map(_DIRECTIVE.search, lines), 1):
            if found:
                given = int(found[3]), path, number + (found[1] == "//")
                directives.setdefault(posixpath.basename(found[2] or path), []).append(given)

    def moved(issue: Issue) -> Issue:
        named = directives.get(posixpath.basename(issue.file), ())
        if not (earlier := [each for each in named if each[0] <= issue.line]):
            return issue
        beside = posixpath.dirname(paths[issue.file])
        given, path, real = max(
            earlier, key=lambda each: (posixpath.dirname(each[1]) == beside, each)
        )
        last = (tree.read(path) or b"").count(b"\n") + 1
        return replace(issue, file=str(root / path), line=min(real + issue.line - given, last))

    return [moved(issue) if is_lost(issue) else issue for issue in issues]
