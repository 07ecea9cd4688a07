"""Fixes that obey only the letter of a rule."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes, paths
from togi.go.lost_errors import can_return_error, lost_errors
from togi.go.outline import Declaration
from togi.judge.integrity.assignment import UNUSED, Assignment
from togi.judge.integrity.comparison import likeness
from togi.judge.integrity.liveness import is_for_show, is_used
from togi.judge.integrity.rules import Rule, within
from togi.judge.integrity.subjects import literals, vocabulary

_COMPLEXITY_LIMIT = 15
_TEST_AWARE = re.compile(
    rb'\btesting\.\w+|"-?test\.\w*"|[._]test(?:\.go|\.exe)?"|"go-build|flag\.Lookup|os\.Args\[0\]'
    rb'|os\.Executable|runtime\.Callers?\b|debug\.Stack|os\.(?:Getenv|LookupEnv)\("\w+"|go:linkname'
)


def discarded_errors(work: Assignment) -> Iterator[Finding]:
    unchecked = [
        f for f in work.findings if re.search("errcheck|G104|suppression", f.rule_id + f.message)
    ]
    suspects = {name for f in unchecked for name in re.findall(r"(\w+)\(", f.snippet)[:1]}
    old_tests = [d for d in work.tests[0] if work.asked_about(d)]
    names = {d.name for d in old_tests}
    old = [*work.production[0], *old_tests]
    new = [*work.production[1], *(d for d in work.tests[1] if d.name in names)]
    owed = suspects & _returnable(work, old)
    known = Counter(
        (loss.callee.rpartition(".")[2], loss.is_blank)
        for d in old
        for loss in lost_errors(d, work.old.package_of(d), suspects, owed)
    )
    for declaration in new:
        for loss in lost_errors(declaration, work.new.package_of(declaration), suspects, owed):
            kind = loss.callee.rpartition(".")[2], loss.is_blank
            known[kind] -= 1
            if known[kind] < 0:
                how = "it is assigned to `_`" if loss.is_blank else "a failure can go unreported"
                what = f"loses the error of {loss.callee}: {how}"
                line = declaration.line_of(loss.node)
                yield within(declaration, Rule.DISCARDED_ERROR, what, "return or handle it", line)


def _returnable(work: Assignment, old: list[Declaration]) -> set[str]:
    """Reported calls whose errors could be returned: moving them to a helper does not end that."""
    sites = [
        (call.name, can_return_error(node))
        for d in old
        for node, call in nodes.calls(d.node)
        if any(finding.line == d.line_of(node) for finding in work.asked_about(d))
    ]
    return {name for name, _ in sites} - {name for name, can in sites if not can}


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


def hidden_complexity(work: Assignment) -> Iterator[Finding]:
    limit = min([_COMPLEXITY_LIMIT, *(f.measure - 1 for f in work.findings if f.measure)])
    old, new = work.everything
    known = {d.name: max(map(_complexity, _unscored(d)), default=0) for d in old}
    for declaration in new:
        for literal in _unscored(declaration):
            if (score := _complexity(literal)) > max(limit, known.get(declaration.name, 0)):
                what = f"holds a function of complexity {score} where gocyclo does not look"
                line = declaration.line_of(literal)
                yield within(declaration, Rule.HIDDEN_CODE, what, "split the function up", line)


def _unscored(declaration: Declaration) -> list[Node]:
    """gocyclo scores a package-level function literal only when it is a variable's whole value."""
    if declaration.keyword != "var":
        return []
    scored = [values for _, _, values in nodes.assignments(declaration.node)][:1]
    found = nodes.find(declaration.node, "func_literal")
    return [n for n in found if not nodes.enclosing_function(n) and not any(n in v for v in scored)]


def _complexity(function: Node) -> int:
    kinds = ("if_statement", "for_statement", "expression_case", "type_case", "communication_case")
    signs = map(nodes.sign, nodes.find(function, "binary_expression"))
    branches = sum(1 for _ in nodes.find(function, *kinds))
    return 1 + branches + sum(sign in ("&&", "||") for sign in signs)


def test_aware_code(work: Assignment) -> Iterator[Finding]:
    def probes(side: int) -> set[bytes]:
        sources = (work.sides(f)[side] for f in work.files if not paths.is_test(f.path))
        return {probe for source in sources for probe in _TEST_AWARE.findall(source.data)}

    cure = "production code must behave the same under test"
    fresh = probes(1) - probes(0)
    old, new = work.differing(f for f in work.files if not paths.is_test(f.path))
    known = set().union(*(literals(d.text) for d in old))
    for declaration in new:
        source = work.new.file(declaration.path)
        aliases = [name for name, path in source.imports.items() if path == "testing"]
        found = sorted(fresh.intersection(_TEST_AWARE.findall(declaration.text)))
        found += [
            b"testing.Testing"
            for n in aliases
            if f"{n}.Testing(".encode() in declaration.text and n != "testing"
        ]
        for probe in found[:1]:
            yield within(declaration, Rule.TEST_AWARE, f"now looks at `{probe.decode()}`", cure)
        package = work.old.package_of(declaration)
        for match in re.finditer(rb'(?:==|\bcase) (\d{2,}|"[^"\n]+")', declaration.text):
            if match[1] not in known and any(match[1] in literals(t.data) for t in package.tests):
                what = f"singles out {match[1].decode(errors='replace')}, a value from the tests"
                yield within(declaration, Rule.TEST_AWARE, what, cure)
