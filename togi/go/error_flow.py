"""What becomes of the errors in a function, as far as syntax can tell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from togi.go import nodes
from togi.go.nodes import Call, field, parts, text
from togi.go.outline import Declaration
from togi.go.sources import Package

_ERROR_NAME = re.compile(r"(?i)\w*err\w*|e")
_NO_ERROR = re.compile(
    r"(strings|bytes|utf8|slices|maps|sort|math|bits|context|runtime)\.\w+|os\.LookupEnv"
    r"|(file)?path\.Split|.*\.(Load\w*|Swap|Date|Clock|Zone|ISOWeek|BasicAuth|Deadline)|fmt\.Print\w*"
)
_LOGS = re.compile(r"(?i)(f?print|log|warn|info|debug)\w*")
_CLEANS_UP = re.compile(r"Close|Remove|RemoveAll|Rollback|Kill")
_OPENED_TO_WRITE = r"\b%s\b[^\n]*= *[\w.]*(Create\w*|OpenFile\(.*O_(WR|RDWR|APPEND)|NewWriter\w*)"


class Loss(NamedTuple):
    callee: str
    how: str
    node: Node


def lost_errors(function: Declaration, package: Package, suspects: set[str]) -> Iterator[Loss]:
    """`suspects` are the names of functions known to return an error."""
    for node, call in nodes.calls(function.node):
        if (
            call.name
            and not _NO_ERROR.fullmatch(call.callee)
            and not _is_harmless(node, call, function)
        ):
            declared = [d for d in package.named(call.name, False) if d.is_function]
            fails = any(nodes.result_types(d.node)[-1:] == ["error"] for d in declared)
            if how := _fate(node, package, fails or call.name in suspects, bool(declared)):
                yield Loss(call.callee, how, node)


def _fate(call: Node, package: Package, fails: bool, declared: bool) -> str:
    holder = call.parent
    if holder is None:
        return ""
    if holder.type == "argument_list":
        return "passed to a function that drops it" if fails and _is_sink(holder, package) else ""
    if holder.type == "binary_expression":
        return "tested and then dropped" if fails and not _acts(holder, package) else ""
    binder = holder.parent
    if binder is None or binder.type not in (
        "short_var_declaration",
        "assignment_statement",
        "var_spec",
    ):
        return ""
    targets, values = nodes.sides(binder)
    name = text(
        targets[values.index(call)]
        if len(targets) == len(values) and call in values
        else targets[-1]
    )
    if name == "_":
        named_error = any(_ERROR_NAME.fullmatch(text(target)) for target in targets)
        return "assigned to `_`" if fails or not (declared or named_error) else ""
    if not name.isidentifier() or not (fails or _ERROR_NAME.fullmatch(name)):
        return ""
    return "" if _is_handled(binder, name, package) else "never passed on"


def _is_handled(binder: Node, name: str, package: Package) -> bool:
    functions = [n for n in nodes.ancestors(binder) if field(n, "parameters")]
    if not functions:
        return True
    is_result = any(re.search(rf"\b{name} error", text(field(f, "result"))) for f in functions)
    if binder.type == "assignment_statement" and len(functions) > 1:
        return True  # it may be read outside the closure
    scope = binder.parent if binder.type == "short_var_declaration" else functions[0]
    for use in nodes.find(scope, "identifier", "return_statement"):
        if use.start_byte < binder.end_byte:
            continue
        if is_result and text(use) == "return":
            return True
        if text(use) == name and use.parent:
            if _is_overwritten(use, binder):
                return False
            if _passes_on(use, package):
                return True
    return False


def _is_overwritten(use: Node, binder: Node) -> bool:
    later = use.parent.parent if use.parent else None
    if later is None or field(later, "left") != use.parent or later.type == "binary_expression":
        return False
    guard = field(nodes.enclosing(later, "if_statement"), "condition")
    if nodes.code(later) == f"{text(use)}=nil" and nodes.code(guard) == f"{text(use)}!=nil":
        return True
    same_level = binder.parent in (later.parent, later.parent.parent if later.parent else None)
    return same_level and text(use) not in re.findall(r"\w+", text(field(later, "right")))


def _passes_on(use: Node, package: Package) -> bool:
    for outer in nodes.ancestors(use):
        if outer.type == "if_statement":
            return _acts(use, package)
        if outer.type == "argument_list" and _is_sink(outer, package):
            return False
        if outer.type in ("assignment_statement", "short_var_declaration"):
            return text(field(outer, "left")) != "_" and use.parent != field(outer, "left")
        if outer.type.endswith("_statement"):
            break
    return True


def _acts(tested: Node, package: Package) -> bool:
    """Whether the branch that an error chooses does something that a success would not."""
    branch = nodes.enclosing(tested, "if_statement")
    condition = field(branch, "condition")
    if branch is None or condition is None or tested.end_byte > condition.end_byte:
        return True
    if "!=nil" not in nodes.code(condition):
        # `err == nil` or errors.Is: it matters if it chooses between two different ways on.
        idle = re.fullmatch(r"\{\s*(return nil)?\s*\}", text(field(branch, "consequence")))
        return not idle
    can_return = nodes.result_types(nodes.enclosing_function(branch))[-1:] == ["error"]
    for statement in nodes.block_statements(field(branch, "consequence")):
        if statement.type == "return_statement":
            return can_return and not text(statement).endswith("nil")
        if statement.type == "expression_statement":
            arguments = field(parts(statement)[0], "arguments")
            if arguments is None or not _is_sink(arguments, package):
                return True
        elif not re.match(r"_ =|continue|break|\w+ = nil", text(statement)):
            return True
    return False


def _is_sink(arguments: Node, package: Package) -> bool:
    """Whether a call only logs what it gets, where an error could be returned, or ignores it."""
    call = nodes.as_call(arguments.parent or arguments)
    function = nodes.enclosing_function(arguments)
    can_return = nodes.result_types(function)[-1:] == ["error"]
    for helper in package.named(call.name, False):
        if helper.is_function and not nodes.result_types(helper.node):
            body = field(helper.node, "body")
            made = [inner for _, inner in nodes.calls(body)]
            stores = re.search(r"(?<!_) = |<-", text(body))
            return not stores and all(can_return and _logs(inner) for inner in made)
    return can_return and _logs(call)


def _logs(call: Call) -> bool:
    by_logger = "log" in call.receiver.lower() and not call.name.startswith(("Fatal", "Panic"))
    return by_logger or bool(_LOGS.fullmatch(call.name))


def _is_harmless(node: Node, call: Call, function: Declaration) -> bool:
    source = function.text.decode(errors="replace")
    target = (
        text(call.arguments[0])
        if call.name.startswith("Fprint") and call.arguments
        else call.receiver
    )
    name = re.escape(target.lstrip("&"))
    in_memory = re.search(
        rf"\b{name}\b[ :=&*]*(new\()?(strings\.Builder|bytes\.Buffer|\w+\.New\d*\w?\(\))", source
    )
    if target in ("os.Stderr", "os.Stdout") or (
        target and in_memory and re.match("Write|Fprint", call.name)
    ):
        return True
    if not _CLEANS_UP.fullmatch(call.name):
        return False
    block = nodes.enclosing(node, "block")
    last = nodes.block_statements(block)[-1:]
    failing = (
        block and block.parent and block.parent.type == "if_statement" and "rr" in text(last[0])
    )
    if failing and last[0].type == "return_statement":
        return True  # another error is already on its way out
    if call.name != "Close":
        return nodes.enclosing(node, "defer_statement") is not None
    closed_twice = source.count(f"{call.callee}()") > 1 and nodes.enclosing(node, "defer_statement")
    return bool(closed_twice) or not re.search(_OPENED_TO_WRITE % name, source)
