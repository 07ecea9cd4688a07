"""What mutating needs to know about a piece of syntax, with no type checker to ask."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from togi.go import nodes
from togi.go.declarations import read_declarations
from togi.go.header import read_header
from togi.go.nodes import FUNCTIONS, ancestors, parts
from togi.go.syntax import GoFile, descendants

NUMBER_TYPES = frozenset(
    {"byte", "rune", "uintptr", "float32", "float64", "time.Duration"}
    | {f"{sign}int{bits}" for sign in ("", "u") for bits in ("", 8, 16, 32, 64)}
)
_COMPOUNDS = ("binary_expression", "unary_expression", "parenthesized_expression")
_MAKES_STRING = re.compile(
    r"string|fmt\.Sprint\w*|strconv\.(Itoa|Quote|Format\w+)|.*\.(String|Error)"
    r"|strings\.(Join|Repeat|Replace\w*|To\w+|Trim\w*)"
)


class Names:
    """The constants of one package, and the imports of each of its files."""

    def __init__(self, files: Collection[GoFile]) -> None:
        self._imported = {
            file: {imported.name for imported in read_header(file.source).imports} for file in files
        }
        self._constants = {
            entity.name
            for file in files
            for entity in read_declarations("", file.source)
            if entity.kind == "const"
        }

    def is_constant(self, file: GoFile, node: Node) -> bool:
        """A name from another package is taken for a constant, as it nearly always is."""
        return all(
            file.text(term.child_by_field_name("operand")) in self._imported[file]
            if term.type == "selector_expression"
            else term.type in nodes.LITERALS or file.text(term) in self._constants
            for term in _terms(node, *_COMPOUNDS)
        )


def is_statement(node: Node) -> bool:
    """One that stands in a list, where another can be put before it."""
    passed_over = ("comment", "empty_statement", "labeled_statement")
    return nodes.is_listed(node) and node.type not in passed_over


def operands(binary: Node) -> tuple[Node, Node]:
    left, right = parts(binary)
    return left, right


def operator_of(binary: Node) -> Node:
    return binary.children_by_field_name("operator")[0]


def callee(file: GoFile, node: Node) -> str:
    """What a call, or a statement that is one, calls. "" for anything else."""
    call = parts(node)[0] if node.type in ("expression_statement", "defer_statement") else node
    return file.text(call.child_by_field_name("function"))


def joins_strings(file: GoFile, addition: Node) -> bool:
    """True when some term of the whole sum is plainly a string."""
    whole = addition
    while whole.parent and whole.parent.type == "binary_expression":
        whole = whole.parent
        if operator_of(whole).type not in ("+", "==", "!="):
            whole = addition
            break
    return any(_is_string(file, term) for term in _terms(whole, "binary_expression"))


def _terms(node: Node, *compounds: str) -> Iterator[Node]:
    pending = [node]
    while pending:  # not by recursion: a text can be a sum of thousands of lines
        node = pending.pop()
        if node.type in compounds:
            pending += parts(node)
        else:
            yield node


def _is_string(file: GoFile, node: Node) -> bool:
    if node.type == "slice_expression":
        return True  # no other slice can be added
    if node.type == "identifier":
        return file.text(node) in _string_variables(file, node)
    return node.type in nodes.STRINGS or bool(_MAKES_STRING.fullmatch(callee(file, node)))


def _string_variables(file: GoFile, inner: Node) -> set[str]:
    function = [node for node in ancestors(inner) if node.type in FUNCTIONS][-1:]
    return {
        file.text(name)
        for node in (descendants(function[0]) if function else ())
        if node.type in ("parameter_declaration", "var_spec")
        and file.text(node.child_by_field_name("type")) == "string"
        for name in nodes.names(node)
    }
