"""Mutants that a reviewer would not ask a test for, or that no test could kill."""

import re

from tree_sitter import Node

from togi.go.declarations import Declaration
from togi.go.mutants.mutant import Kind
from togi.go.mutants.syntax import (
    Names,
    callee,
    is_statement,
    joins_strings,
    operands,
    operator_of,
)
from togi.go.nodes import (
    FUNCTIONS,
    ancestors,
    block_statements,
    enclosing_function,
    field,
    is_listed,
    parts,
    returned_values,
)
from togi.go.syntax import GoFile

_LOGGING = re.compile(
    r"(?s)(.*\.)?(\w*[Ll]ogger|[gks]?log|\w*Log|logrus|zap)(\(\))?\."
    r"(Print|Debug|Info|Warn|Error|Trace|Fatal|Log|With|V\b).*"
    r"|.*\.(Debug|Warn|Warning)[fw]?|.*\.(Info[fw]|Logf)|(.*\.)?(logf|debugf|tracef)|print(ln)?"
)
_MAKES_ERROR = re.compile(r"errors\.(New|Errorf)|fmt\.Errorf|status\.Errorf?")
_HOUSEKEEPING = re.compile(
    r"(?s).*\.(R?Lock|R?Unlock|Close|Stop|Grow|Helper|Gosched|KeepAlive|Sleep)"
    r"|.*[Pp]ool\.Put|cancel"
)
_EMPTY_SLICE = re.compile(r"make\(\[\][^,]+, 0(, .+)?\)")
_SORTS = re.compile(r"sort\.Slice\w*|slices\.Sort\w*")
_FIXED_AT_COMPILE_TIME = ("const_declaration", "type_declaration", "array_type")


def is_exempt(entity: Declaration) -> bool:
    """`main` is wiring, and an `Error` method is message text."""
    special = (entity.kind, entity.short_name) in (("func", "main"), ("method", "Error"))
    return special or entity.kind in ("const", "type")


def is_beneath_testing(file: GoFile, node: Node) -> bool:
    """Logging, message text and capacity hints, with all that is inside them."""
    if node.type in _FIXED_AT_COMPILE_TIME or _only_logs(file, node):
        return True
    arguments = node.parent
    if not (arguments and arguments.parent and arguments.type == "argument_list"):
        return False
    called, given = callee(file, arguments.parent), parts(arguments)
    if called == "make":
        return node in given[1 if given[0].type == "map_type" else 2 :]
    return called == "panic" or called.endswith(".Grow") or bool(_MAKES_ERROR.fullmatch(called))


def must_stay(file: GoFile, statement: Node) -> bool:
    """Whether removing it would show only in leaks and races, or not at all."""
    called = callee(file, statement)
    if called == "panic":
        return not _is_guarded(statement)
    if statement.type in ("continue_statement", "return_statement"):
        return not _skips_something(statement) or _is_shortcut(file, statement)
    if statement.type == "assignment_statement":
        left, right = map(file.text, parts(statement))
        return set(left) <= set("_, ") or bool(_EMPTY_SLICE.fullmatch(right))
    return bool(_HOUSEKEEPING.fullmatch(called))


def is_pointless_swap(file: GoFile, binary: Node, kind: Kind, names: Names) -> bool:
    if kind == "boundary":
        reasons = (_chooses_between_operands, _orders_for_sorting, _only_spares_work)
        return any(reason(file, binary) for reason in reasons)
    if kind != "arithmetic":
        return False
    symbol, right = operator_of(binary).type, file.text(operands(binary)[1])
    return (
        names.is_constant(file, binary)
        or right == "0"
        or (right == "1" and symbol in "*/")
        or (symbol == "+" and joins_strings(file, binary))
    )


def is_surely_error(file: GoFile, value: Node) -> bool:
    """Whether a returned value of type error is plainly not nil."""
    text = file.text(value)
    guards = (node for node in ancestors(value) if node.type == "if_statement")
    return (
        value.type in ("unary_expression", "composite_literal")
        or bool(re.search(r"Err[A-Z]|\berr[A-Z]|\.EOF$|^errors\.|Errorf\(", text))
        or any(f"{text} != nil" in file.text(g.child_by_field_name("condition")) for g in guards)
    )


def is_for_chaining(file: GoFile, value: Node) -> bool:
    """A method that returns its own receiver."""
    receivers = parts(field(enclosing_function(value), "receiver"))
    is_pointer = any("*" in file.text(receiver) for receiver in receivers)
    return is_pointer and file.text(receivers[0].child_by_field_name("name")) == file.text(value)


def _only_logs(file: GoFile, node: Node) -> bool:
    if node.type == "if_statement" and not node.child_by_field_name("initializer"):
        body = block_statements(node.child_by_field_name("consequence"))
        quiet = bool(body) and all(_only_logs(file, statement) for statement in body)
        return quiet and not node.child_by_field_name("alternative")
    if node.type not in ("expression_statement", "defer_statement"):
        return False
    to_stderr = re.match(r"fmt\.Fprint\w*\(os\.Stderr\b", file.text(node))
    return bool(to_stderr or _LOGGING.fullmatch(callee(file, node)))


def _is_guarded(statement: Node) -> bool:
    holder = list(ancestors(statement))[2]
    return holder.type == "if_statement" and not holder.child_by_field_name("alternative")


def _skips_something(jump: Node) -> bool:
    """Whether any statement follows, in the loop or function that it leaves."""
    limit = ("for_statement",) if jump.type == "continue_statement" else FUNCTIONS
    for node in (jump, *ancestors(jump)):
        if node.type in limit:
            break
        if node.type == "for_statement" or (is_listed(node) and parts(node.parent)[-1] != node):
            return True
    return False


def _is_shortcut(file: GoFile, jump: Node) -> bool:
    """`if len(a) == 0 { return }`, where going on would most often do nothing anyway."""
    condition = list(ancestors(jump))[2].child_by_field_name("condition")
    return bool(re.fullmatch(r"len\([^()]+\) == 0", file.text(condition)))


def _chooses_between_operands(file: GoFile, comparison: Node) -> bool:
    """As in `if a > b { a = b }`: where the two are equal, either choice is the same."""
    choice = comparison.parent
    if choice is None or choice.type != "if_statement":
        return False
    compared = {file.tokens(side) for side in operands(comparison)}
    body = block_statements(choice.child_by_field_name("consequence"))
    if len(body) != 1:
        return False
    if body[0].type == "assignment_statement":
        return {file.tokens(side) for side in parts(body[0])} == compared
    returns = [body[0], *filter(None, [choice.next_named_sibling])]
    values = (
        v for node in returns if node.type == "return_statement" for v in returned_values(node)
    )
    return set(map(file.tokens, values)) == compared


def _orders_for_sorting(file: GoFile, comparison: Node) -> bool:
    """A sort promises nothing about the order of equals."""
    above = list(ancestors(comparison))
    return above[1].type == "return_statement" and any(
        (_SORTS.fullmatch(called := callee(file, node)) and "Stable" not in called)
        or (node.type in FUNCTIONS and file.text(node.child_by_field_name("name")) == "Less")
        for node in above
    )


def _only_spares_work(file: GoFile, comparison: Node) -> bool:
    """`len(a) > 0` is most often a shortcut, unless it is what makes `a[0]` safe."""
    measured = re.fullmatch(r"len\((.+)\) > 0", file.text(comparison))
    holder = next(filter(is_statement, ancestors(comparison)), None)
    if not (measured and holder and holder.type == "if_statement"):
        return False
    return f"{measured[1]}[" not in file.text(holder)
