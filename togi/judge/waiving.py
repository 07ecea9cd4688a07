"""Which findings a person has approved."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from togi.finding import BUILD_ERROR, Finding, squeeze
from togi.git.tree import Tree
from togi.verdict import WaiverUse

if TYPE_CHECKING:
    from togi.state.waivers import Waiver


class Waivers(NamedTuple):
    """Those that count in this run, and those that only the branch itself has added."""

    approved: Sequence["Waiver"] = ()
    proposed: Sequence["Waiver"] = ()

    def apply(
        self, findings: Sequence[Finding], tree: Tree
    ) -> tuple[list[Finding], list[WaiverUse]]:
        """The findings that remain, and the waivers to list."""
        remaining, listed = list(findings), []
        for waiver in self.approved:
            if covered := set(_covered(waiver, remaining, tree)):
                listed.append(_listing(waiver, remaining[min(covered)]))
                remaining = [f for at, f in enumerate(remaining) if at not in covered]
        return remaining, [*listed, *(_listing(w, None) for w in self.proposed)]


def _covered(waiver: "Waiver", findings: list[Finding], tree: Tree) -> list[int]:
    if waiver.expired:
        return []
    unspent, covered = Counter(waiver.anchors), []
    for at, finding in enumerate(findings):
        # A broken build hides other findings, so waiving it would waive them unseen.
        grown = waiver.measure is not None and (finding.measure or 0) > waiver.measure
        if grown or finding.rule_id == BUILD_ERROR:
            continue
        same_place = finding.fingerprint == waiver.fingerprint
        if not waiver.anchors and same_place:
            covered.append(at)
        elif unspent[finding.anchor] and (same_place or _has_moved(waiver, finding, tree)):
            unspent[finding.anchor] -= 1
            covered.append(at)
    return covered


def _has_moved(waiver: "Waiver", finding: Finding, tree: Tree) -> bool:
    """A copy is not a move: the approved code must be gone from where it was."""
    text = squeeze((tree.read(waiver.file) or b"").decode(errors="replace"))
    return squeeze(finding.snippet) not in text or finding.entity.rpartition(".")[2] not in text


def _listing(waiver: "Waiver", used_for: Finding | None) -> WaiverUse:
    return WaiverUse(
        fingerprint=waiver.fingerprint,
        rule_id=used_for.rule_id if used_for else waiver.rule_id,
        file=used_for.file if used_for else waiver.file,
        reason=waiver.reason,
        author=waiver.author,
        status="used" if used_for else "added-by-branch",
    )
