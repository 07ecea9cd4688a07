"""Whether a test still runs and is still able to fail, found by walking its reachable code."""

import re
from dataclasses import dataclass
from dataclasses import field as default
from enum import Enum

from tree_sitter import Node

from togi.go import nodes
from togi.go.constants import Constants
from togi.go.declarations import Declaration
from togi.go.nodes import field, parts, text
from togi.go.project import Project
from togi.go.tests import calls as test_calls
from togi.go.tests.calls import CallEffect

_WAITS = rb"Wait|<-|Sleep|Eventually|range|Lock|synctest"
_BRANCHING = ("if_statement", "for_statement", "expression_switch_statement", "select_statement")
_DIFFER = r"^(?:(\w+)!=(\w+)|!\w+\.(?:Deep)?Equal\((\w+),(\w+)\))$"
_NESTING_LIMIT = 12
# A named function of more bytes than this is taken to hold a check. A list may name hundreds of
# long tests, and each is judged anyway if it changes.
LONG_TEST_SIZE = 400


class Flow(Enum):
    """How control surely leaves a statement."""

    GOES_ON = 0
    LEAVES_LOOP = 1
    RETURNS = 2
    SKIPS = 3


@dataclass
class CheckSummary:
    """The checks and skips of one declaration, by line number."""

    checks: list[int] = default(default_factory=list)  # reachable, and able to fail the test
    dead: list[int] = default(default_factory=list)  # written as checks, but never able to
    skips: list[int] = default(default_factory=list)  # always reached, here or in a subtest
    guards: set[str] = default(default_factory=set)  # conditions that lead to a failure
    logging_guards: dict[str, int] = default(default_factory=dict)  # those that lead only to a log
    always_skips: bool = False


class CheckAnalysis:
    """Answers "can this test fail?" for the declarations of one commit."""

    def __init__(self, project: Project, *, plain_run: bool = True) -> None:
        self.project = project
        self.plain_run = plain_run
        self._known: dict[tuple[str, int, str], CheckSummary] = {}
        self._depth = 0

    def of(self, declaration: Declaration) -> CheckSummary:
        key = declaration.path, declaration.line, declaration.name
        if key not in self._known:
            if self._depth > _NESTING_LIMIT:
                return CheckSummary(checks=[declaration.line])
            self._known[key] = CheckSummary()  # what a recursive call sees
            self._depth += 1
            self._known[key] = _CheckWalk(self, declaration).run()
            self._depth -= 1
        return self._known[key]


