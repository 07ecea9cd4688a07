"""Which findings are the branch's own, and whether each is new, worse or inherited."""

import functools
import re
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from togi.finding import BUILD_ERROR, Finding, Mark
from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths, tokens
from togi.go.header import source_lines
from togi.golangci.directives import directives
from togi.judge.gates.definitions import Gate, compile_re2
from togi.judge.gates.formatter_cap import CAPPED
from togi.judge.lineage import Declaration, Lineage

_DIRECTIVE = re.compile(r"(?i)nolint|nosec|//\w+:|\+build|generated|do not edit")

# Takes findings, each with the path that its code had at the base.
BaseFindings = Callable[[list[tuple[str, Finding]]], list[Finding] | None]


@dataclass(eq=False)
class _Placed:
    finding: Finding
    # Where its twin would be at the base: a declaration, or a package for what lies between them.
    home: Hashable | None
    old_path: str | None = None
    touched: bool = False
    mark: Mark = "new"


class Scope:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._lineage = Lineage(change)
        self._lost_a_directive = functools.cache(self._read_lost_a_directive)
        self._parsing = threading.Lock()

    def own(
        self,
        gate: Gate,
        findings: Sequence[Finding],
        base: BaseFindings,
        redefined: Mapping[str, set[str]],
    ) -> list[Finding]:
        """Those in code that the branch touched, and any others that the base lacks."""
        with self._parsing:
            self._change.hunks(finding.file for finding in findings)
            placed = [self._at_head(f) for f in findings if not self._is_excused(gate, f)]
            placed = [p for p in placed if not self._is_surely_old(gate, p, redefined)]
        askable = [p for p in placed if p.home is not None]
        old_paths = [(p.old_path, p.finding) for p in askable if p.old_path]
        before = base(old_paths) if old_paths else []
        if before is None:
            return [p.finding for p in placed if p.touched or p.home is None]
        with self._parsing:
            _compare(askable, [self._at_base(finding) for finding in before])
        self._excuse_uncovered(askable, before)
        return [
            p.finding.replace(mark=p.mark) for p in placed if p.touched or p.mark != "inherited"
        ]

    def _excuse_uncovered(self, placed: list[_Placed], before: list[Finding]) -> None:
        """A formatter shows one fault a file, so the base cannot vouch for the rest of it."""
        covered = {(f.rule_id, f.file) for f in before if f.rule_id in CAPPED}
        for p in placed:
            if (p.finding.rule_id, p.old_path) in covered and not self._in_hunk(p.finding):
                p.mark = "inherited"

    def _at_head(self, finding: Finding) -> _Placed:
        declaration = self._lineage.at(self._change.new, finding.file, finding.line)
        if declaration:
            entity = declaration.entity
            end_line = finding.end_line if finding.measure is None else entity.end_line
            finding = finding.replace(entity=entity.name, end_line=end_line)
        if finding.rule_id == BUILD_ERROR:
            return _Placed(finding, None, touched=True)
        if declaration is None:
            return self._between_declarations(finding)
        origin = self._lineage.origin(declaration)
        if origin is None:
            return _Placed(finding, None, touched=True)
        touched = self._lineage.is_touched(declaration)
        if touched and finding.measure is None:
            edited = self._lineage.edited_lines(declaration)
            touched = finding.line in edited and self._in_hunk(finding)
            if touched and not edited[finding.line]:
                return _Placed(finding, None, touched=True)
        return _Placed(finding, _home(origin), origin.path, touched)

    def _between_declarations(self, finding: Finding) -> _Placed:
        old_path = self._lineage.old_path(finding.file)
        if not paths.is_go(finding.file):
            return _Placed(finding, old_path, old_path, self._in_hunk(finding))
        # An import or a comment may have come along with code from another file of the package.
        folder = paths.folder_of(old_path or finding.file)
        left = (f.old_path for f in self._change.files if f.old_path and paths.is_go(f.old_path))
        old_path = old_path or next((p for p in left if paths.folder_of(p) == folder), None)
        return _Placed(finding, folder if old_path else None, old_path)

    def _at_base(self, finding: Finding) -> _Placed:
        declaration = self._lineage.at(self._change.old, finding.file, finding.line)
        elsewhere = paths.folder_of(finding.file) if paths.is_go(finding.file) else finding.file
        return _Placed(finding, _home(declaration) if declaration else elsewhere)

    def _in_hunk(self, finding: Finding) -> bool:
        return self._change.wrote_line(finding.file, finding.line)

    def _is_surely_old(
        self, gate: Gate, placed: _Placed, redefined: Mapping[str, set[str]]
    ) -> bool:
        """Whether the base must have this finding too, which saves asking it.

        It must if the rule looks at one declaration alone, and neither that declaration, nor a
        name that it uses, nor a comment that could have silenced the rule has changed.
        """
        finding, local = placed.finding, gate.binding.local_findings
        names = redefined.get(paths.folder_of(finding.file))
        if local is None or names is None or placed.old_path != finding.file:
            return False
        now = self._lineage.at(self._change.new, finding.file, finding.line)
        before = self._lineage.origin(now) if now else None
        return (
            now is not None
            and before is not None
            and now.entity.text == before.entity.text
            and not self._in_hunk(finding)  # a comment may share the line
            and compile_re2(local).match(f"{finding.rule_id}: {finding.message}") is not None
            and names.isdisjoint(word.decode(errors="replace") for word in now.entity.tokens)
            and not self._lost_a_directive(finding.file)
        )

    def _read_lost_a_directive(self, path: str) -> bool:
        hunks = self._change.hunks([path])[path]
        old = source_lines(self._change.old.read(path) or b"") if hunks else []
        return any(_DIRECTIVE.search(old[number - 1]) for hunk in hunks for number in hunk.old)

    def _is_excused(self, gate: Gate, finding: Finding) -> bool:
        """By a //nolint for the gate's linter that the base already has, and the head still has."""
        linter, change = gate.binding.linter, self._change
        now = self._lineage.at(change.new, finding.file, finding.line) if linter else None
        if linter is None or now is None or not _has_nolint(change.new, now, linter):
            return False
        origin = self._lineage.origin(now)
        return origin is not None and _has_nolint(change.old, origin, linter)


