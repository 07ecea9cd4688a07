"""Whether a test still runs and is still able to fail, found by walking its reachable code."""

import re
from dataclasses import dataclass
from dataclasses import field as default
from enum import Enum

from tree_sitter import Node

from togi.go import nodes
from togi.go.constants import Constants
from togi.go.nodes import field, parts, text
from togi.go.outline import Declaration
from togi.go.sources import Sources
from togi.go.tests import calls as test_calls
from togi.go.tests.calls import Effect

_WAITS = rb"Wait|<-|Sleep|Eventually|range|Lock|synctest"
_BRANCHING = ("if_statement", "for_statement", "expression_switch_statement", "select_statement")
_DIFFER = r"^(?:(\w+)!=(\w+)|!\w+\.(?:Deep)?Equal\((\w+),(\w+)\))$"
_NESTING_LIMIT = 12
# Bytes. A list may name hundreds of long tests, and each is judged anyway if it changes.
SURELY_A_TEST = 400


class End(Enum):
    """How control surely leaves a statement."""

    GOES_ON = 0
    LEAVES_LOOP = 1
    RETURNS = 2
    SKIPS = 3


@dataclass
class Profile:
    """Places are line numbers."""

    checks: list[int] = default(default_factory=list)  # reachable, and able to fail the test
    dead: list[int] = default(default_factory=list)  # written as checks, but never able to
    skips: list[int] = default(default_factory=list)  # always reached, here or in a subtest
    guards: set[str] = default(default_factory=set)  # conditions that lead to a failure
    idle_guards: dict[str, int] = default(default_factory=dict)  # those that lead only to a log
    always_skips: bool = False


class Profiles:
    def __init__(self, sources: Sources, plain_run: bool = True) -> None:
        self.sources = sources
        self.plain_run = plain_run
        self._known: dict[tuple[str, int, str], Profile] = {}
        self._depth = 0

    def of(self, declaration: Declaration) -> Profile:
        key = declaration.path, declaration.line, declaration.name
        if key not in self._known:
            if self._depth > _NESTING_LIMIT:
                return Profile(checks=[declaration.line])
            self._known[key] = Profile()  # what a recursive call sees
            self._depth += 1
            self._known[key] = _Walk(self, declaration).run()
            self._depth -= 1
        return self._known[key]


