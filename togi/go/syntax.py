"""A Go file as a syntax tree."""

import codecs
import functools
import re
import sys
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from togi.errors import ToolError
from togi.go import tokens

GO = Language(tree_sitter_go.language())

NESTING_LIMIT = 500  # levels of a syntax tree; a block takes two, and an `else if` one
# The rules recurse through that many levels, in each of a chain of helper functions.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 50 * NESTING_LIMIT))


class GoFile:
    """Read a node's text with `text`: the tree may come from a respelled copy of the source."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.root = _parse(source)

    @property
    def error_line(self) -> int | None:
        """Where the first syntax error is, or None if the file parses."""
        node = self.root
        while node.has_error:
            inner = next((child for child in node.children if child.has_error), None)
            if inner is None:
                return line_of(node)
            node = inner
        return None

    def bytes_of(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def text(self, node: Node | None) -> str:
        return self.bytes_of(node).decode(errors="replace") if node else ""

    def node_at(self, span: tuple[int, int]) -> Node:
        """The smallest node that holds a range of bytes."""
        return self.root.named_descendant_for_byte_range(*span) or self.root

    def tokens(self, node: Node) -> tuple[bytes, ...]:
        return tokens.tokens(self.bytes_of(node))


@functools.lru_cache(maxsize=128)  # a syntax tree is many times the size of its source
def parse_declaration(text: bytes, place: str) -> Node:
    """The tree of one declaration. `place` names it in the error if it is nested too deeply."""
    root = _parse(text)
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > NESTING_LIMIT:
            raise ToolError(
                f"{place} is nested more than {NESTING_LIMIT} levels deep, which is too deep to "
                "analyse; split it into smaller declarations"
            )
        if depth + node.descendant_count > NESTING_LIMIT:
            # A text may be a sum of thousands of lines, and no rule recurses through a sum.
            is_sum = node.type == "binary_expression" and any(c.type == "+" for c in node.children)
            pending += ((child, depth + (not is_sum)) for child in node.named_children)
    return root.named_children[0] if root.named_child_count == 1 else root


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def descendants(node: Node) -> Iterator[Node]:
    """The node and every named node below it, in source order."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += reversed(current.named_children)


@functools.lru_cache(maxsize=16)  # several checks read each changed file
def _parse(source: bytes) -> Node:
    # The grammar wants a final newline and knows no byte order mark.
    readable = (b"   " + source[3:] if source.startswith(codecs.BOM_UTF8) else source) + b"\n"
    root = Parser(GO).parse(readable).root_node
    return Parser(GO).parse(_respelled(readable)).root_node if root.has_error else root


def _respelled(source: bytes) -> bytes:
    """Go that go/parser reads and the grammar lacks, rewritten in place as Go that it has."""
    found = list(tokens.scan(source))
    words = [match[0] for match in found]
    closers = _closers(words)
    copy = bytearray(source)

    def blank(first: int, last: int) -> None:
        span = slice(found[first].start(), found[last].end())
        copy[span] = re.sub(rb"[^\n]", b" ", source[span])

    def is_generic(name: int) -> bool:
        return name + 1 in closers and words[name + 1] == b"[" and words[name] != b"map"

    for at, word in enumerate(words):
        start, closer = found[at].start(), closers.get(at + 1)
        if word == b"~":
            copy[start] = ord("^") if words[at - 1] == b"=" else ord("~")
        elif word == b"[" and words[at + 1 : at + 5] == [b".", b".", b".", b"]"]:
            blank(at + 1, at + 3)
        elif closer is None or words[at + 1] != b"(":
            continue
        elif word in (b"new", b"make") and _fails(source[start : found[closer].end()]):
            # `new(1)` from Go 1.26, or a function of the program's own called `make`.
            copy[start] = ord("_")
        elif word == b"func" and source[start - 1] == ord("\n") and is_generic(closer + 1):
            # A generic method: its type parameters go, and its "(" moves up to the name.
            blank(closer + 2, min(closers[closer + 2] + 1, len(words) - 1))
            copy[found[closer + 2].start()] = ord("(")
    return bytes(copy)


def _fails(expression: bytes) -> bool:
    return Parser(GO).parse(b"package p\nvar _ = %s\n" % expression).root_node.has_error


def _closers(words: list[bytes]) -> dict[int, int]:
    closers, opened = {}, []
    for at, word in enumerate(words):
        if word in (b"(", b"[", b"{"):
            opened.append(at)
        elif word in (b")", b"]", b"}") and opened:
            closers[opened.pop()] = at
    return closers
