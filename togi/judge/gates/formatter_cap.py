"""golangci-lint shows one finding a file for each formatter, so an old one hides the branch's.

Its filter by patch comes before that cap. A second run with the filter, which the linter answers
from its cache, shows what was hidden.
"""

from collections.abc import Iterable

from togi.finding import Finding
from togi.git.change import Change
from togi.go.modules import Module

CAPPED = frozenset(
    f"golangci-lint/{name}"
    for name in ("gci", "gofmt", "gofumpt", "goimports", "golines", "swaggo")
)


def files_with_a_cover(findings: Iterable[Finding], change: Change) -> set[str]:
    """Changed files in which a formatter's one finding is on a line that did not change."""
    capped = [finding for finding in findings if finding.rule_id in CAPPED]
    hunks = change.hunks(finding.file for finding in capped)
    return {
        finding.file
        for finding in capped
        if hunks[finding.file] and not change.wrote_line(finding.file, finding.line)
    }


def patch_of_changed_lines(files: Iterable[str], change: Change, module: Module) -> bytes:
    """Only the line numbers matter to the linter."""
    parts = []
    for path, hunks in sorted(change.hunks(files).items()):
        parts.append(f"+++ b/{module.relative(path).removeprefix('./')}\n")
        parts += (f"@@ -1,0 +{h.new.start},{len(h.new)} @@\n" + "+\n" * len(h.new) for h in hunks)
    return "".join(parts).encode(errors="surrogateescape")