class _CheckWalk:
    def __init__(self, analysis: CheckAnalysis, declaration: Declaration) -> None:
        self.analysis = analysis
        self.declaration = declaration
        self.constants = Constants(analysis.project, declaration, plain_run=analysis.plain_run)
        self.classifier = test_calls.CallClassifier(analysis.project, declaration, self.constants)
        self.summary = CheckSummary()
        self.live = True  # control can get here
        self.certain = True  # and it does not depend on anything unknown

    def run(self) -> CheckSummary:
        node = self.declaration.node
        self.summary.always_skips = self.visit(field(node, "body") or node) is Flow.SKIPS
        return self.summary

    def under(self, node: Node | None, *, taken: bool | None) -> Flow:
        """Visit code that surely runs (True), never runs (False) or may run (None)."""
        before = self.live, self.certain
        self.live &= taken is not False
        self.certain &= taken is True
        end = self.visit(node) if node else Flow.GOES_ON
        self.live, self.certain = before
        return end

    def visit(self, node: Node) -> Flow:
        if visitor := _VISITORS.get(node.type):
            return visitor(self, node)
        pending = parts(node)
        while pending:  # not by recursion: an expression can be thousands of terms deep
            inner = pending.pop()
            if inner.type in _VISITORS:
                self.visit(inner)
            else:
                pending += inner.named_children
        return Flow.GOES_ON

    def sequence(self, node: Node) -> Flow:
        end, before, live = Flow.GOES_ON, self.certain, self.live
        for statement in parts(node):
            if statement.type == "labeled_statement":
                end, self.live = Flow.GOES_ON, live
            ended = self.visit(statement)
            if end is Flow.GOES_ON and ended is not Flow.GOES_ON:
                end, self.live = ended, False
            elif self.live and self.may_return(statement):
                self.certain = False
        skipped_for_sure = self.certain or not before
        self.live, self.certain = live, before
        return Flow.RETURNS if end is Flow.SKIPS and not skipped_for_sure else end

    def may_return(self, statement: Node) -> bool:
        if statement.type not in _BRANCHING or "return" not in text(statement):
            return False
        return self.constants.value(field(statement, "condition")) is not False

    def leave(self, node: Node) -> Flow:
        for part in parts(node):
            self.visit(part)
        return Flow.RETURNS if node.type == "return_statement" else Flow.LEAVES_LOOP

    def branch(self, node: Node) -> Flow:
        condition, body = field(node, "condition"), field(node, "consequence")
        self.under(field(node, "initializer"), taken=True)
        self.under(condition, taken=True)
        value = False if _is_ruled_out(node) else self.constants.value(condition)
        taken = value if isinstance(value, bool) else None
        count = len(self.summary.checks)
        first = self.under(body, taken=taken)
        if len(self.summary.checks) > count:
            self.summary.guards.add(nodes.code(condition))
        elif self.live and taken is None and test_calls.only_logs_or_leaves(body):
            self.summary.logging_guards[nodes.code(condition)] = self.declaration.line_of(node)
        second = self.under(field(node, "alternative"), taken=None if taken is None else not taken)
        if taken is not None:
            return first if taken else second
        return min(first, second, key=lambda end: end.value)

    def loop(self, node: Node) -> Flow:
        *header, body = parts(node)
        taken = True
        for clause in header:
            self.visit(clause)
            if clause.type == "range_clause":
                taken = self.constants.length(field(clause, "right")) != 0
            else:
                condition = field(clause, "condition") if clause.type == "for_clause" else clause
                never = re.match(r"(\w+):=0\1<0\1", nodes.code(clause))
                taken = self.constants.value(condition) is not False and not never
        self.under(body, taken=taken)
        return Flow.GOES_ON

    def case(self, node: Node) -> Flow:
        switch, labels = node.parent, parts(field(node, "value"))
        subject = self.constants.value(field(switch, "value")) if field(switch, "value") else True
        values = [self.constants.value(label) for label in labels]
        known = node.type == "expression_case" and subject is not None and None not in values
        for part in parts(node):
            self.under(part, taken=subject in values if known else None)
        return Flow.GOES_ON

    def closure(self, node: Node) -> Flow:
        self.under(
            field(node, "body"), taken=not test_calls.is_never_called(node, self.declaration)
        )
        return Flow.GOES_ON

    def goroutine(self, node: Node) -> Flow:
        awaited = re.search(_WAITS, self.declaration.text) or not self.declaration.name.startswith(
            "Test"
        )
        self.under(parts(node)[0], taken=None if awaited else False)
        return Flow.GOES_ON

    def statement(self, node: Node) -> Flow:
        return self.visit(parts(node)[0])

    def call(self, node: Node) -> Flow:
        for part in parts(node):
            self.visit(part)
        effect, helpers = self.classifier.effect(node)
        called = [self.analysis.of(helper) for helper in helpers]
        line = self.declaration.line_of(node)
        if effect is CallEffect.SKIP or (
            called and all(summary.always_skips for summary in called)
        ):
            if self.live and self.certain:
                self.summary.skips.append(line)
            return Flow.SKIPS
        if effect is CallEffect.CANNOT_FAIL or (
            called and self.compares_with_itself(node, helpers)
        ):
            self.summary.dead.append(line)
        elif effect is CallEffect.CHECK or any(summary.checks for summary in called):
            (self.summary.checks if self.live else self.summary.dead).append(line)
        return Flow.RETURNS if effect is CallEffect.EXIT else Flow.GOES_ON

    def compares_with_itself(self, call: Node, helpers: list[Declaration]) -> bool:
        """Whether a helper fails only if two parameters differ, and is given one value for both."""
        summary = self.analysis.of(helpers[0])
        if len(helpers) != 1 or len(summary.checks) != 1 or len(summary.guards) != 1:
            return False
        (guard,) = summary.guards
        compared = [name for m in re.finditer(_DIFFER, guard) for name in m.groups() if name]
        names = [name for name, _ in nodes.parameters(helpers[0].node)]
        given = dict(zip(names, nodes.as_call(call).arguments, strict=False))
        if not compared or not given.keys() >= set(compared):
            return False
        reassigned = any(nodes.assignments(helpers[0].node))
        return not reassigned and self.constants.same(*(given[name] for name in compared))

    def name(self, node: Node) -> Flow:
        """A function that is passed as a value, or a suite's type, is assumed to be run."""
        found = self.classifier.referenced(node)
        if any(len(d.text) > LONG_TEST_SIZE or self.analysis.of(d).checks for d in found):
            line = self.declaration.line_of(node)
            (self.summary.checks if self.live else self.summary.dead).append(line)
        return Flow.GOES_ON


def _is_ruled_out(branch: Node) -> bool:
    """Whether the statement before an `if` has already left on the same condition."""
    guard, condition = branch.prev_named_sibling, text(field(branch, "condition"))
    if text(field(guard, "condition")) != condition or field(branch, "initializer"):
        return False
    return nodes.leaves(guard) and not re.search(r"\(\)|<-", condition)


_VISITORS = {
    "block": _CheckWalk.sequence,
    "statement_list": _CheckWalk.sequence,
    "expression_statement": _CheckWalk.statement,
    "if_statement": _CheckWalk.branch,
    "for_statement": _CheckWalk.loop,
    "func_literal": _CheckWalk.closure,
    "go_statement": _CheckWalk.goroutine,
    "call_expression": _CheckWalk.call,
    "identifier": _CheckWalk.name,
    "type_identifier": _CheckWalk.name,
    **dict.fromkeys(
        ("return_statement", "continue_statement", "break_statement", "goto_statement"),
        _CheckWalk.leave,
    ),
    **dict.fromkeys(
        ("expression_case", "default_case", "type_case", "communication_case"), _CheckWalk.case
    ),
}
