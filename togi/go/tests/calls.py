"""What one call does to the test that makes it."""

import functools
import re
from enum import Enum, auto

from tree_sitter import Node

from togi.go import nodes, paths
from togi.go.constants import Constants
from togi.go.declarations import Declaration
from togi.go.nodes import Call, field, parts, text
from togi.go.project import Project
from togi.go.tests.functions import EXITS, FAILING_METHODS

_SKIPS = ("Skip", "Skipf", "SkipNow")
_ABORTS = re.compile(r"panic|log\.(Fatal|Panic).*")
_HANDLE_TYPE = re.compile(
    r"\*?(\w+\.)?(T|B|F|TB|C|\w*TestingT\w*|CollectT|\w*Reporter)|interface\s*\{.+", re.S
)
_HANDLE_FIELD = re.compile(r"(?<!^testing)\.(t|tb|T|TB|T\(\))$|^GinkgoT\(\)$")
_MADE_UP_HANDLE = re.compile(r"&testing\.[TB]\{\}|new\(testing\.[TB]\)")
# The patterns left as strings are seldom needed, and `re` compiles them on first use.
# The assertion methods of testify's suites, gomega, gocheck, quicktest, `is` and mocks.
_ASSERTION = (
    r"(Not?)?(Equal|Nil|Empty|Zero|Contains|Error|Err|Same|Panics|Regexp|Subset)(f|s|Is|As|Values|Error|Contains)?"
    r"|True|False|Len|Greater\w*|Less\w*|InDelta|InEpsilon|ElementsMatch|JSONEq|IsType|Fail\w*"
    r"|Assert\w*|Check|Eventually\w*|Never|To|ToNot|NotTo|Should\w*|EXPECT"
)
_ASSERTER = r"(?i)assert|require|expect|eventually|consistently|Ω|^(is|c|qt|g)$"
_LIBRARIES = r"testify|gotest\.tools|gomega|quicktest|matryer/is|check\.v1|goconvey"
_COMPARES = re.compile(r"\w+\.ObjectsAreEqual\w*|reflect\.DeepEqual|cmp\.(Diff|Equal)|errors\.Is")
_ALIAS = rb"var \w+\s*= \w+\.\w+(\[.*\])?"  # of a function in another package
_LOGS_OR_SKIPS = re.compile(r"Log|Logf|Print\w*|Fprint\w*|Sprint\w*|Skip\w*|Helper")


class CallEffect(Enum):
    NONE = auto()
    CHECK = auto()
    CANNOT_FAIL = auto()  # it looks like a check but cannot fail
    SKIP = auto()
    EXIT = auto()


