"""Errors that a batch hid from the linter without handling them."""

import re
from collections import Counter
from collections.abc import Iterator

from togi.finding import Finding
from togi.go import nodes
from togi.go.declarations import Declaration
from togi.go.lost_errors import can_return_error, lost_errors
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.rules import Rule


def discarded_errors(batch: FixBatch) -> Iterator[Finding]:
    unchecked = [
        f for f in batch.findings if re.search("errcheck|G104|suppression", f.rule_id + f.message)
    ]
    known_to_fail = {name for f in unchecked for name in re.findall(r"(\w+)\(", f.snippet)[:1]}
    old_tests = [d for d in batch.tests[0] if batch.findings_in(d)]
    names = {d.name for d in old_tests}
    old = [*batch.production[0], *old_tests]
    new = [*batch.production[1], *(d for d in batch.tests[1] if d.name in names)]
    must_return = known_to_fail & _returnable(batch, old)
    known = Counter(
        (loss.callee.rpartition(".")[2], loss.is_blank)
        for d in old
        for loss in lost_errors(d, batch.old.package_of(d), known_to_fail, must_return)
    )
    for declaration in new:
        for loss in lost_errors(
            declaration, batch.new.package_of(declaration), known_to_fail, must_return
        ):
            kind = loss.callee.rpartition(".")[2], loss.is_blank
            known[kind] -= 1
            if known[kind] < 0:
                how = "it is assigned to `_`" if loss.is_blank else "a failure can go unreported"
                what = f"loses the error of {loss.callee}: {how}"
                line = declaration.line_of(loss.node)
                yield Rule.DISCARDED_ERROR.at(declaration, what, "return or handle it", line)


def _returnable(batch: FixBatch, old: list[Declaration]) -> set[str]:
    """The reported calls whose errors could be returned before the batch moved any code."""
    sites = [
        (call.name, can_return_error(node))
        for d in old
        for node, call in nodes.calls(d.node)
        if any(finding.line == d.line_of(node) for finding in batch.findings_in(d))
    ]
    return {name for name, _ in sites} - {name for name, can in sites if not can}
