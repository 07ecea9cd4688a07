"""Test files cut down to what some other tests need in order to be analysed.

A declaration that they cannot reach tells an analyser nothing about them. Nor does the body of a
test that returns nothing and that they only name, as a table of subtests does.
"""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from togi.git.tree import Tree
from togi.go import tokens
from togi.go.entities import Entity, declarations
from togi.go.header import Import, read_header
from togi.go.syntax import GoFile, descendants
from togi.state import cache

_WORD = re.compile(tokens.WORD)
_CALLED = re.compile(rb"(?<!func )\b(\w+)[(\[]")
_QUALIFIER = re.compile(rb"(?:(?<![\w.])|(?<=\.\.\.))(\w+)\.[A-Z]")
_NO_BODY = b"{ panic(0) }"
_TESTING_FIRST = re.compile(rb"\(\w+ \*testing\.[TBF]\b[^.]*(\w\.\w[^.]*)*\)")


@dataclass(frozen=True, eq=False)  # two files may hold the same text
class Part:
    """A top-level declaration, with the comments before it."""

    names: frozenset[bytes]  # a method goes by its receiver's
    start: int
    end: int
    body: int | None  # where a function's starts
    is_test: bool  # by its shape
    words: frozenset[bytes]
    head: frozenset[bytes]  # the words before the body
    calls: frozenset[bytes]
    function: bytes  # its own name, if it is a function or a method
    checksum: int

    @property
    def is_method(self) -> bool:
        return self.function not in (b"", *self.names)


class Skeleton(NamedTuple):
    parts: list[Part]
    imports: list[tuple[int, int]]
    preamble: int  # where the imports end
    import_names: list[set[str]] | None


def skeleton_of(tree: Tree, path: str) -> Skeleton:
    return cache.remembered(
        lambda: read_skeleton(tree.read(path) or b""), "skeleton", tree.entry(path)
    )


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
    return Skeleton(parts, imports, preamble, import_names(read_header(source).imports, source))


def informing_parts(parts: list[Part], roots: Iterable[Part], edited: set[bytes]) -> set[Part]:
    """The parts whose whole text can bear on what an analyser says of `roots`.

    One that follows data into an `edited` function needs to see that function's callers.
    """
    types = {name for part in parts if not part.function for name in part.names}
    words, calls = {b"init", b"TestMain"}, {b"init", b"TestMain"}
    found: set[Part] = set()
    fresh = list(roots)
    while True:
        for part in fresh:
            words |= part.words
            calls |= part.calls
        fresh = [
            part
            for part in parts
            if part not in found
            and (
                part.names & (calls if part.is_test else words)
                or part.calls & edited
                or (part.is_method and not part.names & types)
            )
        ]
        if not fresh:
            return found
        found.update(fresh)


def with_what_they_name(shown: Mapping[Part, bool], parts: list[Part]) -> dict[Part, bool]:
    """`shown` says whether each part keeps its body. What they name builds without one."""
    needed, fresh = dict(shown), dict(shown)
    while fresh:
        words = set[bytes]().union(*(p.words if whole else p.head for p, whole in fresh.items()))
        fresh = {p: p.body is None for p in parts if p not in needed and p.names & words}
        needed |= fresh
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
        source[part.start : part.end] if needed[part] else source[part.start : part.body] + _NO_BODY
        for part in skeleton.parts
        if part in needed
    )
    if not code:
        return None
    if (names := skeleton.import_names) is None:
        return source
    used, preamble = qualifiers(code), bytearray(source[: skeleton.preamble])
    for (start, end), own in reversed(list(zip(skeleton.imports, names, strict=False))):
        if own and own.isdisjoint(used):
            preamble[start:end] = b'_ "errors"'
    return bytes(preamble) + code + b"\n"


def import_names(imports: Sequence[Import], source: bytes) -> list[set[str]] | None:
    """What the file may call each: nothing for a blank import. None if one cannot be told."""
    used, names = qualifiers(source) if imports else set(), []
    for imported in imports:
        last = "/".join(imported.path.split("/")[-2:])
        guesses = {*re.findall(r"\w+", last), *re.findall(r"\w+", last.replace("-", ""))}
        own = set() if imported.alias == "_" else used & {imported.name} or used & guesses
        if imported.alias == "." or not (own or imported.alias == "_"):
            return None
        names.append(own)
    return names


def _part(file: GoFile, node: Node, entities: list[Entity], start: int) -> Part:
    code = tokens.COMMENT_OR_STRING.sub(b" ", file.bytes_of(node))
    parameters, body = map(node.child_by_field_name, ("parameters", "body"))
    plain = node.type == "function_declaration" and not node.child_by_field_name("result")
    is_test = plain and parameters and _TESTING_FIRST.fullmatch(file.bytes_of(parameters))
    return Part(
        names=frozenset(entity.name.partition(".")[0].encode() for entity in entities),
        start=start,
        end=node.end_byte,
        body=body.start_byte if body else None,
        is_test=bool(is_test),
        words=frozenset(_WORD.findall(code)),
        head=frozenset(_WORD.findall(file.source[node.start_byte : (body or node).start_byte])),
        calls=frozenset(_CALLED.findall(code)),
        function=entities[0].short_name.encode() if entities and parameters else b"",
        checksum=zlib.crc32(code),
    )


def qualifiers(source: bytes) -> set[str]:
    return {
        name.decode() for name in _QUALIFIER.findall(tokens.COMMENT_OR_STRING.sub(b" ", source))
    }
