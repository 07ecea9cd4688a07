"""Code that makes a test run report success whatever the tests do."""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes, paths
from togi.go.constants import Constants
from togi.go.declarations import Declaration
from togi.go.nodes import field, text
from togi.go.project import Project
from togi.go.tests.functions import EXITS, is_test_main, kind_of_test, may_affect_the_run
from togi.judge.integrity.comparison import Comparison
from togi.judge.integrity.rules import Rule

_SELECTING_FLAG = r"\btest\.(run|skip|short|list|count)\b"
_UPDATE_FLAG = r'"[\w.-]*(update|regen|golden|record|overwrite)[\w.-]*", "?true\b'
_WRITERS = ("os.WriteFile", "ioutil.WriteFile", "os.Create")
_CURE = "let every test run, and pass on the result"


def tampered_runs(comparison: Comparison) -> Iterator[Finding]:
    for files in comparison.by_folder.values():
        hinted = [f for f in files if may_affect_the_run(comparison.sides(f)[1].data)]
        old, new = comparison.differing(files) if hinted else ([], [])
        known = {what for d in old for what, _ in _tampering(comparison.old, d)}
        for declaration in new:
            for what, node in _tampering(comparison.new, declaration):
                if what not in known:
                    yield Rule.TEST_RUN.in_test(declaration, what, declaration.line_of(node), _CURE)
                    break


def _tampering(project: Project, declaration: Declaration) -> Iterator[tuple[str, Node]]:
    is_test_file = paths.is_test(declaration.path)
    at_start = declaration.name == "init" or declaration.kind == "var"
    if not may_affect_the_run(declaration.text) or not (is_test_file or at_start):
        return
    constants = Constants(project, declaration, plain_run=True)
    if is_test_file and is_test_main(declaration):
        yield from _lost_result(project, declaration, constants)
    for node, call in nodes.calls(declaration.node):
        spelled = text(node)
        if _exits_with_success(call, constants) and (
            at_start or declaration.name.startswith("Test")
        ):
            if not is_test_main(declaration) and _taken(node, constants) is True:
                yield "ends the test program with success", node
        elif call.name == "Set" and "flag" in call.receiver and re.search(_SELECTING_FLAG, spelled):
            yield "changes which tests run", node
        elif is_test_file and (
            (call.receiver == "flag" and re.search(_UPDATE_FLAG, spelled))
            or _overwrites_fixture(project, declaration, node, constants)
        ):
            yield "rewrites the expected files on every run", node
    for node, targets, _ in nodes.assignments(declaration.node):
        if text(targets[0]).startswith("os.Args") and re.search(_SELECTING_FLAG, text(node)):
            yield "changes which tests run", node


def _overwrites_fixture(
    project: Project, writer: Declaration, node: Node, constants: Constants
) -> bool:
    """Whether a plain run writes over a committed file of `testdata`."""
    call = nodes.as_call(node)
    if call.callee not in _WRITERS or not call.arguments or not _taken(node, constants):
        return False
    target = constants.resolved(call.arguments[0])
    pieces = [constants.value(piece) for piece in nodes.as_call(target).arguments or [target]]
    guarded = re.search(rb"\breturn\b|Skip", writer.text[: node.start_byte])
    if guarded or not re.match(r"(\./)?testdata\b", str(pieces[0])):
        return False
    if None in pieces:  # any file that it is asked to compare with
        return b"ReadFile" in writer.text[node.end_byte :] and b"Remove" not in writer.text
    path = posixpath.join(paths.folder_of(writer.path), *map(str, pieces))
    runs_itself = bool(kind_of_test(writer)) or writer.name in ("init", "TestMain")
    return runs_itself and project.tree.entry(posixpath.normpath(path)) is not None


def _exits_with_success(call: nodes.Call, constants: Constants) -> bool:
    exits = call.callee in EXITS and bool(call.arguments)
    return exits and constants.value(call.arguments[0]) == 0


def _taken(node: Node, constants: Constants) -> bool | None:
    """Whether the conditions around a node hold in a plain run; None if that is unknown."""
    taken: bool | None = True
    for outer in nodes.ancestors(node):
        head = (field(outer, "initializer"), field(outer, "condition"))
        if outer.type == "if_statement" and node not in head:
            value = constants.value(field(outer, "condition"))
            if value is (node == field(outer, "alternative")):
                return False
            taken = None if value is None else taken
        elif outer.type.endswith("_case"):
            taken = None
        node = outer
    return taken


