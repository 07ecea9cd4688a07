"""Whether a //nolint comment excuses a declaration from a gate that stands in for a linter."""

from togi.golangci.directives import directives


def excused_lines(source: bytes, linter: str) -> list[range]:
    return [
        range(found.covered_line, found.covered_line + found.covered.count(b"\n") + 1)
        for found in directives(source)
        if found.tool == "nolint" and (not found.rules or linter in found.rules)
    ]
