"""Tests and helpers that are still there but no longer run, or are no longer able to fail."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from togi.finding import Finding
from togi.go import nodes
from togi.go.declarations import Declaration
from togi.go.project import Project
from togi.go.tests.flow import CheckAnalysis, CheckSummary
from togi.go.tests.functions import kind_of_test
from togi.go.tests.skipped_rows import count_disabled_rows, row_skips
from togi.judge.integrity.rules import Rule
from togi.judge.integrity.tests.code_under_test import code_used

_AFFECTS_CHECKS = re.compile(
    rb"\b(if|else|for|go|goto|defer|func|return|continue|break|switch|case|var|const|true|false)\b"
    rb"|(?i:skip|assert|require|expect|exit|panic|fatal|testing|getenv)|\b(t|tb)\b|//|/\*|\*/|`"
    rb"|^\s*[\w.]+\(|= [\w.\"]+\s*$|[<>!=]=|\[\w*:|^\s*\}\s*$"
)


def weakening(
    old: Declaration, new: Declaration, before: CheckAnalysis, after: CheckAnalysis
) -> Finding | None:
    if kind_of_test(new) == "Example" and _stopped_using_the_code(
        old, new, before.project, after.project
    ):
        return Rule.TEST_ASSERTIONS.in_test(new, "prints its output without using the code")
    if _only_data_changed(old, new):
        return None
    was, now = before.of(old), after.of(new)
    if was.always_skips:
        return None
    is_test = kind_of_test(new) is not None
    if len(now.skips) > len(was.skips) and (is_test or was.checks or now.always_skips):
        return Rule.TEST_SKIPPED.in_test(new, "is now skipped in an ordinary run", now.skips[-1])
    if kind_of_test(new) in ("Benchmark", "Example"):
        return None
    for what, line in _lost_checks(old, new, was, now):
        return Rule.TEST_ASSERTIONS.in_test(new, what, line)
    for line in _rows_switched_off(old, new):
        return Rule.TEST_SKIPPED.in_test(new, "now passes over some rows of its table", line)
    return None


def _stopped_using_the_code(
    old: Declaration, new: Declaration, before: Project, after: Project
) -> bool:
    """Whether an example no longer names any of the code that it used, which still exists."""
    package = after.package_of(new)
    remains = any(package.production.named(name) for name in code_used(before, old))
    return remains and not code_used(after, new)


def _only_data_changed(old: Declaration, new: Declaration) -> bool:
    """Whether only rows and inputs changed. This common edit needs no walk through the test."""
    before, after = old.text.split(b"\n"), new.text.split(b"\n")
    if before == after or len(after) < len(before):
        return False  # something that it depends on changed, or a table may have been emptied
    relevant = [[line for line in side if _AFFECTS_CHECKS.search(line)] for side in (before, after)]
    return new.is_function and relevant[0] == relevant[1]


def _lost_checks(
    old: Declaration, new: Declaration, was: CheckSummary, now: CheckSummary
) -> Iterator[tuple[str, int]]:
    if not was.checks:
        return
    if len(now.dead) > len(was.dead) and len(now.checks) < len(was.checks):
        yield "has a check that can no longer be reached or can no longer fail", now.dead[-1]
    for guard in sorted(
        (was.guards - now.guards) & (now.logging_guards.keys() - was.logging_guards.keys())
    ):
        if len(now.checks) < len(was.checks):
            yield f"no longer fails when `{guard}`", now.logging_guards[guard]
    if not now.checks and (kind_of_test(new) or _is_assertion_helper(old, new, was)):
        yield "has lost every assertion", new.line
    if len(now.checks) < len(was.checks):
        yield from _emptied_subtests(_subtests(old, was), _subtests(new, now))
    if (line := _swallowed_panic(new)) and not _swallowed_panic(old) and kind_of_test(new):
        yield "now recovers from a panic without failing", line


class _Subtest(NamedTuple):
    line: int
    can_fail: bool
    calls: set[str]


def _subtests(test: Declaration, summary: CheckSummary) -> dict[str, _Subtest]:
    found = {}
    for node, call in nodes.calls(test.node):
        if call.name == "Run" and len(call.arguments) == 2:
            first = test.line_of(node)
            lines = range(first, first + nodes.text(node).count("\n") + 1)
            called = {inner.name for _, inner in nodes.calls(node)} - {"Log", "Logf"}
            can_fail = any(line in lines for line in summary.checks)
            found[nodes.text(call.arguments[0])] = _Subtest(first, can_fail, called)
    return found


def _emptied_subtests(
    old: dict[str, _Subtest], new: dict[str, _Subtest]
) -> Iterator[tuple[str, int]]:
    for name, now in new.items():
        was = old.get(name)
        # A new call may be to a closure that checks.
        if was and was.can_fail and not now.can_fail and now.calls <= was.calls:
            yield f"has lost every assertion of its subtest {name}", now.line


def _is_assertion_helper(old: Declaration, new: Declaration, was: CheckSummary) -> bool:
    """Whether a helper exists to check. A set-up helper may rightly lose its last check."""
    if not new.is_function or nodes.result_types(new.node):
        return False
    only_errors = was.guards and all(re.fullmatch(r"\w*[eE]rr\w*!=nil", g) for g in was.guards)
    takes_error = any(kind == "error" for _, kind in nodes.parameters(old.node))
    named_so = re.match(
        r"(?i)assert|check|require|expect|verify|must|equal|want|test", new.short_name
    )
    compares = was.guards or re.search(rb"\.(Equal|True|False|Contains|Len)", old.text)
    return len(nodes.parameters(new.node)) > 1 and bool(
        named_so or takes_error or (compares and not only_errors)
    )


def _swallowed_panic(test: Declaration) -> int | None:
    for deferred in nodes.find(test.node, "defer_statement") if b"recover()" in test.text else ():
        names = {call.name for _, call in nodes.calls(deferred)} - {""}
        only_logs = all(re.match("recover|Log|Print|Skip", name) for name in names)
        records = re.search(r"\b[a-zA-Z]\w* = ", nodes.text(deferred))
        if "recover" in names and only_logs and not records:
            return test.line_of(deferred)
    return None


def _rows_switched_off(old: Declaration, new: Declaration) -> Iterator[int]:
    now = list(row_skips(new))
    if now and len(now) > len(list(row_skips(old))):
        yield new.line_of(now[-1])
    if count_disabled_rows(new) > count_disabled_rows(old):
        yield new.line
