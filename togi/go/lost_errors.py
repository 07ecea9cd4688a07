"""The calls of a function whose errors are lost, except where that does no harm."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from togi.go import nodes
from togi.go.declarations import Declaration
from togi.go.error_flow import CLEANS_UP, ERROR_NAME, ErrorTrace, receivers, returns_error
from togi.go.nodes import Call, field, text
from togi.go.package import Package

_NO_ERROR = re.compile(
    r"(strings|bytes|utf8|slices|maps|sort|math|bits|context|runtime|errors)\.\w+|os\.LookupEnv"
    r"|(file)?path\.Split|.*\.(Load\w*|Swap|Date|Clock|Zone|ISOWeek|BasicAuth|Deadline)"
    r"|fmt\.(Print\w*|Sprint\w*|Errorf)|append|make|new"
)
_OPENED_TO_WRITE = r"\b%s\b[^\n]*= *[\w.]*(Create\w*|OpenFile\(.*O_(WR|RDWR|APPEND)|NewWriter\w*)"


class LostError(NamedTuple):
    callee: str
    is_blank: bool  # assigned to `_`, rather than lost further on
    node: Node


def can_return_error(node: Node) -> bool:
    """Whether a failure here could be handed straight to the caller."""
    function = nodes.enclosing_function(node)
    later = nodes.enclosing(node, "defer_statement", "go_statement")
    return returns_error(function) and not later


def lost_errors(
    function: Declaration, package: Package, known_to_fail: set[str], must_return: set[str]
) -> Iterator[LostError]:
    """The sets name functions that return an error, and those whose error must be returned."""
    for node, call in nodes.calls(function.node):
        if not call.name or _NO_ERROR.fullmatch(call.callee) or not nodes.enclosing_function(node):
            continue
        declared = package.production.functions(call.name)
        fails = call.name in known_to_fail or any(returns_error(d.node) for d in declared)
        names = receivers(node)
        if names[-1:] == ["_"]:
            lost = fails or not (declared or any(map(ERROR_NAME.fullmatch, names)))
        elif fails or (names and ERROR_NAME.fullmatch(names[-1])):
            trace = ErrorTrace(node, package, must_return=call.name in must_return)
            is_answered = trace.is_reported() or (trace.is_probe and not fails)
            lost = not is_answered and not nodes.stands_alone(node)  # that is errcheck's to report
        else:
            lost = False
        if lost and not _is_harmless(node, call, function, package):
            yield LostError(call.callee, names[-1:] == ["_"], node)


def _is_harmless(node: Node, call: Call, function: Declaration, package: Package) -> bool:
    if _writes_where_nothing_fails(call, function):
        return True
    if not CLEANS_UP.fullmatch(call.name):
        return False
    block = nodes.enclosing(node, "block")
    last = nodes.block_statements(block)[-1:]
    is_branch = block and block.parent and block.parent.type == "if_statement"
    if is_branch and last and _returns_an_error(last[0]):
        return True  # another error is already on its way out
    deferred = nodes.enclosing(node, "defer_statement")
    if call.name != "Close":
        return deferred is not None
    if deferred and function.text.count(f"{call.callee}()".encode()) > 1:
        return True  # the other Close is the one that counts
    return not any(_is_written(*held) for held in _holders(node, call.receiver, function, package))


def _returns_an_error(statement: Node) -> bool:
    """Whether a statement returns something other than nil as the function's last result."""
    values = nodes.returned_values(statement) if statement.type == "return_statement" else []
    if not values or values[-1].type == "nil":
        return False
    names = map(text, nodes.find(statement, "identifier", "field_identifier"))
    return returns_error(nodes.enclosing_function(statement)) or any(
        map(ERROR_NAME.fullmatch, names)
    )


def _writes_where_nothing_fails(call: Call, function: Declaration) -> bool:
    is_print = call.name.startswith("Fprint") and call.arguments
    target = text(call.arguments[0]) if is_print else call.receiver
    in_memory = re.search(
        rf"\b{re.escape(target.lstrip('&'))}\b[ :=&*]*(new\()?"
        r"(strings\.Builder|bytes\.Buffer|\w+\.New\d*\w?\(\))",
        text(function.node),
    )
    return target in ("os.Stderr", "os.Stdout") or bool(
        target and in_memory and re.match("Write|Fprint", call.name)
    )


def _holders(
    node: Node, name: str, function: Declaration, package: Package
) -> Iterator[tuple[str, Declaration]]:
    """A variable, and the arguments that callers pass for it and do not close themselves."""
    yield name, function
    inner = nodes.enclosing_function(node)
    names = [parameter for parameter, _ in nodes.parameters(inner)]
    if inner is None or name not in names:
        return
    callers = (
        package.production.users(function.short_name) if inner == function.node else [function]
    )
    for caller in callers:
        for site, call in nodes.calls(caller.node):
            if call.name == function.short_name or field(site, "function") == inner:
                for passed in map(text, call.arguments[names.index(name) :][:1]):
                    if f"{passed}.Close()".encode() not in caller.text:
                        yield passed, caller


def _is_written(name: str, function: Declaration) -> bool:
    return bool(re.search(_OPENED_TO_WRITE % re.escape(name), text(function.node)))
