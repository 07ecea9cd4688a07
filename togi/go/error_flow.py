"""What becomes of the error of one call, as far as syntax can tell."""

import re
from collections.abc import Iterator
from enum import Enum

from tree_sitter import Node

from togi.go import nodes
from togi.go.constants import joined
from togi.go.nodes import Call, field, parts, text
from togi.go.package import Package

ERROR_NAME = re.compile(r"(?i)\w*err\w*|e")
_LOGS = re.compile(r"(?i)(f?print|log|warn|info|debug)\w*")
_ABORTS = re.compile(r"panic|Exit|Fatal\w*|Panic\w*|Fail\w*")
_MAKES_ERROR = re.compile(r"errors\.New|fmt\.Errorf|&|(\w+\.)?[eE]rr[A-Z]")
CLEANS_UP = re.compile(r"Close|Remove|RemoveAll|Rollback|Kill")
_HELPER_DEPTH = 4


class _Handling(Enum):
    LOST = 0
    UNDECIDED = 1
    REPORTED = 2


def returns_error(function: Node | None) -> bool:
    return nodes.result_types(function)[-1:] == ["error"]


def receivers(call: Node) -> list[str]:
    binder = call.parent.parent if call.parent else None
    if binder is None or binder.type not in nodes.BINDERS:
        return []
    targets, values = nodes.sides(binder)
    if len(targets) == len(values) and call in values:
        return [text(targets[values.index(call)])]
    return [text(target) for target in targets]


