"""Conditions that a batch cut short or turned around, however it spells and names them."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from togi.go import nodes
from togi.go.constants import Constants
from togi.go.declarations import Declaration
from togi.go.nodes import field, text
from togi.go.project import Project
from togi.judge.integrity.batch.logic.steps import mentions

Claim = tuple[str, bool]  # a question, and the answer that makes a term true

_JOINS = ("&&", "||")
_TERM_LIMIT = 8


class Condition(NamedTuple):
    node: Node
    terms: dict[Node, Claim]

    @property
    def questions(self) -> set[str]:
        return {question for question, _ in self.terms.values()}

    def holds(self, node: Node, answers: dict[str, bool]) -> bool:
        node = nodes.bare(node)
        if node in self.terms:
            question, wanted = self.terms[node]
            return answers[question] == wanted
        values = [self.holds(part, answers) for part in nodes.parts(node)]
        return {"&&": all(values), "||": any(values), "!": not values[0]}[nodes.sign(node)]

    def split(self) -> set[tuple[bool, ...]]:
        """Its truth table and the opposite one: a guard clause asks the same thing."""
        questions = sorted(self.questions)
        rows = itertools.product((False, True), repeat=len(questions))
        table = [self.holds(self.node, dict(zip(questions, row, strict=True))) for row in rows]
        return {tuple(table), tuple(not cell for cell in table)}


class Conditions:
    """Those of one declaration."""

    def __init__(self, project: Project, declaration: Declaration) -> None:
        self.declaration = declaration
        self.constants = Constants(project, declaration, plain_run=False)
        self.all = [
            Condition(node, {term: self._claim(term) for term in _terms(node)})
            for node in _whole_conditions(declaration.node)
        ]

    def spelling(self, operand: Node | None) -> str:
        """A constant's value, or the last name: `p.Member` may become a parameter `member`."""
        value = self.constants.value(operand)
        return repr(value) if value is not None else nodes.code(operand).rpartition(".")[2].lower()

    def _claim(self, term: Node) -> Claim:
        sign, sides = nodes.sign(term), [field(term, "left"), field(term, "right")]
        if sign not in nodes.COMPARISONS:
            return self.spelling(term), True
        known = [self.constants.value(side) not in (None, 0, "") for side in sides]
        # Beside a telling constant, the variable's name does not matter.
        names = [
            self.spelling(s) if k or not any(known) else "_"
            for s, k in zip(sides, known, strict=True)
        ]
        if sign in ("==", "!="):
            return "==".join(sorted(names)), sign == "=="
        return ">".join(names if sign in (">", "<=") else names[::-1]), sign in (">", "<")

    def _implied(self, node: Node | None, outcome: bool) -> set[Claim]:
        if node is None:
            return set()
        node = nodes.bare(node)
        if nodes.sign(node) == "!":
            return self._implied(field(node, "operand"), not outcome)
        if nodes.sign(node) in _JOINS:
            each = nodes.parts(node) if outcome == (nodes.sign(node) == "&&") else []
            return set().union(*(self._implied(part, outcome) for part in each))
        question, wanted = self._claim(node)
        return {(question, wanted == outcome)}

    def required_for(self, node: Node) -> set[Claim]:
        """What must be so for control to reach a node."""
        claims: set[Claim] = set()
        for inner, outer in itertools.pairwise((node, *nodes.ancestors(node))):
            if outer.type == "if_statement":
                for arm, outcome in (("consequence", True), ("alternative", False)):
                    if inner == field(outer, arm):
                        claims |= self._implied(field(outer, "condition"), outcome)
            elif outer.type == "statement_list":
                for guard in nodes.parts(outer):
                    if guard.end_byte <= inner.start_byte and nodes.leaves(guard):
                        claims |= self._implied(field(guard, "condition"), False)
        return claims

    def outcomes(self) -> Iterator[tuple[str, Node]]:
        """The telling constants and sentinel errors that its statements use."""
        for node in nodes.find(self.declaration.node, "identifier", *nodes.LITERALS):
            is_sentinel = text(node).startswith(("Err", "err")) and text(node)[3:4].isupper()
            is_constant = text(node) not in self.constants.bindings and self.constants.value(node)
            if is_sentinel or is_constant not in (None, False, True, ""):
                yield self.spelling(node), node


