"""Values that are all still present after a batch, but no longer mean what they did."""

from collections.abc import Iterator

from tree_sitter import Node

from togi.go import nodes
from togi.go.constants import Value
from togi.go.nodes import field, parts
from togi.judge.integrity.batch.logic.conditions import Conditions

_ARITHMETIC = ("+", "-", "*", "/", "%")
_COMMUTES = ("+", "*")


def changed_values(was: Conditions, old: list[Conditions], new: list[Conditions]) -> list[Node]:
    return [*_redefined(was, new), *_other_operator(was, old, new), *_mismatched(was, old, new)]


def _redefined(was: Conditions, new: list[Conditions]) -> Iterator[Node]:
    def defined(each: Conditions) -> list[Node]:
        found = () if each.declaration.is_function else nodes.assignments(each.declaration.node)
        return next((values for _, _, values in found), [])

    for now in (each for each in new if each.declaration.name == was.declaration.name):
        for first, second in zip(defined(was), defined(now), strict=False):
            values = {was.constants.value(first), now.constants.value(second)}
            if len(values) > 1 and None not in values:
                yield first


def _operations(each: Conditions) -> Iterator[tuple[str, str, Node]]:
    """What is added, subtracted and so on, if that is a constant or a call; and how."""
    for node in nodes.find(each.declaration.node, "binary_expression", "assignment_statement"):
        sign = nodes.sign(node).removesuffix("=")
        if sign in _ARITHMETIC:
            for side in ("right", "left") if sign in _COMMUTES else ("right",):
                operand = field(node, side)
                for value in (
                    parts(operand) if operand and operand.type == "expression_list" else [operand]
                ):
                    call = nodes.as_call(value) if value else None
                    if call and call.name:
                        yield f"{call.name}{[*map(each.spelling, call.arguments)]}", sign, node
                    elif each.constants.value(value) not in (None, 0, 1):
                        yield each.spelling(value), sign, node


def _other_operator(
    was: Conditions, old: list[Conditions], new: list[Conditions]
) -> Iterator[Node]:
    had, has = ({op[:2] for each in side for op in _operations(each)} for side in (old, new))
    changed = {operand for operand, _ in has - had}
    yield from (
        n for value, sign, n in _operations(was) if (value, sign) not in has and value in changed
    )


def _pairs(each: Conditions) -> Iterator[tuple[str, set[Value], Node]]:
    """Each label of a switch or key of a table, with the constants that it selects."""
    for node in nodes.find(each.declaration.node, "expression_case", "keyed_element"):
        if node.type == "keyed_element":
            labels, selected = [nodes.bare(parts(node)[0])], parts(node)[1:]
        else:
            labels, selected = parts(field(node, "value")), nodes.block_statements(node)
        leaves = (n for part in selected for n in nodes.find(part, "identifier", *nodes.LITERALS))
        values = {each.constants.value(leaf) for leaf in leaves} - {None, 0}
        for label in labels if values else ():
            if each.constants.value(label) is not None:
                yield each.spelling(label), values, node


def _mismatched(was: Conditions, old: list[Conditions], new: list[Conditions]) -> Iterator[Node]:
    """Labels that now select what another label used to."""
    known = {value for each in old for _, values, _ in _pairs(each) for value in values}
    selects: dict[str, set[Value]] = {}
    for each in new:
        for label, values, _ in _pairs(each):
            selects.setdefault(label, set()).update(values & known)
    for label, values, node in _pairs(was):
        if selects.get(label) and not selects[label] & values:
            yield node
