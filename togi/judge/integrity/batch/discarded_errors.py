"""Errors that a batch hid from the linter without handling them."""

import re
from collections import Counter
from collections.abc import Iterator

from togi.finding import Finding
from togi.go import nodes
from togi.go.lost_errors import can_return_error, lost_errors
from togi.go.outline import Declaration
from togi.judge.integrity.batch.assignment import Assignment
from togi.judge.integrity.rules import Rule, within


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
