"""The value of an expression, where it can be known without running the code.

This module follows names to their values. Go's own type checker does the arithmetic.
"""

import functools
import json
import re

from tree_sitter import Node

from togi.go import nodes, paths
from togi.go.declarations import Declaration
from togi.go.helper.stream import ask_running
from togi.go.nodes import field, parts, text
from togi.go.project import Project

Value = bool | float | str | None  # None is "unknown"

# Division is left out, because its result depends on types that are not known here.
_FOLDED = (*nodes.COMPARISONS, "+", "-", "*", "<<")
_PLAIN_RUN = {
    "runtime.GOOS": '"linux"', "runtime.GOARCH": '"amd64"', "testing.Short": "false",
    "testing.Verbose": "false", "testing.Testing": "true",
}  # fmt: skip
_USUALLY_SET = r'"(HOME|PATH|USER|PWD|TMPDIR|SHELL)"'
_EQUALITIES = ("DeepEqual", "Equal", "Is", "EqualFold", "Contains", "HasPrefix", "HasSuffix")
_DEPTH_LIMIT = 24


class Constants:
    """The known values in one declaration.

    With `plain_run`, the platform, flags and environment are those of a plain `go test`.
    """

    def __init__(self, project: Project, declaration: Declaration, *, plain_run: bool) -> None:
        self._project = project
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
        plain = ("identifier", "selector_expression", "true", "false", *nodes.LITERALS)
        return first == second or (first.type in plain and text(first) == text(second))

    def value(self, node: Node | None) -> Value:
        return _as_value(self._literal(node, 0))

    def length(self, node: Node | None, depth: int = 0) -> int | None:
        """How many rounds a loop over this expression makes."""
        node = self.resolved(node) if node else None
        if node and node.type == "slice_expression":
            end = field(node, "end")
            is_empty = end and text(end) == text(field(node, "start"))
            return 0 if is_empty or _as_value(self._literal(end, depth)) == 0 else None
        if node and node.type == "composite_literal" and text(node).startswith("[]"):
            return len(parts(field(node, "body")))
        return 0 if _as_value(self._literal(node, depth)) == 0 else None

    def _literal(self, node: Node | None, depth: int) -> str:
        """An expression's value as a Go literal, or "" if it is unknown."""
        if node is None or depth > _DEPTH_LIMIT:
            return ""
        node = nodes.bare(node)
        if follow := _FOLLOWERS.get(node.type):
            return follow(self, node, depth + 1)
        if node.type in ("true", "false", "rune_literal", *nodes.STRINGS):
            return text(node)
        if node.type in ("int_literal", "float_literal"):
            is_plain = re.fullmatch(r"0|[1-9]\d{0,17}", text(node))
            return text(node) if is_plain else _fold(text(node))
        return ""

    def _unary(self, node: Node, depth: int) -> str:
        sign, inner = nodes.sign(node), self._literal(field(node, "operand"), depth)
        if sign == "!" and inner:
            return json.dumps(not _as_value(inner))
        return _fold(f"- {inner}") if sign == "-" and inner else inner if sign == "*" else ""

    def _binary(self, node: Node, depth: int) -> str:
        sign, first, second = nodes.sign(node), field(node, "left"), field(node, "right")
        left, right = self._literal(first, depth), self._literal(second, depth)
        if sign in ("&&", "||"):
            result = joined(_as_value(left), sign, _as_value(right))
            return "" if result is None else json.dumps(result)
        if left and right and sign in _FOLDED:
            joins_text = sign == "+" and isinstance(_as_value(left), str)
            return "" if joins_text else _fold(f"{left} {sign} {right}")
        if sign in nodes.COMPARISONS and first and second and self.same(first, second):
            return json.dumps(sign in ("==", "<=", ">="))
        if sign in ("<", ">=") and right == "0" and text(first).startswith("len("):
            return json.dumps(sign == ">=")
        return ""

    def _selector(self, node: Node, depth: int) -> str:
        if re.fullmatch(r"math\.Max(Int|Uint)(8|16|32)|http\.(Status|Method)\w+", text(node)):
            return _fold(text(node))
        return _PLAIN_RUN.get(text(node), "") if self._plain_run else ""

    def _name(self, node: Node, depth: int) -> str:
        name, siblings = text(node), self._project.siblings(self._declaration)
        if name in self.bindings and name != self._declaration.name:
            return self._literal(self.bindings[name], depth)
        found = [d for d in siblings.named(name) if not d.is_function]
        if len(found) != 1 or found[0].kind == "type":
            return ""
        if found[0].kind == "var":
            written = rb"&%(n)s\b|\b%(n)s(?:, \w+)* ?(?:[-+|]?=[^=]|\+\+|--)" % {
                b"n": name.encode()
            }
            is_public = name[0].isupper() and not paths.is_test(self._declaration.path)
            if is_public or any(re.search(written, user.text) for user in siblings.users(name)):
                return ""
        for _, targets, values in nodes.assignments(found[0].node):
            if len(targets) == len(values) == 1:
                return self._inside(found[0])._literal(values[0], depth)
            return "false" if found[0].text.endswith(b" bool") else ""
        return ""

    def _call(self, node: Node, depth: int) -> str:
        call = nodes.as_call(node)
        arguments = call.arguments
        if call.receiver and call.name in _EQUALITIES and len(arguments) == 2:
            return "true" if self.same(*arguments) else ""
        if call.callee == "len" and arguments:
            length = self.length(arguments[0], depth)
            return "" if length is None else str(length)
        if not call.receiver and not arguments:
            return self._returned(call.name, depth)
        if not self._plain_run:
            return ""
        if call.callee in ("os.Getenv", "os.LookupEnv") and arguments:
            unset = '""' if call.name == "Getenv" else "false"
            return "" if re.match(_USUALLY_SET, text(arguments[0])) else unset
        if call.callee in ("flag.Bool", "flag.String") and len(arguments) == 3:
            return self._literal(arguments[1], depth)
        return _PLAIN_RUN.get(call.callee, "")

    def _returned(self, name: str, depth: int) -> str:
        """The result of a function whose whole body is one `return`."""
        found = self._project.siblings(self._declaration).named(name)
        body = nodes.block_statements(field(found[0].node, "body")) if len(found) == 1 else []
        if len(body) != 1 or body[0].type != "return_statement" or not parts(body[0]):
            return ""
        return self._inside(found[0])._literal(nodes.returned_values(body[0])[0], depth)

    def _inside(self, declaration: Declaration) -> "Constants":
        return Constants(self._project, declaration, plain_run=self._plain_run)


_FOLLOWERS = {
    "unary_expression": Constants._unary,
    "binary_expression": Constants._binary,
    "selector_expression": Constants._selector,
    "identifier": Constants._name,
    "call_expression": Constants._call,
}


def joined(left: Value, sign: str, right: Value) -> bool | None:
    """The result of `&&` or `||`, for which one known side may be enough."""
    decisive = sign == "||"
    if left is decisive or right is decisive:
        return decisive
    return None if left is None or right is None else not decisive


@functools.lru_cache(maxsize=4096)
def _fold(expression: str) -> str:
    return str(ask_running("fold", expression))


def _as_value(literal: str) -> Value:
    if literal in ("", "true", "false"):
        return literal == "true" if literal else None
    return literal[1:-1] if literal[0] in "\"'`" else float(literal)
