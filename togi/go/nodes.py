"""Small questions about syntax nodes."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from togi.go import tokens
from togi.go.syntax import descendants

STRINGS = ("interpreted_string_literal", "raw_string_literal")
LITERALS = (*STRINGS, "int_literal", "float_literal", "imaginary_literal", "rune_literal")
FUNCTIONS = ("func_literal", "function_declaration", "method_declaration")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
JUMPS = ("return_statement", "continue_statement", "break_statement")
BINDERS = ("short_var_declaration", "assignment_statement", "var_spec", "const_spec")


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def code(node: Node | None) -> str:
    """A node's text without layout or comments."""
    return b"".join(tokens.tokens(node.text or b"")).decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def sign(node: Node | None) -> str:
    """The operator of an expression or an assignment, or ""."""
    return text(field(node, "operator"))


def names(declared: Node) -> list[Node]:
    """The names that a parameter, a field or a spec declares."""
    return [name for name in declared.children_by_field_name("name") if name.is_named]


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def find(node: Node | None, *types: str) -> Iterator[Node]:
    return (found for found in (descendants(node) if node else ()) if found.type in types)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def enclosing(node: Node, *types: str) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type in types), None)


def enclosing_function(node: Node) -> Node | None:
    return enclosing(node, *FUNCTIONS)


def stands_alone(call: Node) -> bool:
    """Whether a call is a whole statement, so that nothing receives its results."""
    statements = ("expression_statement", "defer_statement", "go_statement")
    return call.parent is not None and call.parent.type in statements


def is_listed(node: Node) -> bool:
    """Whether a node stands directly in a block or a case, as a statement does."""
    return node.parent is not None and node.parent.type == "statement_list"


def statement_of(node: Node) -> Node | None:
    """The innermost statement of a block that holds a node."""
    return next(filter(is_listed, ancestors(node)), None)


def bare(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "literal_element") and parts(node):
        node = parts(node)[0]
    return node


def block_statements(block: Node | None) -> list[Node]:
    return [s for part in parts(block) if part.type == "statement_list" for s in parts(part)]


def leaves(branch: Node | None) -> bool:
    """Whether an `if` is a guard: control does not go on below it once it is taken."""
    last = block_statements(field(branch, "consequence"))[-1:]
    return bool(last) and last[0].type in JUMPS


def root_name(node: Node | None) -> str:
    """The variable that `a.b[i].c` starts from."""
    while node and node.type != "identifier":
        node = next(iter(parts(node)), None)
    return text(node)


def parameters(function: Node | None) -> list[tuple[str, str]]:
    """Each parameter's name ("" if it has none) and type."""
    return [
        (name, text(field(declared, "type")))
        for declared in parts(field(function, "parameters"))
        for name in [*map(text, names(declared))] or [""]
    ]


def results(function: Node | None) -> list[Node]:
    """The type of each result."""
    result = field(function, "result")
    if result is None or result.type != "parameter_list":
        return [result] if result else []
    return [
        kind
        for declared in parts(result)
        for kind in declared.children_by_field_name("type")
        for _ in names(declared) or [declared]
    ]


def result_types(function: Node | None) -> list[str]:
    return list(map(code, results(function)))


def returned_values(statement: Node) -> list[Node]:
    return [value for values in parts(statement) for value in parts(values)]


class Call(NamedTuple):
    receiver: str  # all that comes before the last dot: a package or an expression
    name: str
    arguments: list[Node]

    @property
    def callee(self) -> str:
        return f"{self.receiver}.{self.name}" if self.receiver else self.name


def as_call(node: Node) -> Call:
    function = field(node, "function")
    if function and function.type == "index_expression":  # an instantiated generic
        function = field(function, "operand")
    arguments = parts(field(node, "arguments"))
    if function and function.type == "selector_expression":
        return Call(text(field(function, "operand")), text(field(function, "field")), arguments)
    return Call("", text(function) if function and function.type == "identifier" else "", arguments)


def calls(node: Node | None) -> Iterator[tuple[Node, Call]]:
    return ((found, as_call(found)) for found in find(node, "call_expression"))


def sides(binder: Node) -> tuple[list[Node], list[Node]]:
    """The targets and values of an assignment, a declaration or a range clause."""
    if binder.type in ("var_spec", "const_spec"):
        return names(binder), parts(field(binder, "value"))
    right = field(binder, "right")
    values = [right] if right and right.type != "expression_list" else parts(right)
    return parts(field(binder, "left")), values


def assignments(node: Node | None) -> Iterator[tuple[Node, list[Node], list[Node]]]:
    return ((binder, *sides(binder)) for binder in find(node, *BINDERS))
