"""golangci-lint shows one finding a file for each formatter, so an old one hides the branch's.

Its filter by patch comes before that cap. A second run with the filter, which the linter answers
from its cache, shows what was hidden.
"""

import os
from typing import NamedTuple

from togi.git.change import Change
from togi.go import paths
from togi.go.module_checkout import ModuleCheckout
from togi.tool_output import Issue, ToolOutput

CAPPED = frozenset(
    f"golangci-lint/{name}"
    for name in ("gci", "gofmt", "gofumpt", "goimports", "golines", "swaggo")
)


class SecondRun(NamedTuple):
    folders: list[str]
    arguments: list[str]


def second_run(first: ToolOutput, change: Change, checkout: ModuleCheckout) -> SecondRun | None:
    """For the changed files in which a formatter's one finding is on an unchanged line."""
    capped = [
        (os.path.relpath(checkout.path / issue.file, checkout.workspace.path), issue.line)
        for issue in first.issues
        if issue.rule_id in CAPPED
    ]
    hunks = change.hunks(path for path, _ in capped)
    files = {path for path, line in capped if hunks[path] and not change.wrote_line(path, line)}
    if not files:
        return None
    # Only the line numbers matter to the linter.
    parts = []
    for path in sorted(files):
        parts.append(f"+++ b/{checkout.module.relative(path).removeprefix('./')}\n")
        for hunk in hunks[path]:
            parts.append(f"@@ -1,0 +{hunk.new.start},{len(hunk.new)} @@\n" + "+\n" * len(hunk.new))
    patch = checkout.workspace.scratch / "changed-lines.patch"
    patch.write_bytes(os.fsencode("".join(parts)))
    return SecondRun(sorted(set(map(paths.folder_of, files))), [f"--new-from-patch={patch}"])


def uncovered(second: ToolOutput, first: ToolOutput) -> list[Issue]:
    seen = set(first.issues)
    return [issue for issue in second.issues if issue.rule_id in CAPPED and issue not in seen]