class ErrorTrace:
    """Follows the code after a call, supposing that it failed with an error of no special kind."""

    def __init__(
        self, origin: Node, package: Package, *, must_return: bool, depth: int = 0
    ) -> None:
        self.origin = origin
        self.package = package
        self.function = nodes.enclosing_function(origin)
        self.must_return = must_return or returns_error(self.function)
        self.depth = depth
        self.is_probe = False  # as in `if _, err := os.Stat(p); err == nil`
        self.carriers: set[str] = set()  # the variables that hold the error or a sign of it

    def is_reported(self) -> bool:
        """Whether someone learns of the failure on every path."""
        for outer in nodes.ancestors(self.origin):
            if outer == self.function:
                break
            if outer.type == "for_statement" and not self.is_tested_in(outer):
                self.carriers -= set(receivers(self.origin))  # the next round overwrites it
            if nodes.is_listed(outer):
                rest = [s for s in parts(outer.parent) if s.start_byte >= outer.end_byte]
                first = [outer] if nodes.statement_of(self.origin) == outer else []
                if (
                    outcome := self.run([*first, *rest], after_failure=False)
                ) is not _Handling.UNDECIDED:
                    return outcome is _Handling.REPORTED
        return self.outlives_function()

    def is_tested_in(self, loop: Node) -> bool:
        return any(map(self.mentions, nodes.find(loop, "binary_expression", "argument_list")))

    def outlives_function(self) -> bool:
        """Whether a closure leaves the error in an outer variable; if deferred, in a result."""
        outer = nodes.enclosing_function(self.function) if self.function else None
        if self.function is None or outer is None:
            return False
        if self.is_result(outer):
            return True
        own = {text(t) for b, ts, _ in nodes.assignments(self.function) if _declares(b) for t in ts}
        return bool(self.carriers - own) and not nodes.enclosing(self.function, "defer_statement")

    def is_result(self, function: Node | None) -> bool:
        return any(
            text(n) in self.carriers for n in nodes.find(field(function, "result"), "identifier")
        )

    def mentions(self, node: Node | None) -> bool:
        found = nodes.find(node, "identifier", "call_expression")
        return any(n == self.origin or text(n) in self.carriers for n in found)

    def carries(self, value: Node) -> bool:
        """Whether a value still shows the failure, after any helper that it goes through."""
        if value != self.origin and value.type == "call_expression":
            through = self.through_helper(nodes.as_call(value))
            if through is not None:
                return through
        return self.mentions(value)

    def through_helper(self, call: Call) -> bool | None:
        helpers = self.package.production.functions(call.name)
        body = field(helpers[0].node, "body") if len(helpers) == 1 else None
        if body is None or self.depth > _HELPER_DEPTH:
            return None
        inside = ErrorTrace(body, self.package, must_return=self.must_return, depth=self.depth + 1)
        given = zip(nodes.parameters(helpers[0].node), call.arguments, strict=False)
        inside.carriers = {name for (name, _), argument in given if self.mentions(argument)}
        if not inside.carriers:
            return None
        return inside.run(nodes.block_statements(body), after_failure=False) is _Handling.REPORTED

    def run(self, statements: list[Node], *, after_failure: bool) -> _Handling:
        """With `after_failure`, control reaches these statements only because of the failure."""
        for statement in statements:
            if statement.type in ("continue_statement", "break_statement"):
                break
            if (
                outcome := self.step(statement, after_failure=after_failure)
            ) is not _Handling.UNDECIDED:
                return outcome
        return _Handling.UNDECIDED

    def step(self, statement: Node, *, after_failure: bool) -> _Handling:
        if statement.type == "return_statement":
            return (
                _Handling.REPORTED
                if self.returns_failure(statement, after_failure=after_failure)
                else _Handling.LOST
            )
        if not after_failure and not self.mentions(statement):
            return _Handling.UNDECIDED
        if statement.type in ("if_statement", "expression_switch_statement"):
            return self.choose(statement, after_failure=after_failure)
        if statement.type == "block":
            return self.run(nodes.block_statements(statement), after_failure=after_failure)
        if statement.type in (*nodes.BINDERS, "var_declaration"):
            reported = self.assign(
                next(nodes.assignments(statement))[0], after_failure=after_failure
            )
        elif statement.type == "expression_statement":
            reported = self.reports(parts(statement)[0])
        else:
            reported = self.mentions(statement) or not self.must_return
        return _Handling.REPORTED if reported else _Handling.UNDECIDED

    def returns_failure(self, statement: Node, *, after_failure: bool) -> bool:
        values = nodes.returned_values(statement)
        if not values:
            return self.is_result(self.function) or self.outlives_function()
        if not returns_error(self.function):
            is_error = any(map(self.is_error_type, nodes.results(self.function)))
            return (is_error or not self.must_return) and (
                after_failure or any(map(self.carries, values))
            )
        if self.mentions(values[-1]):
            return self.carries(values[-1])
        declared = self.package.production.named(text(values[-1]))
        is_local = values[-1].type == "identifier" and not declared
        another = after_failure and not is_local and not _is_success(values[-1])
        return another or bool(_MAKES_ERROR.match(text(values[-1])))

    def is_error_type(self, result: Node) -> bool:
        return any(map(self.holds_error, map(text, nodes.find(result, "type_identifier"))))

    def holds_error(self, type_name: str) -> bool:
        """A type that this package does not declare can only be judged by its name."""
        code = self.package.production
        if not (declared := code.named(type_name)):
            return type_name == "error" or "Error" in type_name
        is_error = any(method.name == f"{type_name}.Error" for method in code.functions("Error"))
        return is_error or "error" in declared[0].words

    def reports(self, expression: Node) -> bool:
        call = nodes.as_call(expression)
        if (through := self.through_helper(call)) is not None:
            return through
        if _ABORTS.fullmatch(call.name):
            return True
        logs = "log" in call.receiver.lower() or _LOGS.fullmatch(call.name)
        return not self.must_return or (not logs and self.mentions(expression))

    def assign(self, binder: Node, *, after_failure: bool) -> bool:
        """Moves the error between variables. True if it is stored where others can see it."""
        targets, values = nodes.sides(binder)
        if len(targets) != len(values):
            self.carriers -= {text(t) for t in targets if not self.mentions(binder)}
            targets = targets[-1:]
        for target, value in zip(targets, values, strict=False):
            name = text(target)
            if name == "_":
                continue
            if not (self.carries(value) or (after_failure and not _is_success(value))):
                self.carriers.discard(name)
            elif target.type != "identifier" or (after_failure and not self.must_return):
                return True
            else:
                self.carriers.add(name)
        return False

    def choose(self, statement: Node, *, after_failure: bool) -> _Handling:
        start, before = field(statement, "initializer"), set(self.carriers)
        if start and self.step(start, after_failure=False) is _Handling.REPORTED:
            return _Handling.REPORTED
        outcomes, decided = [], False
        for condition, taken, body in self.arms(statement):
            decided = decided or self.mentions(condition)
            if taken is False:
                self.is_probe |= bool(body) and decided
            else:
                outcomes.append(self.run(body, after_failure=after_failure or decided))
            if taken:
                break
        if start and _declares(start):  # its variables end with the statement
            own = {text(target) for target in nodes.sides(start)[0]}
            self.carriers = (self.carriers - own) | (before & own)
        return min(outcomes, key=lambda outcome: outcome.value)

    def arms(self, statement: Node) -> Iterator[tuple[Node | None, bool | None, list[Node]]]:
        """Each branch in order, as its condition, whether that holds, and its statements."""
        if statement.type == "if_statement":
            condition, other = field(statement, "condition"), field(statement, "alternative")
            body = nodes.block_statements(field(statement, "consequence"))
            yield condition, self.holds(condition), body
            yield None, True, [other] if other else []
            return
        subject = field(statement, "value")
        for case in (part for part in parts(statement) if part.type == "expression_case"):
            for label in parts(field(case, "value")):
                on_error = False if self.mentions(subject) else None
                taken = on_error if subject else self.holds(label)
                yield subject or label, taken, nodes.block_statements(case)
        default = next((part for part in parts(statement) if part.type == "default_case"), None)
        yield None, True, nodes.block_statements(default)

    def holds(self, condition: Node | None) -> bool | None:
        if condition is None:
            return None
        node = nodes.bare(condition)
        sign = nodes.sign(node)
        if sign == "!":
            return None if (inner := self.holds(field(node, "operand"))) is None else not inner
        if sign in ("&&", "||"):
            return joined(self.holds(field(node, "left")), sign, self.holds(field(node, "right")))
        against_nothing = bool({"nil", "0"} & {text(part) for part in parts(node)})
        if self.mentions(node):  # a test for one kind of error does not hold
            differs = sign in ("!=", ">")
            return differs == against_nothing if sign else node.type == "identifier"
        if against_nothing and ERROR_NAME.fullmatch(text(field(node, "left")).lstrip("*")):
            return sign == "=="  # nothing else has failed
        return None


def _is_success(value: Node) -> bool:
    """Cleaning up after a failure usually works, so its result does not report the failure."""
    return value.type == "nil" or bool(CLEANS_UP.fullmatch(nodes.as_call(value).name))


def _declares(binder: Node) -> bool:
    return binder.type in ("short_var_declaration", "var_spec")
