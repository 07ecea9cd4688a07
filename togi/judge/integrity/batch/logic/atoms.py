"""The calls, values, names and boundaries that a piece of code consists of."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.go import nodes
from togi.go.constants import Constants, Value
from togi.go.declarations import Declaration
from togi.go.nodes import field, text
from togi.go.project import Project
from togi.judge.integrity.batch.liveness import live_nodes

Atom = tuple[str, str]  # a kind and a value

_SIDES = {">": "above", "<=": "above", ">=": "from", "<": "from"}
MIRRORED = {"above": "from", "from": "above"}


def atoms(project: Project, declaration: Declaration) -> Iterator[tuple[Atom, Node]]:
    package, imports = project.package_of(declaration), project.file(declaration.path).imports
    constants = Constants(project, declaration, plain_run=False)
    for node in live_nodes(project, declaration):
        if (value := _spelled_value(node, constants)) is not None:
            yield from ((atom, node) for atom in _value_atoms(value))
        elif node.type == "call_expression" and (call := nodes.as_call(node)).receiver:
            yield ("call", call.callee if call.receiver in imports else f".{call.name}"), node
        elif node.type == "selector_expression" and field(node.parent, "function") != node:
            yield ("name", text(field(node, "field"))), node
        elif node.type == "identifier" and text(node) != declaration.short_name:
            if text(node) == "panic" or any(
                d.name == text(node) for d in package.production.named(text(node))
            ):
                yield ("name", text(node)), node
        elif node.type == "binary_expression":
            yield from ((atom, node) for atom in _boundary(node, constants))


def _spelled_value(node: Node, constants: Constants) -> Value:
    """A literal, a sum of literals, or a constant of the standard library."""
    is_sum = node.type == "binary_expression" and not re.search(r"[a-zA-Z]", text(node))
    spelled = is_sum or node.type in (*nodes.LITERALS, "selector_expression")
    return constants.value(node) if spelled else None


def _value_atoms(value: Value) -> Iterator[Atom]:
    if isinstance(value, str):
        words = re.findall(r"\w+|[^\w\s]", re.sub(r"%[-+#\d.]*\w|\\.", " ", value))
        yield from (("text", word) for word in words if word.isalnum() or len(words) == 1)
    elif value not in (0, 1):
        yield "value", f"{value:.15g}"


def _boundary(comparison: Node, constants: Constants) -> Iterator[Atom]:
    """`x > 5` and `x <= 5` draw one line, and `x >= 5` draws another."""
    if side := _SIDES.get(nodes.sign(comparison)):
        for name, kind in (("right", side), ("left", MIRRORED[side])):
            operand = field(comparison, name)
            if (value := constants.value(operand)) is not None:
                yield kind, str(value)
            elif operand and operand.type in (
                "identifier",
                "selector_expression",
                "call_expression",
            ):
                yield kind, nodes.code(operand)
