"""Test files with the bodies taken out of tests that nothing else depends on.

A test that returns nothing and that nothing calls tells an analyser nothing about other code, so
a package can be analysed without its body, and that is most of a large suite.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from togi.go.header import read_header
from togi.go.syntax import GoFile, descendants

_CALLED = re.compile(rb"(?<!func )\b(\w+)[(\[]")
_QUALIFIER = re.compile(rb"(?<![\w.])(\w+)\.[A-Z]")
_TESTING_FIRST = re.compile(rb"\(\w+ \*testing\.[TBF]\b[^.]*(\w\.\w[^.]*)*\)")


class Body(NamedTuple):
    name: bytes
    start: int
    end: int
    calls: frozenset[bytes]


class Skeleton(NamedTuple):
    bodies: list[Body]  # of the functions that have a test's shape
    calls: frozenset[bytes]
    declared: frozenset[bytes]  # functions and methods
    imports: list[tuple[int, int, str]]  # where each is, and its path


def read_skeleton(source: bytes) -> Skeleton:
    file = GoFile(source)
    bodies, declared, imports = [], set(), []
    for node in file.root.named_children:
        name, parameters, body = map(node.child_by_field_name, ("name", "parameters", "body"))
        if node.type == "import_declaration":
            specs = (inner for inner in descendants(node) if inner.type == "import_spec")
            imports += [
                (spec.start_byte, spec.end_byte, file.text(spec.child_by_field_name("path"))[1:-1])
                for spec in specs
            ]
        elif name and parameters and body:
            declared.add(file.bytes_of(name))
            plain = node.type == "function_declaration" and not node.child_by_field_name("result")
            if plain and not node.has_error and _TESTING_FIRST.fullmatch(file.bytes_of(parameters)):
                calls = frozenset(_CALLED.findall(file.bytes_of(body)))
                bodies.append(Body(file.bytes_of(name), body.start_byte, body.end_byte, calls))
    return Skeleton(bodies, frozenset(_CALLED.findall(source)), frozenset(declared), imports)


def hollowed(source: bytes, skeleton: Skeleton, bodies: Collection[Body]) -> bytes:
    """The source without these bodies and the imports that only they used."""
    cuts = [(body.start, body.end, b"{}") for body in bodies]
    before, after = _qualifiers(source), _qualifiers(_cut(source, cuts))
    for (start, end, _), imported in zip(
        skeleton.imports, read_header(source).imports, strict=False
    ):
        last = imported.path.split("/")[-2:]
        guesses = {imported.alias} if imported.alias else {imported.name, *_words("/".join(last))}
        names = before & ({imported.name} & before or guesses)
        if imported.alias != "_" and (not names or imported.path == "C"):
            return source
        if imported.alias != "_" and not names & after:
            cuts.append((start, end, b'_ "errors"'))
    return _cut(source, cuts)


def _words(text: str) -> set[str]:
    return {*re.findall(r"\w+", text), *re.findall(r"\w+", text.replace("-", ""))}


def _qualifiers(source: bytes) -> set[str]:
    code = re.sub(rb'"(?:\\.|[^"\\\n])*"|`[^`]*`|\'(?:\\.|[^\'\\\n])+\'|//.*', b"", source)
    return {name.decode() for name in _QUALIFIER.findall(code)}


def _cut(source: bytes, cuts: list[tuple[int, int, bytes]]) -> bytes:
    pieces, position = [], 0
    for start, end, replacement in sorted(cuts):
        pieces += [source[position:start], replacement]
        position = end
    return b"".join([*pieces, source[position:]])
