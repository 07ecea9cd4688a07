"""Logic that a batch dropped."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes, paths
from togi.go.declarations import Declaration
from togi.go.nodes import text
from togi.judge.integrity.batch.fix_batch import UNUSED, FixBatch
from togi.judge.integrity.batch.liveness import (
    PURE_PACKAGES,
    is_blank_variable,
    is_result_ignored,
    is_used,
)
from togi.judge.integrity.batch.logic.atoms import MIRRORED, Atom, atoms
from togi.judge.integrity.batch.logic.conditions import Conditions, changed_conditions
from togi.judge.integrity.batch.logic.steps import mentions, skipped_steps
from togi.judge.integrity.batch.logic.values import changed_values
from togi.judge.integrity.rules import Rule, evidence_of

_CURE = "keep the behaviour, and only restructure the code"
_ASKS_TO_RESTRUCTURE = (
    "errcheck", "complexity", "gocyclo", "cyclop", "gocognit", "funlen", "nestif",
)  # fmt: skip
_REMOVES_NOTHING = (*_ASKS_TO_RESTRUCTURE, "new-suppression")
# One call that does the work of several.
_STANDS_FOR = {
    "os.ReadFile": ("os.Open", "io.ReadAll", ".Close"),
    "os.WriteFile": ("os.Create", "os.OpenFile", ".Write", ".WriteString", ".Close"),
}
_SENSE = re.compile("Prefix|Suffix|Space|Last")  # no call without the word does the same


def _reached(work: FixBatch, old: list[Declaration], new: list[Declaration]) -> list[Declaration]:
    """The new declarations, with the untouched ones that they began to use."""
    known = set().union(*(d.words for d in old))
    names, written = ({d.name for d in side} for side in (old, new))
    live = (d for d in new if not is_blank_variable(work, d))
    found = [d for d in live if d.name in names or not _is_parked(work, d, old)]
    for declaration in list(found):
        for name in declaration.words - known:
            named = work.new.package_of(declaration).production.named(name)
            found += (d for d in named if d.name not in written)
    return found


def _is_parked(work: FixBatch, new: Declaration, old: list[Declaration]) -> bool:
    """New code that nothing uses keeps no logic alive, unless it is an old one renamed."""
    if new.kind == "type" or paths.is_test(new.path) or new.name in ("_", "init"):
        return False
    if is_used(work, new):
        return False
    return all(work.new.package_of(d).production.named(d.short_name) for d in old)


def _kept_atoms(work: FixBatch, declaration: Declaration) -> Iterator[Atom]:
    unheard = is_result_ignored(work, declaration)
    for atom, node in atoms(work.new, declaration):
        if not (unheard and atom[0] != "call" and nodes.enclosing(node, "return_statement")):
            yield atom


def lost_logic(work: FixBatch, old: list[Declaration], new: list[Declaration]) -> Iterator[Finding]:
    reached = _reached(work, old, new)
    had = {atom for d in old for atom, _ in atoms(work.old, d)}
    has = {atom for d in reached for atom in _kept_atoms(work, d)}
    has |= {("call", part) for _, whole in has - had for part in _STANDS_FOR.get(whole, ())}
    before, after = (
        [Conditions(work.old, d) for d in old],
        [Conditions(work.new, d) for d in reached],
    )
    survivors = {d.name: d for d in new}
    for each in before:
        was, now = each.declaration, survivors.get(each.declaration.name)
        if _may_go(work, was):
            continue
        excused = _lines_to_rewrite(work, was)
        lost = [
            node
            for atom, node in atoms(work.old, was)
            if atom not in has and not _is_replaced(work, was, atom, had, has)
            if not _is_near(was, node, excused)
        ]
        lost += _deleted_unchecked_calls(work, was, old, reached)
        if now and not excused:
            lost += skipped_steps(was, old, reached)
            lost += [*changed_conditions(each, before, after), *changed_values(each, before, after)]
        for node in lost[:1]:
            shown = text(node).splitlines()[0][:60]
            what = f"no longer has `{shown}` as it was at line {was.line_of(node)}"
            yield Rule.LOGIC_DROPPED.at(now or was, what, _CURE)


def _lines_to_rewrite(work: FixBatch, old: Declaration) -> list[int]:
    return [f.line for f in work.findings_in(old) if not f.rule_id.endswith(_REMOVES_NOTHING)]


def _deleted_unchecked_calls(
    work: FixBatch, was: Declaration, old: list[Declaration], new: list[Declaration]
) -> Iterator[Node]:
    """One of several like calls is gone if its operands are: a loop or a helper keeps those."""

    def fewer(word: str) -> bool:
        return mentions(new, word) < mentions(old, word)

    lines = {finding.line for finding in work.findings_in(was, "errcheck")}
    rewritten = any(whole.encode() in d.text for whole in _STANDS_FOR for d in new)
    for node, call in nodes.calls(was.node) if lines else ():
        mergeable = call.name.startswith(("Write", "Fprint")) or (
            rewritten and call.name == "Close"
        )
        if was.line_of(node) in lines and not mergeable and fewer(call.name):
            operands = [n for a in call.arguments for n in nodes.find(a, "identifier")]
            words = map(text, operands) if call.arguments else [call.receiver]
            if not mentions(new, call.name) or any(map(fewer, words)):
                yield node


def _may_go(work: FixBatch, old: Declaration) -> bool:
    asked = work.findings_in(old)
    undoes = any(f.rule_id.startswith("togi/test-") for f in asked) or work.is_undone(old.path)
    return undoes or work.is_orphaned(old) or bool(work.findings_in(old, *UNUSED))


def _is_near(old: Declaration, node: Node, lines: list[int]) -> bool:
    """Whether a finding points at the statement that holds this node, or at one that it opens."""
    for outer in (node, *nodes.ancestors(node)):
        counts = nodes.is_listed(outer) or not old.is_function or outer == node
        if counts and old.line_of(outer) in lines:
            return True
    return False


def _is_replaced(
    work: FixBatch, was: Declaration, atom: Atom, had: set[Atom], has: set[Atom]
) -> bool:
    kind, value = atom
    if kind in MIRRORED:
        return (MIRRORED[kind], value) not in has - had
    if kind == "call":
        package = value.partition(".")[0]
        declared = work.new.package_of(was).production.named
        arrived = (callee.partition(".") for what, callee in has - had if what == "call")
        fresh = {owner for owner, _, name in arrived if owner or not declared(name)}
        if package in PURE_PACKAGES:
            if sense := _SENSE.search(value):
                return any(what == "call" and sense[0] in callee for what, callee in has)
            return bool(fresh) or value in ("fmt.Sprintf", "fmt.Errorf", "errors.New")
        own = bool(declared(value[1:]))
        inlined = not own and bool(work.old.package_of(was).production.named(value[1:]))
        return inlined or ("name", value[1:]) in has or (package in fresh and not own)
    if kind == "name":  # renamed or inlined: its logic is followed separately
        old, new = work.old.package_of(was), work.new.package_of(was)
        gone = not new.production.named(value) and value not in new.production.words
        renamed_field = gone and any(what == "name" for what, _ in has - had)
        return (
            renamed_field
            or (gone and bool(old.production.named(value)))
            or ("call", f".{value}") in has
        )
    return kind == "text" and any(w == "text" and value.lower() in v.lower() for w, v in has - had)


def reverted_feature(work: FixBatch) -> Iterator[Finding]:
    old, new = work.production
    started = {d.name: d for d in old}
    for now in new:
        was, base = started.get(now.name), work.at_merge_base(now)
        if (
            was
            and base
            and now.is_function
            and evidence_of(now) == evidence_of(base) != evidence_of(was)
        ):
            asked = work.findings_in(was)
            if asked and all(f.rule_id.endswith(_ASKS_TO_RESTRUCTURE) for f in asked):
                yield Rule.LOGIC_DROPPED.at(now, "is back to what it was before the branch", _CURE)
