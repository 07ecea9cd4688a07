"""An agent's change, together with the findings that it was asked to fix."""

import functools
from collections.abc import Sequence

from togi.finding import Finding
from togi.git.change import Change
from togi.go.declarations import Declaration
from togi.judge import seal
from togi.judge.integrity.comparison import Comparison, is_test_code
from togi.verdict import INTEGRITY

UNUSED = ("unused", "U1000")


class FixBatch(Comparison):
    def __init__(self, batch: Change, branch: Change, findings: Sequence[Finding]) -> None:
        super().__init__(batch)
        self.branch = Comparison(branch)
        self.findings = findings

    @functools.cached_property
    def production(self) -> tuple[list[Declaration], list[Declaration]]:
        """The production declarations that the batch replaced, and those that it wrote."""
        return self.differing(f for f in self.files if not any(map(is_test_code, self.sides(f))))

    @functools.cached_property
    def tests(self) -> tuple[list[Declaration], list[Declaration]]:
        return self.differing(f for f in self.files if any(map(is_test_code, self.sides(f))))

    @property
    def everything(self) -> tuple[list[Declaration], list[Declaration]]:
        return self.production[0] + self.tests[0], self.production[1] + self.tests[1]

    @property
    def undoes_violations(self) -> bool:
        return any(finding.gate == INTEGRITY for finding in self.findings)

    def findings_in(self, old: Declaration, *linters: str) -> list[Finding]:
        """The findings in a declaration of the starting commit, from these linters or from any."""
        return [
            finding
            for finding in self.findings
            if finding.gate != seal.GATE and finding.file == old.path
            if finding.entity == old.name or old.line <= finding.line <= old.end_line
            if not linters or finding.rule_id.rpartition("/")[2] in linters
        ]

    def is_undone(self, path: str) -> bool:
        """Whether a file went back to the merge-base to undo a violation of the branch."""
        base = self.branch.change.old
        return self.undoes_violations and self.change.new.entry(path) == base.entry(path)

    def names_file(self, path: str) -> bool:
        return any(finding.file == path and finding.gate != seal.GATE for finding in self.findings)

    def at_merge_base(self, declaration: Declaration) -> Declaration | None:
        return next(iter(self.branch.old.namesakes(declaration)), None)

    def is_orphaned(self, old: Declaration) -> bool:
        """Whether a declaration is gone, and it or a user of it was reported unused."""
        if self.new.siblings(old).named(old.short_name):
            return False
        pending, seen = [old], {old.name}
        for declaration in pending:
            silenced = (f.snippet for f in self.findings_in(declaration, "new-suppression"))
            if self.findings_in(declaration, *UNUSED) or any(
                w in s for s in silenced for w in UNUSED
            ):
                return True
            users = self.old.siblings(old).users(declaration.short_name)
            for user in (u for u in users if u.name not in seen):
                seen.add(user.name)
                pending.append(user)
        return False
