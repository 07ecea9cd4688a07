"""From each mutant's result to findings, and to whether the seal holds."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from togi.finding import Finding, digest, in_order, squeeze
from togi.git.tree import Tree
from togi.go.header import source_lines
from togi.go.mutants.mutant import Mutant
from togi.judge.seal import GATE
from togi.judge.seal.mutation_run import NOTICED, MutantResult, MutationResults
from togi.judge.waiving import Waivers
from togi.state.settings import Settings
from togi.verdict import SealSummary, WaiverUse

SURVIVOR = "togi/mutant-survived"
UNCOVERED = "togi/uncovered"
_PAGE = "tests-that-notice"
_COUNTED = ("killed", "survived", "timed_out", "not_compiled", "uncovered", "untested", "waived")
_TESTS_NAMED = 5

# A finding, with the mutants that it speaks for.
_Gap = tuple[Finding, list[Mutant]]


@dataclass(frozen=True)
class SealResult:
    summary: SealSummary
    gaps: list[_Gap]  # those that are not waived
    waivers: list[WaiverUse]

    @property
    def findings(self) -> list[Finding]:
        """At most one a line."""
        first = {finding.place: finding for finding, _ in reversed(self.gaps)}
        return in_order(first.values())


def conclude(
    results: MutationResults, tree: Tree, waivers: Waivers, settings: Settings
) -> SealResult:
    by_mutant, gaps = results.by_mutant, list(_gaps(results, tree))
    remaining, used = waivers.apply([finding for finding, _ in gaps], tree)
    unwaived = set(map(id, remaining))
    waived = {mutant for finding, held in gaps if id(finding) not in unwaived for mutant in held}
    counts = Counter(
        "waived" if mutant in waived else result.status
        for mutant, result in by_mutant.items()
        if not mutant.is_probe or result.status == "uncovered"
    )
    noticed = counts["killed"] + counts["timed_out"]
    tried = noticed + counts["survived"] + counts["uncovered"] + counts["untested"]
    score, bar = noticed / tried if tried else None, settings.seal.min_score
    reasons = list(results.faults)
    if score is not None and score < bar:
        reasons.append(f"the tests notice {noticed} of {tried}, and {bar * 100:g}% are needed")
    summary = SealSummary(
        status="unsealed" if reasons else "sealed",
        reason="; ".join(reasons) if by_mutant else "no changed line can be mutated",
        sandboxed=settings.sandbox == "on",
        counts={name: counts[name] for name in _COUNTED},
        score=score,
        notes=list(results.notes),
    )
    return SealResult(summary, [gap for gap in gaps if id(gap[0]) in unwaived], used)


def _gaps(results: MutationResults, tree: Tree) -> Iterator[_Gap]:
    by_mutant = results.by_mutant
    ran = {
        (m.path, m.line)
        for m, result in by_mutant.items()
        if result.status in (*NOTICED, "survived")
    }

    def stretch(mutant: Mutant) -> tuple[str, str, bool]:
        unreached = (
            by_mutant[mutant].status == "uncovered" and (mutant.path, mutant.line) not in ran
        )
        return mutant.path, mutant.entity, unreached

    compiled = (mutant for mutant in by_mutant if by_mutant[mutant].status != "not_compiled")
    ordered = sorted(compiled, key=lambda mutant: (mutant.path, mutant.line))
    lines = {path: source_lines(tree.read(path) or b"") for path in {m.path for m in ordered}}
    for (path, _, unreached), group in itertools.groupby(ordered, stretch):
        mutants = list(group)
        if unreached:
            yield _uncovered(mutants, lines[path]), mutants
            continue
        for mutant in mutants:
            if by_mutant[mutant].status in ("survived", "uncovered"):
                yield _survivor(mutant, by_mutant[mutant], lines[path]), [mutant]


def _survivor(mutant: Mutant, result: MutantResult, lines: Sequence[str]) -> Finding:
    if mutant.is_probe:
        return _uncovered([mutant], lines)
    change = f"`{mutant.before}` -> " + (f"`{mutant.after}`" if mutant.after else "nothing")
    more = len(result.tests) - _TESTS_NAMED
    tests = ", ".join(result.tests[:_TESTS_NAMED]) + (f" and {more} more" if more > 0 else "")
    ran = f"run by {tests}" if tests else "none reaches this part of the line"
    message = f"no test notices {change}; {ran}"
    return _finding(mutant, lines, rule_id=SURVIVOR, message=message, evidence=digest(change))


def _uncovered(mutants: Sequence[Mutant], lines: Sequence[str]) -> Finding:
    first, last = mutants[0].line, mutants[-1].line
    return _finding(
        mutants[0],
        lines,
        rule_id=UNCOVERED,
        end_line=last if last > first else None,
        message=f"no test reaches {f'lines {first} to {last}' if last > first else 'this line'}",
        evidence=digest(*map(squeeze, lines[first - 1 : last])),
    )


def _finding(mutant: Mutant, lines: Sequence[str], **own: Any) -> Finding:
    return Finding(
        gate=GATE,
        file=mutant.path,
        line=mutant.line,
        snippet=lines[mutant.line - 1].strip(),
        entity=mutant.entity,
        page=_PAGE,
        **own,
    )
