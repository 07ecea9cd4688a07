"""What an expression comes to, where that can be known."""

import functools
import operator
import re
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from togi.go import nodes, paths
from togi.go.nodes import field, parts, text
from togi.go.outline import Declaration
from togi.go.sources import Sources

Value = bool | float | str | None  # None is "unknown"

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "<<": lambda number, bits: number * 2 ** min(bits, 64),
}  # fmt: skip
_PLAIN_RUN: dict[str, Value] = {
    "runtime.GOOS": "linux", "runtime.GOARCH": "amd64", "testing.Short": False,
    "testing.Verbose": False, "testing.Testing": True,
}  # fmt: skip
_USUALLY_SET = r'"(HOME|PATH|USER|PWD|TMPDIR|SHELL)"'
_EQUALITIES = ("DeepEqual", "Equal", "Is", "EqualFold", "Contains", "HasPrefix", "HasSuffix")
_DEPTH_LIMIT = 24


class Constants:
    """With `plain_run` off, the environment, flags and platform are unknown too."""

    def __init__(self, sources: Sources, declaration: Declaration, plain_run: bool) -> None:
        self._sources = sources
        self._declaration = declaration
        self._plain_run = plain_run

    @functools.cached_property
    def bindings(self) -> dict[str, Node | None]:
        """Each local name with its value, or with None unless it gets exactly one."""
        found: dict[str, Node | None] = {}
        kinds = ("short_var_declaration", "assignment_statement", "var_spec", "const_spec",
                 "range_clause", "receive_statement", "inc_statement", "dec_statement",
                 "parameter_declaration", "variadic_parameter_declaration",
                 "unary_expression")  # fmt: skip
        for node in nodes.find(self._declaration.node, *kinds):
            if node.type in kinds[:4]:
                targets, values = nodes.sides(node)
                for at, target in enumerate(targets):
                    name = nodes.root_name(target)
                    once = name not in found and node.type != "assignment_statement"
                    paired = len(values) == len(targets)
                    found[name] = values[at] if once and paired else None
                    if once and at == 1 and not paired and "os.LookupEnv(" in text(node):
                        found[name] = values[0]
            elif node.type != "unary_expression" or nodes.sign(node) == "&":
                named = parts(field(node, "left")) if node.type in kinds[4:6] else parts(node)
                found |= {text(name): None for name in named if name.type == "identifier"}
        found.pop("_", None)
        return found

    def resolved(self, node: Node) -> Node:
        """The expression that a local name stands for, through any chain of plain copies."""
        node = nodes.bare(node)
        for _ in range(_DEPTH_LIMIT):
            bound = self.bindings.get(text(node)) if node.type == "identifier" else None
            if bound is None:
                break
            node = nodes.bare(bound)
        return node

    def same(self, left: Node, right: Node) -> bool:
        """Whether two operands are one value. Two calls are not: they may test for stability."""
        first, second = self.resolved(left), self.resolved(right)
        plain = first.type in (
            "identifier",
            "selector_expression",
            "true",
            "false",
            *nodes.LITERALS,
        )
        return first == second or (plain and text(first) == text(second))

    def value(self, node: Node | None, depth: int = 0) -> Value:
        if node is None or depth > _DEPTH_LIMIT:
            return None
        node = nodes.bare(node)
        if node.type == "binary_expression":
            return self._binary(node, depth + 1)
        if node.type == "unary_expression":
            sign, inner = nodes.sign(node), self.value(field(node, "operand"), depth + 1)
            if sign == "-" and isinstance(inner, float):
                return -inner
            return (
                None if inner is None or sign not in "!*" else (not inner if sign == "!" else inner)
            )
        if node.type == "identifier":
            return self._name(text(node), depth + 1)
        if node.type == "call_expression":
            return self._call(nodes.as_call(node), depth + 1)
        if node.type == "selector_expression":
            of_the_run = _PLAIN_RUN.get(text(node)) if self._plain_run else None
            return of_the_run if of_the_run is not None else _standard(text(node).lower())
        return _literal_value(node)

    def length(self, node: Node | None, depth: int = 0) -> int | None:
        """How many rounds a loop over this makes."""
        node = self.resolved(node) if node else None
        if node and node.type == "slice_expression":
            end = field(node, "end")
            empty = self.value(end, depth) == 0 or (end and text(end) == text(field(node, "start")))
            return 0 if empty else None
        if node and node.type == "composite_literal" and text(node).startswith("[]"):
            return len(parts(field(node, "body")))
        return 0 if node and self.value(node, depth) == 0 else None

    def _binary(self, node: Node, depth: int) -> Value:
        sign, first, second = nodes.sign(node), field(node, "left"), field(node, "right")
        left, right = self.value(first, depth), self.value(second, depth)
        if sign in ("&&", "||"):
            return joined(left, sign, right)
        if left is not None and type(left) is type(right):
            if sign in _ARITHMETIC and isinstance(left, float):
                return float(_ARITHMETIC[sign](left, right))
            return _COMPARISONS[sign](left, right) if sign in _COMPARISONS else None
        if sign in _COMPARISONS and first and second and self.same(first, second):
            return _COMPARISONS[sign](0, 0)
        if sign in ("<", ">=") and right == 0 and text(first).startswith("len("):
            return sign == ">="
        return None

    def _name(self, name: str, depth: int) -> Value:
        if name in self.bindings and name != self._declaration.name:
            return self.value(self.bindings[name], depth)
        package = self._sources.package_of(self._declaration)
        in_tests = paths.is_test(self._declaration.path)
        found = [d for d in package.named(name, in_tests) if not d.is_function]
        if len(found) != 1 or found[0].keyword == "type":
            return None
        if found[0].keyword == "var":
            written = re.compile(
                rb"&%(n)s\b|\b%(n)s(?:, \w+)* ?(?:[-+|]?=[^=]|\+\+|--)" % {b"n": name.encode()}
            )
            is_public = name[0].isupper() and not in_tests
            if is_public or any(written.search(u.text) for u in package.users(name, in_tests)):
                return None
        for _, targets, values in nodes.assignments(found[0].node):
            if len(targets) == len(values) == 1:
                return Constants(self._sources, found[0], self._plain_run).value(values[0], depth)
            return False if found[0].text.endswith(b" bool") else None
        return None

    def _call(self, call: nodes.Call, depth: int) -> Value:
        arguments = call.arguments
        if call.receiver and call.name in _EQUALITIES and len(arguments) == 2:
            return True if self.same(*arguments) else None
        if call.callee == "len" and arguments:
            length = self.length(arguments[0], depth)
            return None if length is None else float(length)
        if self._plain_run and call.callee in ("os.Getenv", "os.LookupEnv") and arguments:
            unset = "" if call.name == "Getenv" else False
            return None if re.match(_USUALLY_SET, text(arguments[0])) else unset
        if self._plain_run and call.callee in ("flag.Bool", "flag.String") and len(arguments) == 3:
            return self.value(arguments[1], depth)
        if not call.receiver and not arguments:
            return self._returned(call.name, depth)
        return _PLAIN_RUN.get(call.callee) if self._plain_run else None

    def _returned(self, name: str, depth: int) -> Value:
        in_tests = paths.is_test(self._declaration.path)
        found = self._sources.package_of(self._declaration).named(name, in_tests)
        body = nodes.block_statements(field(found[0].node, "body")) if len(found) == 1 else []
        if len(body) != 1 or body[0].type != "return_statement" or not parts(body[0]):
            return None
        result = nodes.returned_values(body[0])[0]
        return Constants(self._sources, found[0], self._plain_run).value(result, depth)


