"""The top-level declarations of a Go file.

A file is cut up by Go's rule for semicolons, which is four times as fast as parsing it. A
declaration gets a syntax tree only when something looks inside it.
"""

import bisect
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from togi.go import tokens

if TYPE_CHECKING:
    from tree_sitter import Node

_QUOTED = tokens.COMMENT_OR_STRING.pattern
# Many pushes need no declarations, so `re` compiles these patterns on first use.
_TOP_LEVEL = rb"(?s)%s|\d+\.|%s|\+\+|--|\S|\n" % (_QUOTED, tokens.WORD)  # `1.` and `n++` end a line
_NEXT_BRACKET = {
    pair[:1]: rb"(?s)(?:[^\"'`/%s]++|%s|[/\"'`])*+([%s])" % (each, _QUOTED, each)
    for pair in (b"{}", b"()", b"[]")
    for each in [re.escape(pair)]
}
_GAP = rb"(?:\s|(?>%s))*+" % tokens.COMMENT
_KEYWORD = rb"(?s)(func|type|var|const)\b%s" % _GAP
_NAMES = rb"(?s)%s(%s(?:%s,%s%s)*)" % (_GAP, tokens.WORD, _GAP, _GAP, tokens.WORD)
_CONTINUES = frozenset(bytes([sign]) for sign in b",.=+-*/%&|^<>!:")


class Declaration(NamedTuple):
    """A function, method, type, variable or constant. `var a, b int` is two of them."""

    path: str
    kind: str  # "func", "method", "type", "var" or "const"
    name: str  # "Total" for a function, and "Cart.Total" for a method
    line: int
    end_line: int
    text: bytes  # without the doc comment; a member of a group is given the group's keyword
    span: tuple[int, int]  # its bytes in the file, leaving out `type`, `var` or `const`

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_function(self) -> bool:
        return self.kind in ("func", "method")

    @property
    def tokens(self) -> tuple[bytes, ...]:
        return tokens.tokens(self.text)

    @property
    def nameless_tokens(self) -> tuple[bytes, ...]:
        """The tokens that stay the same when the declaration is renamed."""
        name = self.short_name.encode()
        return tuple(token for token in self.tokens if token != name)

    @property
    def words(self) -> set[str]:
        return tokens.words(self.text)

    @property
    def node(self) -> "Node":
        """The syntax tree of `text` alone. Raises ToolError if it is nested too deeply."""
        from togi.go.syntax import parse_declaration

        return parse_declaration(self.text, f"{self.path}:{self.line}: {self.name}")

    def line_of(self, node: "Node") -> int:
        """The line in the file of a part of `self.node`."""
        return self.line + node.start_point[0]


def read_declarations(path: str, source: bytes) -> list[Declaration]:
    """The declarations of a file, in source order."""
    found, line, counted = [], 1, 0
    for keyword, begin, end, text in _specs(source):
        line += source.count(b"\n", counted, begin)
        counted, end_line = begin, line + source.count(b"\n", begin, end)
        for name in _names(keyword, source[begin:end]):
            kind = "method" if "." in name else keyword
            found.append(Declaration(path, kind, name, line, end_line, text, (begin, end)))
    return found


def declarations_at(ordered: list[Declaration], line: int) -> list[Declaration]:
    """The declarations that hold a line. Only `var a, b int` and the like give more than one."""
    first = bisect.bisect_left(ordered, line, key=lambda each: each.end_line)
    return ordered[first : bisect.bisect_right(ordered, line, key=lambda each: each.line)]


def words_in(declarations: Iterable[Declaration]) -> set[str]:
    return set().union(*(declaration.words for declaration in declarations))


def statements(source: bytes, position: int) -> Iterator[tuple[int, int]]:
    """The byte range of each statement from `position` on, by Go's rule for semicolons."""
    begin, end, last, search = -1, 0, b"", re.compile(_TOP_LEVEL).search
    while match := search(source, position):
        token, position = match[0], match.end()
        if token == b";" or (token == b"\n" and last not in _CONTINUES):
            if begin >= 0:
                yield begin, end
            begin = -1
        elif token != b"\n" and not token.startswith((b"//", b"/*")):
            begin = match.start() if begin < 0 else begin
            position = end = (
                _closed(source, token, position) if token in _NEXT_BRACKET else position
            )
            last = token
    if begin >= 0:
        yield begin, end


def _specs(source: bytes) -> Iterator[tuple[str, int, int, bytes]]:
    """The keyword, span and text of each function, and of each type, var or const spec."""
    match_keyword = re.compile(_KEYWORD).match
    for begin, end in statements(source, 3 if source.startswith(b"\xef\xbb\xbf") else 0):
        if not (match := match_keyword(source, begin, end)):
            continue
        keyword, after = match[1].decode(), match.end()
        if keyword != "func" and source.startswith(b"(", after):
            group = source[after + 1 : end - 1]
            for first, last in statements(group, 0):
                text = b"%s %s" % (match[1], group[first:last])
                yield keyword, after + 1 + first, after + 1 + last, text
        else:
            yield keyword, begin if keyword == "func" else after, end, source[begin:end]


def _closed(source: bytes, opener: bytes, position: int) -> int:
    """The position after the bracket that closes `opener`."""
    depth, step = 1, re.compile(_NEXT_BRACKET[opener]).match
    while depth and (match := step(source, position)):
        depth += 1 if match[1] == opener else -1
        position = match.end()
    return position if not depth else len(source)


def _names(keyword: str, spec: bytes) -> list[str]:
    """The names that a spec or a function declares. A method's comes after its receiver's type."""
    owner, position = b"", 0
    if keyword == "func" and (match := re.match(_KEYWORD, spec)):
        position = match.end()
        if spec.startswith(b"(", position):
            position = _closed(spec, b"(", position + 1)
            receiver = tokens.without_comments(spec[match.end() : position])
            receiver = re.sub(rb"(?s)\[.*\]", b" ", receiver)
            owner = b"".join(re.findall(tokens.WORD, receiver)[-1:]) + b"."
    match = re.compile(_NAMES).match(spec, position)
    names = tokens.without_comments(match[1]).split(b",") if match else []
    return [(owner + name.strip()).decode(errors="replace") for name in names]
