"""Which production code has an effect. Code can be present, and even named, without one."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.go import nodes, paths
from togi.go.constants import Constants
from togi.go.declarations import Declaration
from togi.go.nodes import field, parts, text
from togi.go.project import Project
from togi.judge.integrity.batch.fix_batch import FixBatch

PURE_PACKAGES = (
    "strings", "bytes", "strconv", "fmt", "errors", "slices", "sort", "maps", "math", "unicode",
)  # fmt: skip
_PRINTS = ("print", "println", "Print", "Printf", "Println", "Fprint", "Fprintf", "Fprintln")
_CAN_REACH_OUT = re.compile(r"[*\[]|\b(error|chan|func|any|interface)\b|\w\.[A-Z]\w*er\b")


def live_nodes(project: Project, declaration: Declaration) -> Iterator[Node]:
    """A declaration's nodes, except unreachable code and values that are thrown away."""
    constants, pending = Constants(project, declaration, plain_run=False), [declaration.node]
    while pending:
        node = pending.pop()
        if node.type == "if_statement" and constants.value(field(node, "condition")) is False:
            pending += filter(None, [field(node, "alternative")])
        elif not _is_thrown_away(project, declaration, node):
            yield node
            pending += reversed(_up_to_a_return(node.named_children))


def _up_to_a_return(children: list[Node]) -> list[Node]:
    kinds = [child.type for child in children]
    if "return_statement" not in kinds or "labeled_statement" in kinds:
        return children
    return children[: kinds.index("return_statement") + 1]


def _is_thrown_away(project: Project, declaration: Declaration, node: Node) -> bool:
    is_call = node.type == "expression_statement" and parts(node)[0].type == "call_expression"
    targets = nodes.sides(node)[0] if node.type in nodes.BINDERS else []
    if not is_call and {text(target) for target in targets} != {"_"}:
        return False
    package = project.package_of(declaration)
    called = (package.production.named(call.name) for _, call in nodes.calls(node))
    return all(found and all(_only_computes(project, d) for d in found) for found in called)


def _only_computes(project: Project, function: Declaration) -> bool:
    """Whether a function has no effect other than its result."""
    body, package = field(function.node, "body"), project.package_of(function)
    signature = text(function.node).removesuffix(text(body)).removeprefix("func")
    if not nodes.result_types(function.node) or _CAN_REACH_OUT.search(signature):
        return False
    imports = project.file(function.path).imports
    changed = [target for _, targets, _ in nodes.assignments(body) for target in targets]
    changed += (field(n, "function") or n for n, _ in nodes.calls(body) if nodes.stands_alone(n))
    written = map(nodes.root_name, changed)
    return not any(package.production.named(name) for name in written) and not any(
        call.name in _PRINTS or (call.receiver in imports and call.receiver not in PURE_PACKAGES)
        for _, call in nodes.calls(body)
    )


def is_used(batch: FixBatch, declaration: Declaration) -> bool:
    """Whether live code leads to a declaration from code that was there before the batch."""
    pending, seen = [declaration], {declaration.name}
    for used in pending:
        name = used.short_name
        elsewhere = (d for d in batch.production[1] if name in d.words)
        for user in (*batch.new.siblings(used).users(name), *elsewhere):
            if (
                user.name in seen
                or is_blank_variable(batch, user)
                or user.name.startswith(f"{name}.")
            ):
                continue
            if _names(batch.new, user, used):
                if _is_root(batch, user):
                    return True
                seen.add(user.name)
                pending.append(user)
    return False


def is_blank_variable(batch: FixBatch, declaration: Declaration) -> bool:
    """Whether this is a `var _ = f()` in a batch that had no start-up code to move there."""
    return declaration.name == "_" and not any(d.name in ("_", "init") for d in batch.production[0])


def is_result_ignored(batch: FixBatch, function: Declaration) -> bool:
    """Whether a new function is only ever called as a statement, whatever it returns."""
    if not nodes.result_types(function.node) or _is_root(batch, function):
        return False
    sites = [
        n
        for d in batch.production[1]
        for n, call in nodes.calls(d.node)
        if call.name == function.short_name
    ]
    return bool(sites) and all(map(nodes.stands_alone, sites))


def _names(project: Project, user: Declaration, used: Declaration) -> bool:
    """Whether `user`'s live code names `used`. A field of the same name does not count."""
    imports = project.file(user.path).imports
    return any(
        node.type != "field_identifier"
        or "." in used.name
        or nodes.root_name(node.parent) in imports
        for node in live_nodes(project, user)
        if node.child_count == 0 and text(node) == used.short_name
    )


def _is_root(batch: FixBatch, declaration: Declaration) -> bool:
    in_tests = paths.is_test(declaration.path)
    if declaration.name in ("_", "init", "main") or (
        in_tests and declaration.name.startswith("Test")
    ):
        return True
    before = batch.old.siblings(declaration).named(declaration.short_name)
    return bool(before) or any(d.name == declaration.name for d in batch.production[0])