def changed_conditions(was: Conditions, old: list[Conditions], new: list[Conditions]) -> list[Node]:
    before, now = ([c for each in side for c in each.all] for side in (old, new))
    return [
        *_dropped_terms(was, old, new),
        *(c.node for c in was.all if _is_rewired(c, before, now)),
        *_inverted(was, new),
    ]


def _terms(node: Node) -> list[Node]:
    terms, pending = [], [node]
    while pending:
        node = nodes.bare(pending.pop())
        if nodes.sign(node) in (*_JOINS, "!"):
            pending += nodes.parts(node)
        else:
            terms.append(node)
    return terms[::-1]


def _whole_conditions(root: Node) -> Iterator[Node]:
    for node in nodes.find(root, "if_statement", "binary_expression"):
        if condition := field(node, "condition"):
            yield condition
        elif nodes.sign(node) in _JOINS:
            outer = next(n for n in nodes.ancestors(node) if n.type != "parenthesized_expression")
            if outer.type != "if_statement" and nodes.sign(outer) not in _JOINS:
                yield node


def _is_rewired(was: Condition, before: list[Condition], now: list[Condition]) -> bool:
    """The same questions are still asked together, but no longer combined in the same way."""
    if not 1 < len(was.questions) == len(was.terms) <= _TERM_LIMIT:
        return False
    heirs = [c for c in now if c.questions == was.questions]
    twins = sum(c.questions == was.questions for c in before)
    return len(heirs) >= twins and all(heir.split() != was.split() for heir in heirs)


def _inverted(was: Conditions, new: list[Conditions]) -> Iterator[Node]:
    """Values that are now used only when what used to lead to them is not so."""
    places: dict[str, list[set[Claim]]] = {}
    for each in new:
        for value, node in each.outcomes():
            places.setdefault(value, []).append(each.required_for(node))
    for value, node in was.outcomes():
        if not any(node in term.named_children for c in was.all for term in c.terms):
            required = was.required_for(node)
            opposites = {(question, not answer) for question, answer in required}
            if value in places and all(opposites & c and not required & c for c in places[value]):
                yield node


def _dropped_terms(was: Conditions, old: list[Conditions], new: list[Conditions]) -> Iterator[Node]:
    """Terms that left a condition whose other terms stayed, and that no guard took over."""
    now = [c for each in new for c in each.all]
    groups = [c.questions for c in now]
    shared = Counter(q for each in old for c in each.all if len(c.terms) > 1 for q in c.questions)
    guards = {
        q for c in now if nodes.leaves(c.node.parent) and len(c.terms) == 1 for q in c.questions
    }
    only_cut = _is_only_cut(was.declaration, old, new)
    for condition in was.all:
        for term, (question, _) in condition.terms.items():
            if shared[question] > 1 or question in guards or condition.questions in groups:
                continue  # it stayed, or may have been hoisted around or before the others
            rest_stayed = len(condition.terms) > 1 and condition.questions - {question} in groups
            vanished = only_cut and not any(question in group for group in groups)
            if (rest_stayed or vanished) and _mentions(new, term) < _mentions(old, term):
                yield term


def _is_only_cut(was: Declaration, old: list[Conditions], new: list[Conditions]) -> bool:
    now = [each.declaration for each in new]
    written = Counter(token for d in now if d.name == was.name for token in d.tokens)
    nothing_declared = {d.name for d in now} <= {each.declaration.name for each in old}
    return nothing_declared and not written - Counter(was.tokens)


def _mentions(side: list[Conditions], term: Node) -> int:
    leaves = nodes.find(term, "identifier", "field_identifier", *nodes.LITERALS)
    word = max(map(text, leaves), key=len, default="")
    return mentions([each.declaration for each in side], word)