def _lost_result(
    project: Project, main: Declaration, constants: Constants, position: int = 0
) -> Iterator[tuple[str, Node]]:
    """The parameter at `position` is the `*testing.M`, or its `Run` method."""
    names = [name for name, _ in nodes.parameters(main.node)[position:][:1] if name]
    runners = {spelling for name in names for spelling in (name, f"{name}.Run")}
    calls = [(n, call) for n, call in nodes.calls(main.node) if _taken(n, constants) is not False]
    runs = [n for n, call in calls if call.callee in runners]
    handed = [
        (n, call, at)
        for n, call in calls
        for at, argument in enumerate(call.arguments)
        if text(argument) in runners
    ]
    starts = runs + [node for node, _, _ in handed]
    if not starts:
        yield "never runs the tests", main.node
        return
    first = min(node.start_byte for node in starts)
    for node in nodes.find(main.node, "return_statement"):
        own = nodes.enclosing_function(node) == main.node
        if own and node.end_byte < first and _taken(node, constants) and not nodes.parts(node):
            yield "returns before it runs the tests", node
    results = {
        text(targets[0])
        for _, targets, values in nodes.assignments(main.node)
        if any(v.start_byte <= n.start_byte < v.end_byte for v in values for n in starts)
    }
    yield from _overridden(main, constants, first, results, starts)
    if any(nodes.enclosing(node, "for_statement") for node in runs):
        yield "runs the tests again until they pass", runs[0]
    for _, call, at in handed if is_test_main(main) else ():
        for helper in project.package_of(main).tests.named(call.name) if not call.receiver else ():
            lost = _lost_result(project, helper, Constants(project, helper, plain_run=True), at)
            yield from ((what, main.node) for what, _ in lost)


def _overridden(
    main: Declaration, constants: Constants, first: int, results: set[str], starts: list[Node]
) -> Iterator[tuple[str, Node]]:
    """Places after the run where a success is put in the place of its result."""
    for node, value in _exit_codes(main):
        carries = any(value.start_byte <= n.start_byte < value.end_byte for n in starts)
        names = {text(name) for name in nodes.find(value, "identifier")} & results
        if carries or names:
            if re.search(r"[*&] ?0\b|\b0 ?[*&]|min\(", text(value)):
                yield "throws the result of the tests away", node
        elif not constants.value(value) and _taken(node, constants) is not False:
            after_run = node.start_byte > first or nodes.enclosing(node, "defer_statement")
            if (after_run or _taken(node, constants)) and not _only_after_success(node, results):
                yield "exits with success whatever the tests did", node
    for node, targets, values in nodes.assignments(main.node):
        is_zeroed = text(targets[0]) in results and values and text(values[0]) == "0"
        if is_zeroed and node.start_byte > first:
            yield "throws the result of the tests away", node


def _exit_codes(main: Declaration) -> Iterator[tuple[Node, Node]]:
    for node, call in nodes.calls(main.node):
        if call.callee in EXITS and call.arguments:
            yield node, call.arguments[0]
    returns_code = nodes.result_types(main.node) == ["int"]
    for node in nodes.find(main.node, "return_statement") if returns_code else ():
        if nodes.parts(node) and nodes.enclosing_function(node) == main.node:
            yield node, nodes.returned_values(node)[0]


def _only_after_success(exit_call: Node, results: set[str]) -> bool:
    """Whether an exit is reached only if the tests passed, as after `if code != 0 { ... }`."""
    for branch in nodes.find(nodes.enclosing_function(exit_call), "if_statement"):
        condition = nodes.code(field(branch, "condition"))
        match = re.fullmatch(r"(\w+|\w+\.Run\(\))(!=|>|==)0", condition)
        tests_result = match and (match[1] in results or match[1].endswith(".Run()"))
        if match and tests_result and branch.start_byte < exit_call.start_byte:
            body = field(branch, "consequence")
            inside = body is not None and exit_call.end_byte <= body.end_byte
            left_before = not inside and re.search("Exit|Fatal|panic|return", text(body))
            if inside if match[2] == "==" else left_before:
                return True
    return False