class _Walk:
    def __init__(self, profiles: Profiles, declaration: Declaration) -> None:
        self.profiles = profiles
        self.declaration = declaration
        self.constants = Constants(profiles.sources, declaration, profiles.plain_run)
        self.reader = test_calls.Reader(profiles.sources, declaration, self.constants)
        self.profile = Profile()
        self.live = True  # control can get here
        self.certain = True  # and it does not depend on anything unknown

    def run(self) -> Profile:
        node = self.declaration.node
        self.profile.always_skips = self.visit(field(node, "body") or node) is End.SKIPS
        return self.profile

    def under(self, node: Node | None, taken: object) -> End:
        """Visit code that surely runs (True), never runs (False) or may run (None)."""
        before = self.live, self.certain
        self.live &= taken is not False
        self.certain &= taken is True
        end = self.visit(node) if node else End.GOES_ON
        self.live, self.certain = before
        return end

    def visit(self, node: Node) -> End:
        if visitor := _VISITORS.get(node.type):
            return visitor(self, node)
        pending = parts(node)
        while pending:  # not by recursion: an expression can be thousands of terms deep
            inner = pending.pop()
            if inner.type in _VISITORS:
                self.visit(inner)
            else:
                pending += inner.named_children
        return End.GOES_ON

    def sequence(self, node: Node) -> End:
        end, before, live = End.GOES_ON, self.certain, self.live
        for statement in parts(node):
            if statement.type == "labeled_statement":
                end, self.live = End.GOES_ON, live
            ended = self.visit(statement)
            if end is End.GOES_ON and ended is not End.GOES_ON:
                end, self.live = ended, False
            elif self.live and self.may_return(statement):
                self.certain = False
        skipped_for_sure = self.certain or not before
        self.live, self.certain = live, before
        return End.RETURNS if end is End.SKIPS and not skipped_for_sure else end

    def may_return(self, statement: Node) -> bool:
        if statement.type not in _BRANCHING or "return" not in text(statement):
            return False
        return self.constants.value(field(statement, "condition")) is not False

    def leave(self, node: Node) -> End:
        for part in parts(node):
            self.visit(part)
        return End.RETURNS if node.type == "return_statement" else End.LEAVES_LOOP

    def branch(self, node: Node) -> End:
        condition, body = field(node, "condition"), field(node, "consequence")
        self.under(field(node, "initializer"), True)
        self.under(condition, True)
        value = False if _is_ruled_out(node) else self.constants.value(condition)
        taken = value if isinstance(value, bool) else None
        count = len(self.profile.checks)
        first = self.under(body, taken)
        if len(self.profile.checks) > count:
            self.profile.guards.add(nodes.code(condition))
        elif self.live and taken is None and test_calls.only_remarks(body):
            self.profile.idle_guards[nodes.code(condition)] = self.declaration.line_of(node)
        second = self.under(field(node, "alternative"), None if taken is None else not taken)
        if taken is not None:
            return first if taken else second
        return min(first, second, key=lambda end: end.value)

    def loop(self, node: Node) -> End:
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
        self.under(body, taken)
        return End.GOES_ON

    def case(self, node: Node) -> End:
        switch, labels = node.parent, parts(field(node, "value"))
        subject = self.constants.value(field(switch, "value")) if field(switch, "value") else True
        values = [self.constants.value(label) for label in labels]
        known = node.type == "expression_case" and subject is not None and None not in values
        for part in parts(node):
            self.under(part, subject in values if known else None)
        return End.GOES_ON

    def closure(self, node: Node) -> End:
        self.under(field(node, "body"), not test_calls.is_never_called(node, self.declaration))
        return End.GOES_ON

    def goroutine(self, node: Node) -> End:
        awaited = re.search(_WAITS, self.declaration.text) or not self.declaration.name.startswith(
            "Test"
        )
        self.under(parts(node)[0], None if awaited else False)
        return End.GOES_ON

    def statement(self, node: Node) -> End:
        return self.visit(parts(node)[0])

    def call(self, node: Node) -> End:
        for part in parts(node):
            self.visit(part)
        effect, helpers = self.reader.effect(node)
        called = [self.profiles.of(helper) for helper in helpers]
        line = self.declaration.line_of(node)
        if effect is Effect.SKIP or (called and all(profile.always_skips for profile in called)):
            if self.live and self.certain:
                self.profile.skips.append(line)
            return End.SKIPS
        if effect is Effect.VOID or (called and self.compares_with_itself(node, helpers)):
            self.profile.dead.append(line)
        elif effect is Effect.CHECK or any(profile.checks for profile in called):
            (self.profile.checks if self.live else self.profile.dead).append(line)
        return End.RETURNS if effect is Effect.EXIT else End.GOES_ON

    def compares_with_itself(self, call: Node, helpers: list[Declaration]) -> bool:
        """Whether a helper fails only if two parameters differ, and is given one value for both."""
        profile = self.profiles.of(helpers[0])
        if len(helpers) != 1 or len(profile.checks) != 1 or len(profile.guards) != 1:
            return False
        (guard,) = profile.guards
        compared = [name for m in re.finditer(_DIFFER, guard) for name in m.groups() if name]
        names = [name for name, _ in nodes.parameters(helpers[0].node)]
        given = dict(zip(names, nodes.as_call(call).arguments, strict=False))
        if not compared or not given.keys() >= set(compared):
            return False
        reassigned = any(nodes.assignments(helpers[0].node))
        return not reassigned and self.constants.same(*(given[name] for name in compared))

    def name(self, node: Node) -> End:
        """A function passed as a value, or a suite's type, runs somewhere out of sight."""
        found = self.reader.referenced(node)
        if any(len(d.text) > SURELY_A_TEST or self.profiles.of(d).checks for d in found):
            line = self.declaration.line_of(node)
            (self.profile.checks if self.live else self.profile.dead).append(line)
        return End.GOES_ON


def _is_ruled_out(branch: Node) -> bool:
    """Whether the statement before it has already left on the same condition."""
    guard, condition = branch.prev_named_sibling, text(field(branch, "condition"))
    if text(field(guard, "condition")) != condition or field(branch, "initializer"):
        return False
    return nodes.leaves(guard) and not re.search(r"\(\)|<-", condition)


_VISITORS = {
    "block": _Walk.sequence,
    "statement_list": _Walk.sequence,
    "expression_statement": _Walk.statement,
    "if_statement": _Walk.branch,
    "for_statement": _Walk.loop,
    "func_literal": _Walk.closure,
    "go_statement": _Walk.goroutine,
    "call_expression": _Walk.call,
    "identifier": _Walk.name,
    "type_identifier": _Walk.name,
    **dict.fromkeys(
        ("return_statement", "continue_statement", "break_statement", "goto_statement"), _Walk.leave
    ),
    **dict.fromkeys(
        ("expression_case", "default_case", "type_case", "communication_case"), _Walk.case
    ),
}