def joined(left: Value, sign: str, right: Value) -> bool | None:
    """`&&` or `||`, where one known side may be enough."""
    decisive = sign == "||"
    if left is decisive or right is decisive:
        return decisive
    return None if left is None or right is None else not decisive


def _standard(name: str) -> Value:
    return _standard_constants().get(name) if name.startswith(("math.", "http.")) else None


@functools.cache
def _standard_constants() -> dict[str, Value]:
    import http

    return {
        **{f"math.maxuint{bits}": 2.0**bits - 1 for bits in (8, 16, 32)},
        **{f"math.maxint{bits}": 2.0 ** (bits - 1) - 1 for bits in (8, 16, 32)},
        **{f"http.method{method.lower()}": method.value for method in http.HTTPMethod},
        **{f"http.status{s.name.replace('_', '').lower()}": float(s) for s in http.HTTPStatus},
    }


def _literal_value(node: Node) -> Value:
    spelled = text(node)
    if node.type in ("true", "false"):
        return node.type == "true"
    if node.type in (*nodes.STRINGS, "rune_literal"):
        return spelled[1:-1]
    try:
        if node.type == "int_literal":
            return float(int(spelled, 8 if re.fullmatch(r"0[0-7_]+", spelled) else 0))
        return float(spelled) if node.type == "float_literal" else None
    except (ValueError, OverflowError):  # a hexadecimal float, or a number beyond any float
        return None
