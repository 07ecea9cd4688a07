"""A Go file cut into top-level declarations without a parser, so unchanged ones cost little.

This is four times as fast as `entities` on net/http. Groups, which need a parser, go to that.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from togi.go import tokens
from togi.go.entities import declarations
from togi.go.syntax import GoFile, line_of

_QUOTED = tokens.COMMENT_OR_STRING.pattern
# Many pushes need no outline, so these are compiled on first use.
_TOP_LEVEL = rb"(?s)%s|\d+\.|%s|\+\+|--|\S|\n" % (_QUOTED, tokens.WORD)  # `1.` and `n++` end a line
_NEXT_BRACKET = {
    pair[:1]: rb"(?s)(?:[^\"'`/%s]++|%s|[/\"'`])*+([%s])" % (each, _QUOTED, each)
    for pair in (b"{}", b"()", b"[]")
    for each in [re.escape(pair)]
}
_FUNCTION = rb"func\s*(?:\((?:\s*\w+\s)?[^\w)]*(?:\w+\s*\*\s*)?(%s)[^)]*\)\s*)?(%s)" % (
    tokens.WORD,
    tokens.WORD,
)
_CONTINUES = frozenset(bytes([sign]) for sign in b",.=+-*/%&|^<>!:")
_WORD = re.compile(tokens.WORD)


@dataclass(frozen=True, eq=False)
class Declaration:
    """A function, a method, or a type, var or const declaration, which may be a group."""

    path: str
    line: int
    keyword: str
    name: str  # "Cart.Total" for a method, and "" for a group: see `members`
    text: bytes

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_function(self) -> bool:
        return self.keyword == "func"

    @property
    def last_line(self) -> int:
        return self.line + self.text.count(b"\n")

    @functools.cached_property
    def tokens(self) -> tuple[bytes, ...]:
        return tokens.tokens(self.text)

    @property
    def words(self) -> set[str]:
        return words(self.text)

    @property
    def members(self) -> list["Declaration"]:
        """One declaration for each name that it declares."""
        return [self] if self.name else self._specs

    @functools.cached_property
    def _specs(self) -> list["Declaration"]:
        prefix = f"{self.keyword} ".encode()
        return [
            Declaration(self.path, self.line + e.line - 1, self.keyword, e.name, prefix + e.text)
            for e, _ in declarations(GoFile(self.text))
        ]

    @property
    def node(self) -> Node:
        root = _parsed(self.text).root
        return root.named_children[0] if root.named_child_count == 1 else root

    def line_of(self, node: Node) -> int:
        return self.line + line_of(node) - 1


@functools.lru_cache(maxsize=128)  # a syntax tree is many times the size of its source
def _parsed(text: bytes) -> GoFile:
    return GoFile(text)


def words(source: bytes) -> set[str]:
    """The identifiers, keywords and numbers outside comments and strings."""
    code = tokens.COMMENT_OR_STRING.sub(b" ", source)
    return set(b" ".join(_WORD.findall(code)).decode(errors="replace").split())


def vocabulary(declarations: Iterable[Declaration]) -> set[str]:
    return set().union(*(declaration.words for declaration in declarations))


def outline(path: str, source: bytes) -> list[Declaration]:
    found, line, counted = [], 1, 0
    start = 3 if source.startswith(b"\xef\xbb\xbf") else 0
    for begin, end in statements(source, start):
        line += source.count(b"\n", counted, begin)
        counted, text = begin, source[begin:end]
        keyword = match[0].decode(errors="replace") if (match := _WORD.match(text)) else ""
        if keyword == "func":
            found.append(Declaration(path, line, keyword, _function_name(text), text))
        elif keyword in ("type", "var", "const"):
            single = re.match(rb"\w+\s+(%s+)(?!\s*,)" % tokens.WORD, text)
            name = single[1].decode(errors="replace") if single else ""
            found.append(Declaration(path, line, keyword, name, text))
    return found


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


def _closed(source: bytes, opener: bytes, position: int) -> int:
    depth, step = 1, re.compile(_NEXT_BRACKET[opener]).match
    while depth and (match := step(source, position)):
        depth += 1 if match[1] == opener else -1
        position = match.end()
    return position if not depth else len(source)


def _function_name(text: bytes) -> str:
    match = re.match(_FUNCTION, re.sub(tokens.COMMENT, b" ", text[:400], flags=re.DOTALL))
    return b".".join(filter(None, match.groups())).decode(errors="replace") if match else "_"
