"""The mistakes that can be made in a Go file, found from its syntax alone."""

import functools
from collections.abc import Callable, Iterator

from tree_sitter import Node

from togi.finding import squeeze
from togi.go.declarations import Declaration
from togi.go.mutants import noise
from togi.go.mutants.mutant import Kind, Mutant
from togi.go.mutants.syntax import (
    NUMBER_TYPES,
    Names,
    is_statement,
    operands,
    operator_of,
)
from togi.go.nodes import enclosing_function, results, returned_values
from togi.go.syntax import GoFile, line_of

_SWAPS: dict[str, list[tuple[Kind, str]]] = {
    "<": [("boundary", "<="), ("negation", ">=")],
    "<=": [("boundary", "<"), ("negation", ">")],
    ">": [("boundary", ">="), ("negation", "<=")],
    ">=": [("boundary", ">"), ("negation", "<")],
    "==": [("negation", "!=")],
    "!=": [("negation", "==")],
    "&&": [("connective", "||")],
    "||": [("connective", "&&")],
    "+": [("arithmetic", "-")],
    "-": [("arithmetic", "+")],
    "*": [("arithmetic", "/")],
    "/": [("arithmetic", "*")],
    "%": [("arithmetic", "*")],
}
_REMOVABLE = (
    "expression_statement", "assignment_statement", "inc_statement", "dec_statement",
    "send_statement", "continue_statement",
)  # fmt: skip
_NILLABLE = (
    "pointer_type", "slice_type", "map_type", "channel_type", "function_type", "interface_type",
)  # fmt: skip
_SHOWN = 100

_Maker = Callable[..., Mutant]


def mutants_of(
    path: str, file: GoFile, entity: Declaration, declaration: Node, names: Names
) -> Iterator[Mutant]:
    """Those of one declaration, in source order."""
    pending = [] if noise.is_exempt(entity) else [declaration]
    while pending:
        node = pending.pop()
        if noise.is_beneath_testing(file, node):
            continue
        make = functools.partial(_mutant, path, file, entity.name, node)
        if node.type == "binary_expression":
            yield from _swapped(file, node, names, make)
        elif is_statement(node):
            yield from list(_of_statement(file, node, names, make)) or [make("probe", "")]
        if node.parent and node == node.parent.child_by_field_name("condition"):
            yield from _negated(file, node, make)
        pending += reversed(node.named_children)


def _swapped(file: GoFile, node: Node, names: Names, make: _Maker) -> Iterator[Mutant]:
    (left, right), operator = operands(node), operator_of(node)
    for kind, symbol in _SWAPS.get(operator.type, ()):
        if noise.is_pointless_swap(file, node, kind, names):
            continue
        first = file.text(left)
        if kind == "connective" and left.type == "binary_expression":
            first = f"({first})" if operator_of(left).type == "||" else first
        gap = file.source[operator.end_byte : right.start_byte].decode(errors="replace")
        text = f"{first} {symbol}{gap or ' '}{file.text(right)}"
        if symbol == "||" and node.parent and node.parent.type == "binary_expression":
            text = f"({text})"
        yield make(kind, text, line=line_of(operator), operator=operator.start_byte)


def _negated(file: GoFile, condition: Node, make: _Maker) -> Iterator[Mutant]:
    if condition.type != "binary_expression":
        yield make("negation", _opposite(file, condition))


def _of_statement(file: GoFile, node: Node, names: Names, make: _Maker) -> Iterator[Mutant]:
    if node.type == "return_statement" and results(enclosing_function(node)):
        yield from _other_returns(file, node, names, make)
    elif node.type in (*_REMOVABLE, "return_statement") and not noise.must_stay(file, node):
        yield make("statement", "")


def _other_returns(file: GoFile, node: Node, names: Names, make: _Maker) -> Iterator[Mutant]:
    values, types = returned_values(node), results(enclosing_function(node))
    if len(values) != len(types):
        return
    texts, last_type = [file.text(value) for value in values], file.text(types[-1])
    # Nobody reads what is returned beside a fresh error, or beside a `false` for "not found".
    fails = (last_type, texts[-1]) == ("bool", "false") or (
        last_type == "error" and noise.is_surely_error(file, values[-1])
    )
    for at in range(len(values) - 1 if fails else 0, len(values)):
        other = _other_value(file, values[at], types[at], names)
        if other and other != texts[at]:
            kind = "error" if file.text(types[at]) == "error" else "return"
            yield make(kind, f"return {', '.join([*texts[:at], other, *texts[at + 1 :]])}")


def _other_value(file: GoFile, value: Node, type: Node, names: Names) -> str | None:
    text, type_name = file.text(value), file.text(type)
    if type_name == "bool":
        return None if value.type == "binary_expression" else _opposite(file, value)
    if type_name in NUMBER_TYPES and names.is_constant(file, value):
        return "1" if text == "0" else f"{text} + 1"
    if type_name in NUMBER_TYPES:
        return "0"
    if type_name == "string":
        return '"mutant"' if text in ('""', "``") else '""'
    if text == "nil" or text.endswith("{}") or noise.is_for_chaining(file, value):
        return None
    if type.type in _NILLABLE or type_name in ("error", "any"):
        return "nil"
    # A constant of a named type may well be its zero value already.
    return None if names.is_constant(file, value) else f"*new({type_name})"


def _opposite(file: GoFile, value: Node) -> str:
    text = file.text(value)
    if value.type in ("true", "false"):
        return "false" if value.type == "true" else "true"
    return text[1:] if text.startswith("!") else f"!{text}"


def _mutant(
    path: str,
    file: GoFile,
    entity: str,
    node: Node,
    kind: Kind,
    replacement: str,
    line: int | None = None,
    operator: int = 0,
) -> Mutant:
    return Mutant(
        path=path,
        line=line or line_of(node),
        entity=entity,
        kind=kind,
        start=node.start_byte,
        end=node.end_byte,
        replacement=replacement.encode(),
        operator=operator,
        before=_one_line(file.text(node)),
        after=_one_line(replacement),
    )


def _one_line(code: str) -> str:
    text = squeeze(code)
    return text if len(text) <= _SHOWN else f"{text[: _SHOWN // 2]} … {text[-_SHOWN // 2 :]}"
