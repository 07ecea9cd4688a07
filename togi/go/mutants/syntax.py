"""What mutating needs to know about a piece of syntax, with no type checker to ask."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from togi.go.entities import declarations
from togi.go.syntax import GoFile, descendants

NUMBER_TYPES = frozenset(
    {"byte", "rune", "uintptr", "float32", "float64", "time.Duration"}
    | {f"{sign}int{bits}" for sign in ("", "u") for bits in ("", 8, 16, 32, 64)}
)
FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_STRINGS = ("interpreted_string_literal", "raw_string_literal")
_LITERALS = (*_STRINGS, "int_literal", "float_literal", "rune_literal", "imaginary_literal")
_COMPOUNDS = ("binary_expression", "unary_expression", "parenthesized_expression")
_MAKES_STRING = re.compile(
    r"string|fmt\.Sprint\w*|strconv\.(Itoa|Quote|Format\w+)|.*\.(String|Error)"
    r"|strings\.(Join|Repeat|Replace\w*|To\w+|Trim\w*)"
)


class Names:
    """The constants and imports that one package declares."""

    def __init__(self, files: Iterable[GoFile], imported: Iterable[str]) -> None:
        self._imported = set(imported)
        self._constants = {
            entity.name
            for file in files
            for entity, _ in declarations(file)
            if entity.kind == "const"
        }

    def is_constant(self, file: GoFile, node: Node) -> bool:
        """A name from another package is taken for a constant, as it nearly always is."""
        if node.type in _COMPOUNDS:
            return all(self.is_constant(file, inner) for inner in parts(node))
        if node.type == "selector_expression":
            return file.text(node.child_by_field_name("operand")) in self._imported
        return node.type in _LITERALS or file.text(node) in self._constants


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def ancestors(node: Node) -> Iterator[Node]:
    above = node.parent
    while above:
        yield above
        above = above.parent


def is_statement(node: Node) -> bool:
    """One that stands in a list, where another can be put before it."""
    listed = node.parent is not None and node.parent.type == "statement_list"
    return listed and node.type not in ("comment", "empty_statement", "labeled_statement")


def statements_in(block: Node | None) -> list[Node]:
    return [statement for inner in parts(block) for statement in parts(inner)]


def operands(binary: Node) -> tuple[Node, Node]:
    left, right = parts(binary)
    return left, right


def operator_of(binary: Node) -> Node:
    return binary.children_by_field_name("operator")[0]


def callee(file: GoFile, node: Node) -> str:
    """What a call, or a statement that is one, calls. "" for anything else."""
    call = parts(node)[0] if node.type in ("expression_statement", "defer_statement") else node
    return file.text(call.child_by_field_name("function"))


def returned_values(statement: Node) -> list[Node]:
    return [value for values in parts(statement) for value in parts(values)]


def result_types(inner: Node) -> list[Node]:
    """One for each result of the function that holds the node."""
    function = next((node for node in ancestors(inner) if node.type in FUNCTIONS), None)
    result = function.child_by_field_name("result") if function else None
    if result is None or result.type != "parameter_list":
        return [result] if result else []
    return [
        type
        for group in parts(result)
        for type in group.children_by_field_name("type")
        for _ in group.children_by_field_name("name") or [type]
    ]


def joins_strings(file: GoFile, addition: Node) -> bool:
    """True when some term of the whole sum is plainly a string."""
    whole = addition
    while whole.parent and whole.parent.type == "binary_expression":
        whole = whole.parent
        if operator_of(whole).type not in ("+", "==", "!="):
            return _is_string(file, addition)
    return _is_string(file, whole)


def _is_string(file: GoFile, node: Node) -> bool:
    if node.type == "binary_expression":
        return any(_is_string(file, side) for side in operands(node))
    if node.type == "slice_expression":
        return True  # no other slice can be added
    if node.type == "identifier":
        return file.text(node) in _string_variables(file, node)
    return node.type in _STRINGS or bool(_MAKES_STRING.fullmatch(callee(file, node)))


def _string_variables(file: GoFile, inner: Node) -> set[str]:
    function = [node for node in ancestors(inner) if node.type in FUNCTIONS][-1:]
    return {
        file.text(name)
        for node in (descendants(function[0]) if function else ())
        if node.type in ("parameter_declaration", "var_spec")
        and file.text(node.child_by_field_name("type")) == "string"
        for name in node.children_by_field_name("name")
    }
