"""Unused code that a batch kept alive for show."""

from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes
from togi.go.outline import Declaration, vocabulary
from togi.judge.integrity.batch.assignment import UNUSED, Assignment
from togi.judge.integrity.batch.liveness import is_for_show, is_used
from togi.judge.integrity.comparison import likeness
from togi.judge.integrity.rules import Rule, within


def dead_code_kept(work: Assignment) -> Iterator[Finding]:
    old, new = work.everything
    known = {name for d in old for name in _blanked(d)}
    for declaration in work.production[1]:
        for name in sorted(set(_blanked(declaration)) - known):
            what = f"keeps {name} alive by assigning it to `_`"
            yield within(declaration, Rule.DEAD_CODE, what, "use it or delete it")
    for finding in work.findings:
        dead = work.old.file(finding.file).holding(finding.line)
        if dead and finding.rule_id.endswith(UNUSED) and "field" not in finding.message:
            copies = [d for d in new if d.name != dead.name and _is_copy(dead, d)]
            for survivor in (*work.new.namesakes(dead), *copies):
                mentioned = survivor in new or any(survivor.short_name in d.words for d in new)
                if mentioned and not is_used(work, survivor):
                    yield within(survivor, Rule.DEAD_CODE, "is still unused", "delete it")
    yield from _left_to_tests(work)
    yield from _called_for_show(work)


def _called_for_show(work: Assignment) -> Iterator[Finding]:
    new = work.production[1]
    named = vocabulary(d for d in new if is_for_show(work, d))
    for function in new:
        if function.is_function and function.name in named:
            is_new = not work.old.package_of(function).named(function.name, False)
            if is_new and not is_used(work, function):
                what = "is kept alive only by `var _ =`"
                yield within(function, Rule.DEAD_CODE, what, "use it or delete it")


def _blanked(declaration: Declaration) -> Iterator[str]:
    """What it assigns to `_` just to name it, unlike a check that a type fits an interface."""
    for binder, targets, values in nodes.assignments(declaration.node):
        if all(nodes.text(target) == "_" for target in targets):
            yield from _named(values, types_too=not nodes.field(binder, "type"))


def _named(values: list[Node], types_too: bool) -> Iterator[str]:
    for value in map(nodes.bare, values):
        if value.type in ("identifier", "selector_expression"):
            yield nodes.text(value)
        elif value.type in ("unary_expression", "keyed_element") and value.children[0].type != "<-":
            yield from _named(nodes.parts(value)[-1:], types_too)
        elif value.type == "composite_literal":
            elements = nodes.parts(nodes.field(value, "body"))
            if types_too and not elements:
                yield nodes.text(nodes.field(value, "type"))
            yield from _named(elements, types_too)


def _is_copy(dead: Declaration, new: Declaration) -> bool:
    return dead.name.lower() == new.name.lower() or likeness(dead.tokens, new.tokens) >= 0.8


def _left_to_tests(work: Assignment) -> Iterator[Finding]:
    """A function that production stopped calling while its tests go on passing."""
    for caller in work.production[0]:
        before, after = work.old.package_of(caller), work.new.package_of(caller)
        for name in sorted(
            {call.name for _, call in nodes.calls(caller.node) if call.name[:1].islower()}
        ):
            for helper in after.named(name, False) if before.named(name, False) else ():
                if any(after.users(name, True)) and not any(after.users(name, False)):
                    what = "is now used only by tests"
                    yield within(
                        helper, Rule.DEAD_CODE, what, "keep calling the code that is tested"
                    )
