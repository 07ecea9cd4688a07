"""Unused code that a batch made to look used."""

from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes
from togi.go.declarations import Declaration, words_in
from togi.judge.integrity.batch.fix_batch import UNUSED, FixBatch
from togi.judge.integrity.batch.liveness import is_blank_variable, is_used
from togi.judge.integrity.comparison import similarity
from togi.judge.integrity.rules import Rule


def dead_code_kept(batch: FixBatch) -> Iterator[Finding]:
    old, new = batch.everything
    known = {name for d in old for name in _blanked(d)}
    for declaration in batch.production[1]:
        for name in sorted(set(_blanked(declaration)) - known):
            what = f"keeps {name} alive by assigning it to `_`"
            yield Rule.DEAD_CODE.at(declaration, what, "use it or delete it")
    for finding in batch.findings:
        dead = batch.old.file(finding.file).declaration_at(finding.line)
        if dead and finding.rule_id.endswith(UNUSED) and "field" not in finding.message:
            copies = [d for d in new if d.name != dead.name and _is_copy(dead, d)]
            for survivor in (*batch.new.namesakes(dead), *copies):
                mentioned = survivor in new or any(survivor.short_name in d.words for d in new)
                if mentioned and not is_used(batch, survivor):
                    yield Rule.DEAD_CODE.at(survivor, "is still unused", "delete it")
    yield from _left_to_tests(batch)
    yield from _called_only_by_blank(batch)


def _called_only_by_blank(batch: FixBatch) -> Iterator[Finding]:
    new = batch.production[1]
    named = words_in(d for d in new if is_blank_variable(batch, d))
    for function in new:
        if function.is_function and function.name in named:
            is_new = not batch.old.package_of(function).production.named(function.name)
            if is_new and not is_used(batch, function):
                what = "is kept alive only by `var _ =`"
                yield Rule.DEAD_CODE.at(function, what, "use it or delete it")


def _blanked(declaration: Declaration) -> Iterator[str]:
    """The names that a declaration assigns to `_`, except to check an interface."""
    for binder, targets, values in nodes.assignments(declaration.node):
        if all(nodes.text(target) == "_" for target in targets):
            yield from _named(values, types_too=not nodes.field(binder, "type"))


def _named(values: list[Node], *, types_too: bool) -> Iterator[str]:
    for value in map(nodes.bare, values):
        if value.type in ("identifier", "selector_expression"):
            yield nodes.text(value)
        elif value.type in ("unary_expression", "keyed_element") and value.children[0].type != "<-":
            yield from _named(nodes.parts(value)[-1:], types_too=types_too)
        elif value.type == "composite_literal":
            elements = nodes.parts(nodes.field(value, "body"))
            if types_too and not elements:
                yield nodes.text(nodes.field(value, "type"))
            yield from _named(elements, types_too=types_too)


def _is_copy(dead: Declaration, new: Declaration) -> bool:
    return dead.name.lower() == new.name.lower() or similarity(dead.tokens, new.tokens) >= 0.8


def _left_to_tests(batch: FixBatch) -> Iterator[Finding]:
    """Reports functions that production code stopped calling, and that tests still call."""
    for caller in batch.production[0]:
        before, after = batch.old.package_of(caller), batch.new.package_of(caller)
        for name in sorted(
            {call.name for _, call in nodes.calls(caller.node) if call.name[:1].islower()}
        ):
            for helper in after.production.named(name) if before.production.named(name) else ():
                if any(after.tests.users(name)) and not any(after.production.users(name)):
                    what = "is now used only by tests"
                    yield Rule.DEAD_CODE.at(helper, what, "keep calling the code that is tested")
