"""Test files cut down to what some other test files need in order to be analysed.

A declaration that they cannot reach tells an analyser nothing about them. Nor does the body of a
test that returns nothing and that they only name, as a table of subtests does.
"""

import re
import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from togi.go import tokens
from togi.go.entities import Entity, declarations
from togi.go.header import read_header
from togi.go.syntax import GoFile, descendants

_WORD = re.compile(tokens.WORD)
_CALLED = re.compile(rb"(?<!func )\b(\w+)[(\[]")
_QUALIFIER = re.compile(rb"(?:(?<![\w.])|(?<=\.\.\.))(\w+)\.[A-Z]")
_TESTING_FIRST = re.compile(rb"\(\w+ \*testing\.[TBF]\b[^.]*(\w\.\w[^.]*)*\)")


class Part(NamedTuple):
    """A top-level declaration, with the comments before it."""

    names: frozenset[bytes]  # a method goes by its receiver's
    start: int
    end: int
    body: int | None  # where it starts, in a function that has a test's shape
    words: frozenset[bytes]
    calls: frozenset[bytes]
    function: bytes  # its own name, if it is a function or a method
    checksum: int


class Skeleton(NamedTuple):
    parts: list[Part]
    imports: list[tuple[int, int]]
    preamble: int  # where the imports end


def read_skeleton(source: bytes) -> Skeleton:
    file = GoFile(source)
    entities = list(declarations(file))[::-1]
    parts, imports, preamble, position = [], [], 0, 0
    for node in (node for node in file.root.named_children if node.type != "comment"):
        own = []
        while entities and entities[-1][1].start_byte < node.end_byte:
            own.append(entities.pop()[0])
        if node.type in ("package_clause", "import_declaration"):
            imports += [n.byte_range for n in descendants(node) if n.type == "import_spec"]
            preamble = node.end_byte
        else:
            parts.append(_part(file, node, own, position))
        position = node.end_byte
    return Skeleton(parts, imports, preamble)


def needed_parts(parts: list[Part], roots: Iterable[Part], edited: set[bytes]) -> dict[Part, bool]:
    """What `roots` need of the other files' parts, each with whether they need its body.

    An analyser that follows data into an `edited` function needs to see that function's callers.
    """
    types = {name for part in parts if not part.function for name in part.names}
    words, calls = {b"init", b"TestMain"}, {b"init", b"TestMain"}
    needed: dict[Part, bool] = {}
    fresh = list(roots)
    while True:
        for part in fresh:
            words |= part.words
            calls |= part.calls
        fresh = []
        for part in parts:
            extends_code = part.function not in (b"", *part.names) and not part.names & types
            if not needed.get(part) and (part.names & words or extends_code or part.calls & edited):
                whole = part.body is None or bool(part.names & calls or part.calls & edited)
                fresh += [part] * whole
                needed[part] = whole
        if not fresh:
            return needed


def way_in(part: Part, parts: list[Part]) -> list[Part]:
    """The shortest chain of users that leads to `part` from an exported name, such as a test's.

    With it in view, the linter can see that the part is used.
    """
    chains, seen = [[part]], {part}
    for chain in chains:
        if any(name[:1].isupper() or name in (b"_", b"init") for name in chain[-1].names):
            return chain
        users = [user for user in parts if user not in seen and user.words & chain[-1].names]
        seen.update(users)
        chains += [[*chain, user] for user in users]
    return []


def cut_down(source: bytes, skeleton: Skeleton, needed: Mapping[Part, bool]) -> bytes | None:
    """The file with only the needed parts and their imports. None if nothing is needed."""
    code = b"".join(
        source[part.start : part.end] if needed[part] else source[part.start : part.body] + b"{}"
        for part in skeleton.parts
        if part in needed
    )
    if not code:
        return None
    before, after = _qualifiers(source), _qualifiers(code)
    preamble = bytearray(source[: skeleton.preamble])
    for (start, end), imported in reversed(
        list(zip(skeleton.imports, read_header(source).imports, strict=False))
    ):
        last = "/".join(imported.path.split("/")[-2:])
        guesses = {*re.findall(r"\w+", last), *re.findall(r"\w+", last.replace("-", ""))}
        names = before & {imported.name} or before & guesses
        if imported.alias != "_" and (not names or imported.alias == "."):
            return source
        if imported.alias != "_" and not names & after:
            preamble[start:end] = b'_ "errors"'
    return bytes(preamble) + code + b"\n"


def _part(file: GoFile, node: Node, entities: list[Entity], start: int) -> Part:
    code = tokens.COMMENT_OR_STRING.sub(b" ", file.bytes_of(node))
    parameters, body = map(node.child_by_field_name, ("parameters", "body"))
    plain = node.type == "function_declaration" and not node.child_by_field_name("result")
    is_test = plain and parameters and _TESTING_FIRST.fullmatch(file.bytes_of(parameters))
    return Part(
        names=frozenset(entity.name.partition(".")[0].encode() for entity in entities),
        start=start,
        end=node.end_byte,
        body=body.start_byte if is_test and body and _names_no_local_type(code) else None,
        words=frozenset(_WORD.findall(code)),
        calls=frozenset(_CALLED.findall(code)),
        function=entities[0].short_name.encode() if entities and parameters else b"",
        checksum=zlib.crc32(code),
    )


def _names_no_local_type(function: bytes) -> bool:
    """Whether its signature stands without any other declaration of the package."""
    parameters = function[function.index(b"(") + 1 : function.index(b")")].split(b",")
    return all(re.search(rb"\.|\b(bool|string|int)\s*$|^\s*\w*\s*$", each) for each in parameters)


def _qualifiers(source: bytes) -> set[str]:
    return {
        name.decode() for name in _QUALIFIER.findall(tokens.COMMENT_OR_STRING.sub(b" ", source))
    }
