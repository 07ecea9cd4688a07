"""Steps that a batch still takes somewhere, but less often than before."""

import itertools
from collections.abc import Iterator

from tree_sitter import Node

from togi.go import nodes
from togi.go.declarations import Declaration


def skipped_steps(was: Declaration, old: list[Declaration], new: list[Declaration]) -> list[Node]:
    return [*_repeats_lost(was, old, new), *_loops_cut_short(was, old, new)]


def mentions(side: list[Declaration], word: str) -> int:
    return sum(declaration.tokens.count(word.encode()) for declaration in side)


def _repeats_lost(
    was: Declaration, old: list[Declaration], new: list[Declaration]
) -> Iterator[Node]:
    """A call made twice on one path that is now made once, with no loop or helper to repeat it."""
    if any(mentions(new, word) > mentions(old, word) for word in ("for", "defer")):
        return
    steps: dict[str, list[Node]] = {}
    for node, call in nodes.calls(was.node):
        if call.name and node.parent and node.parent.type == "expression_statement":
            steps.setdefault(call.name, []).append(node.parent)
    known = {d.name for d in old}
    for name, made in steps.items():
        now = sum(
            sum(call.name == name for _, call in nodes.calls(d.node))
            * (1 if d.name in known else mentions(new, d.short_name) - 1)
            for d in new
        )
        if now == 1 and not name.startswith(("Write", "Fprint", "Print")):
            yield from (a for a, b in itertools.pairwise(made) if _runs_on_to(a, b))


def _runs_on_to(first: Node, second: Node) -> bool:
    for outer in nodes.ancestors(first):
        if outer == second.parent:
            return True
        if outer.type == "statement_list" and nodes.parts(outer)[-1].type in nodes.JUMPS:
            break
    return False


def _loops_cut_short(
    was: Declaration, old: list[Declaration], new: list[Declaration]
) -> Iterator[Node]:
    if mentions(new, "continue") < mentions(old, "continue") and mentions(new, "break") > mentions(
        old, "break"
    ):
        yield from nodes.find(was.node, "continue_statement")