def _has_nolint(tree: Tree, declaration: Declaration, linter: str) -> bool:
    return any(
        found.tool == "nolint"
        and (not found.rules or linter in found.rules)
        and 0 <= declaration.entity.line - found.covered_line <= found.covered.count(b"\n")
        for found in directives(tree.read(declaration.path) or b"")
    )


def _home(declaration: Declaration) -> Hashable:
    return declaration.path, declaration.entity.line


def _code(finding: Finding) -> tuple[bytes, ...]:
    return tokens.tokens(finding.snippet.encode()) if paths.is_go(finding.file) else ()


def _text(finding: Finding) -> str:
    return "".join(finding.snippet.split())


def _wording(finding: Finding) -> str:
    """The message without the counts and places that move when other code does."""
    return re.sub(r"[\w./-]+\.go\b|\d+", "", finding.message)


def _same_words(placed: _Placed) -> Hashable:
    reflowable = isinstance(placed.home, tuple) and _code(placed.finding)
    return _wording(placed.finding) if reflowable else placed


# From the surest sign that two findings are one to the least.
_LIKENESSES: tuple[Callable[[_Placed], Hashable], ...] = (
    lambda p: (_text(p.finding), _wording(p.finding)),
    _same_words,
    lambda p: p if p.finding.measure is None else "structural",
)


def _compare(head: list[_Placed], base: list[_Placed]) -> None:
    """Mark each head finding that has a twin. Untouched code has first claim on one."""
    unmatched = sorted(head, key=lambda placed: placed.touched)
    for likeness in _LIKENESSES:
        twins: dict[Hashable, list[_Placed]] = {}
        for old in base:
            twins.setdefault((old.home, old.finding.rule_id, likeness(old)), []).append(old)
        for new in unmatched:
            if same := twins.get((new.home, new.finding.rule_id, likeness(new))):
                grew = (new.finding.measure or 0) > (same.pop().finding.measure or 0)
                new.mark = "worse" if grew else "inherited"
        unmatched = [placed for placed in unmatched if placed.mark == "new"]
        base = [old for left in twins.values() for old in left]