class CallClassifier:
    def __init__(self, project: Project, declaration: Declaration, constants: Constants) -> None:
        self._project = project
        self._declaration = declaration
        self._constants = constants
        self._package = project.package_of(declaration)
        self._imports = project.file(declaration.path).imports
        self._in_tests = paths.is_test(declaration.path)
        self._is_handle = functools.cache(self._names_a_handle)

    @functools.cached_property
    def _handles(self) -> set[str]:
        declared = nodes.find(self._declaration.node, "parameter_declaration")
        return {"t", "tb"} | {
            text(name)
            for node in declared
            if _HANDLE_TYPE.fullmatch(text(field(node, "type")))
            for name in nodes.names(node)
        }

    @functools.cached_property
    def _made_up(self) -> dict[str, int]:
        """The names that hold a testing.T which the test made itself, and from which byte on."""
        if not _MADE_UP_HANDLE.search(self._declaration.text.decode(errors="replace")):
            return {}
        return {
            text(targets[0]): binder.end_byte
            for binder, targets, values in nodes.assignments(self._declaration.node)
            if values and _MADE_UP_HANDLE.fullmatch(nodes.code(values[0]))
        }

    def effect(self, node: Node) -> tuple[CallEffect, list[Declaration]]:
        """The call's own effect, or the helpers of this repository that decide it."""
        call = self._unaliased(node)
        operands = [
            call.receiver,
            *(text(a) for a in call.arguments if a.end_byte - a.start_byte < 60),
        ]
        if any(
            _MADE_UP_HANDLE.fullmatch(name)
            or self._made_up.get(name, node.end_byte) < node.start_byte
            for name in operands
        ):
            return CallEffect.CANNOT_FAIL, []
        if call.name in (*FAILING_METHODS, *_SKIPS) and self._is_handle(call.receiver):
            return CallEffect.CHECK if call.name in FAILING_METHODS else CallEffect.SKIP, []
        if call.callee in (*EXITS, "runtime.Goexit"):
            passes = not call.arguments or self._constants.value(call.arguments[0]) == 0
            return CallEffect.EXIT if passes else CallEffect.CHECK, []
        if _COMPARES.fullmatch(call.callee) and nodes.stands_alone(node):
            return CallEffect.CANNOT_FAIL, []
        given_handle = any(map(self._is_handle, operands[1:]))
        if helpers := self._helpers(call, given_handle=given_handle):
            return CallEffect.NONE, helpers
        if self._asserts(call, given_handle=given_handle):
            return CallEffect.CANNOT_FAIL if self._is_tautology(call) else CallEffect.CHECK, []
        return CallEffect.CHECK if _ABORTS.fullmatch(call.callee) else CallEffect.NONE, []

    def _unaliased(self, node: Node) -> Call:
        """After `skip := t.Skip`, `skip()` is `t.Skip()`."""
        call = nodes.as_call(node)
        bound = None if call.receiver else self._constants.bindings.get(call.name)
        if bound is None or bound.type != "selector_expression":
            return call
        return Call(text(field(bound, "operand")), text(field(bound, "field")), call.arguments)

    def referenced(self, node: Node) -> list[Declaration]:
        """The test code that a name hands on without calling it."""
        name = text(node)
        if len(name) < 3 or not self._in_tests or not (named := self._package.tests.named(name)):
            return []
        found = [d for d in named if d.name == name]
        if not found or name == self._declaration.name or name in self._constants.bindings:
            return []
        if field(node.parent, "function") == node or _is_discarded(node):
            return []
        return self._package.tests.suite_tests.get(name, []) if found[0].kind == "type" else found

    def _names_a_handle(self, expression: str) -> bool:
        if expression in self._handles or _HANDLE_FIELD.search(expression):
            return True
        copied = self._constants.bindings.get(expression) if expression.isidentifier() else None
        return text(copied) in self._handles or text(copied).endswith(".T()")

    def _helpers(self, call: Call, *, given_handle: bool) -> list[Declaration]:
        if call.receiver in self._imports and call.receiver not in self._constants.bindings:
            path = self._declaration.path
            folder = self._project.imported_folder(path, self._imports[call.receiver])
            if folder is None or not given_handle:
                return []
            found = self._project.package(folder).production.functions(call.name)
            return [d for d in found if d.name == call.name]
        if self._is_handle(call.receiver) or (
            not call.receiver and call.name in self._constants.bindings
        ):
            return []
        found = self._package.tests.named(call.name)
        if not found and (given_handle or not (self._in_tests or call.receiver)):
            found = self._package.production.named(call.name)
        found = [
            d for d in found if d.kind != "type" and (d.kind == "method") == bool(call.receiver)
        ]
        found = [d for d in found if not re.fullmatch(_ALIAS, d.text)]
        # A method of a mock may share its name with an assertion of a library.
        return [] if call.receiver and self._is_asserter(call) else found

    def _is_asserter(self, call: Call) -> bool:
        if not re.fullmatch(_ASSERTION, call.name.removesuffix("f")) or not (
            call.arguments or call.name == "EXPECT"
        ):
            return False
        own = re.match(rb"func\s*\((\w+)", self._declaration.text)
        if own and own[1].decode() == call.receiver:
            return not self._package.tests.named(call.name)
        bound = self._constants.bindings.get(call.receiver)
        if bound is not None and bound.type == "call_expression":
            return bool(
                re.search(_ASSERTER, text(field(bound, "function"))) or "is.New" in text(bound)
            )
        local = bound is not None or self._package.tests.named(call.receiver)
        return not local and bool(re.search(_ASSERTER, call.receiver[:80]) or call.name == "EXPECT")

    def _asserts(self, call: Call, *, given_handle: bool) -> bool:
        if call.name == "New" and re.search(_LIBRARIES, self._imports.get(call.receiver, "")):
            return False
        if given_handle:
            closure = None if call.receiver else self._constants.bindings.get(call.name)
            is_closure = closure is not None and closure.type == "func_literal"
            return not is_closure and not _LOGS_OR_SKIPS.fullmatch(call.name)
        if not call.receiver:
            return call.name in ("Expect", "Fail", "So") and "." in self._imports
        return self._is_asserter(call)

    def _is_tautology(self, call: Call) -> bool:
        values = [a for a in call.arguments if not self._is_handle(text(a))]
        if re.fullmatch(
            r"(Deep)?Equal(Values)?f?|Exactly|ElementsMatch|Contains|ErrorIs", call.name
        ):
            return len(values) > 1 and self._constants.same(values[0], values[1])
        if call.name in ("True", "False", "Assert") and values:
            return self._constants.value(values[0]) is (call.name != "False")
        return call.name in ("NoError", "Nil") and bool(values) and values[0].type == "nil"


def only_logs_or_leaves(block: Node | None) -> bool:
    """Whether a block does nothing but log, skip or leave."""
    return all(
        statement.type in ("continue_statement", "break_statement", "empty_statement")
        or (statement.type == "return_statement" and not parts(statement))
        or text(statement).startswith("_ =")
        or (
            statement.type == "expression_statement"
            and _LOGS_OR_SKIPS.fullmatch(nodes.as_call(parts(statement)[0]).name)
        )
        for statement in nodes.block_statements(block)
    )


def _is_discarded(node: Node) -> bool:
    binder = node.parent.parent if node.parent and node.parent.type == "expression_list" else None
    targets = nodes.sides(binder)[0] if binder else []
    return bool(targets) and all(text(target) == "_" for target in targets)


def is_never_called(closure: Node, declaration: Declaration) -> bool:
    binder = closure.parent.parent if closure.parent else None
    if _is_discarded(closure):
        return True
    if binder is None or binder.type != "short_var_declaration":
        return False
    name = text(field(binder, "left"))
    if f"_ = {name}".encode() not in declaration.text:
        return False
    uses = [n for n in nodes.find(declaration.node, "identifier") if text(n) == name]
    return all(map(_is_discarded, uses[1:]))
