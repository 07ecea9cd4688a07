"""Comments that switch a linter off, and the code that each one covers."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from togi.go import tokens
from togi.go.declarations import statements

Extent = Literal["line", "block", "file"]

_HINTS = (b"nolint", b":ignore", b"-ignore", b"nosec", b":disable", b"//line ", b"/*line ",
          b"permit:", b"exhaustruct:", b"NOSONAR", b"nosemgrep")  # fmt: skip
# Each pattern follows its linter's source. The group is the list of rules; none means all.
_SPELLINGS = {
    "nolint": r"^//[/ ]*nolint(?::((?:(?!//).)*)| |$)",
    "lint:ignore": r"^//\s*lint:ignore\s+(\S+)",
    "lint:file-ignore": r"^//\s*lint:file-ignore\s+(\S+)",
    "#nosec": r"(?m)(?:^(?://|/\*)?\s*#nosec|^//gosec:disable)((?:[\s,:]*G\d{3})*)",
    "revive:disable-line": r"^//\s*revive:disable-(?:next-)?line(?::(\S+))?",
    "revive:disable": r"^//\s*revive:disable(?::(\S+)|\s|$)",
    "line": r"^(?://|/\*)line .*:\d+()",
    "permit": r"^//\s?permit:(\S+)",
    "nosemgrep": r"^//\s*(?:nosemgrep|NOSONAR)\b()",
}
_OWN_SWITCH = r"//([a-z]+:(?:ignore|disable)[\w-]*|exhaustruct:optional)(?:\s|$)"
_WHOLE_FILE = ("lint:file-ignore", "revive:disable", "line")


class Directive(NamedTuple):
    tool: str
    rules: frozenset[str]  # empty for every rule
    line: int
    text: str
    extent: Extent
    covered: bytes
    covered_line: int

    def silences_no_more_than(self, other: "Directive") -> bool:
        within = not other.rules or (bool(self.rules) and self.rules <= other.rules)
        return self.tool == other.tool and within


def may_hold_directives(source: bytes) -> bool:
    return any(hint in source for hint in _HINTS)


def directives(source: bytes) -> Iterator[Directive]:
    line, counted = 1, 0
    for match in tokens.COMMENT_OR_STRING.finditer(source) if may_hold_directives(source) else ():
        if not match[0].startswith(b"/") or not may_hold_directives(match[0]):
            continue
        text = match[0].decode(errors="replace").rstrip()
        if read := _read(text):
            line += source.count(b"\n", counted, match.start())
            counted = match.start()
            extent, start, end = _cover(source, match, read[0])
            offset = source.count(b"\n", counted, start)
            yield Directive(*read, line, text, extent, source[start:end], line + offset)


def _read(comment: str) -> tuple[str, frozenset[str]] | None:
    for tool, spelling in _SPELLINGS.items():
        if match := re.search(spelling, comment):
            listed = (match[1] or "").lower()
            # golangci-lint splits at commas alone, so "errcheck because" names no linter.
            names = listed.split(",") if tool == "nolint" else re.split(r"[\s,:]+", listed)
            rules = {name.split()[0] for name in names if name.strip()}
            everything = tool == "nolint" and ("all" in rules or listed.startswith("all"))
            return tool, frozenset(() if everything else rules)
    own = re.match(_OWN_SWITCH, comment)
    return (own[1], frozenset()) if own else None


def _cover(source: bytes, comment: re.Match[bytes], tool: str) -> tuple[Extent, int, int]:
    if tool in _WHOLE_FILE:
        enabled = source.find(b"revive:enable", comment.end()) if tool.startswith("revive") else -1
        return ("block", comment.end(), enabled) if enabled >= 0 else ("file", 0, len(source))
    line_start = source.rfind(b"\n", 0, comment.start()) + 1
    if source[line_start : comment.start()].strip(b" \t\xef\xbb\xbf"):
        return "line", line_start, comment.start()
    start, end = next(statements(source, comment.end()), (comment.end(), comment.end()))
    if re.match(rb"package\s", source[start:end]):
        return "file", 0, len(source)
    if source[start:end].startswith((b"if ", b"for ", b"switch ")):  # these hold semicolons
        for _, later in statements(source, end):
            if not source[end : end + 8].lstrip(b" ").startswith(b";"):
                break
            end = later
    return "block" if b"\n" in source[start:end] else "line", start, end
