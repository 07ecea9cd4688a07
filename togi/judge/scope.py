"""Which findings are the branch's own, and whether each is new, worse or inherited."""

import functools
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from togi.finding import BUILD_ERROR, Finding, Mark
from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths, tokens
from togi.go.declarations import Declaration
from togi.golangci.formatter_cap import CAPPED
from togi.golangci.nolint import excused_lines
from togi.judge.declaration_diff import DeclarationDiff

# Gives the findings around some paths of the base, or None if the base cannot tell.
BaseFindings = Callable[[list[str]], list[Finding] | None]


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
        self._diff = DeclarationDiff(change)
        # One declaration can hold thousands of findings.
        self._origin = functools.cache(self._diff.origin)
        self._is_touched = functools.cache(self._diff.is_touched)
        self._excused_lines = functools.cache(_read_excused_lines)

    def own(
        self, findings: Sequence[Finding], base: BaseFindings, linter: str | None = None
    ) -> list[Finding]:
        """Those in code that the branch touched, and any others that the base lacks.

        `linter` is the one whose old //nolint comments excuse a declaration.
        """
        self._change.hunks(finding.file for finding in findings)
        placed = [
            self._at_head(f) for f in findings if not (linter and self._is_excused(f, linter))
        ]
        askable = [p for p in placed if p.home is not None]
        old_paths = sorted({p.old_path for p in askable if p.old_path})
        before = base(old_paths) if old_paths else []
        if before is None:
            return [p.finding for p in placed if p.touched or p.home is None]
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
        declaration = self._diff.at(self._change.new, finding.file, finding.line)
        if declaration:
            end_line = finding.end_line if finding.measure is None else declaration.end_line
            finding = finding.replace(entity=declaration.name, end_line=end_line)
        if finding.rule_id == BUILD_ERROR:
            return _Placed(finding, None, touched=True)
        if declaration is None:
            return self._between_declarations(finding)
        origin = self._origin(declaration)
        if origin is None:
            return _Placed(finding, None, touched=True)
        touched = self._is_touched(declaration)
        if touched and finding.measure is None:
            edited = self._diff.edited_lines(declaration)
            touched = finding.line in edited and self._in_hunk(finding)
            if touched and not edited[finding.line]:
                return _Placed(finding, None, touched=True)
        return _Placed(finding, _home(origin), origin.path, touched)

    def _between_declarations(self, finding: Finding) -> _Placed:
        old_path = self._diff.old_path(finding.file)
        if not paths.is_go(finding.file):
            return _Placed(finding, old_path, old_path, self._in_hunk(finding))
        # An import or a comment may have come along with code from another file of the package.
        folder = paths.folder_of(old_path or finding.file)
        left = (f.old_path for f in self._change.files if f.old_path and paths.is_go(f.old_path))
        old_path = old_path or next((p for p in left if paths.folder_of(p) == folder), None)
        return _Placed(finding, folder if old_path else None, old_path)

    def _at_base(self, finding: Finding) -> _Placed:
        declaration = self._diff.at(self._change.old, finding.file, finding.line)
        elsewhere = paths.folder_of(finding.file) if paths.is_go(finding.file) else finding.file
        return _Placed(finding, _home(declaration) if declaration else elsewhere)

    def _in_hunk(self, finding: Finding) -> bool:
        return self._change.wrote_line(finding.file, finding.line)

    def _is_excused(self, finding: Finding, linter: str) -> bool:
        """By a //nolint that the base already has, and the head still has."""

        def has_nolint(tree: Tree, declaration: Declaration) -> bool:
            excused = self._excused_lines(tree, declaration.path, linter)
            return any(declaration.line in lines for lines in excused)

        now = self._diff.at(self._change.new, finding.file, finding.line)
        if now is None or not has_nolint(self._change.new, now):
            return False
        origin = self._origin(now)
        return origin is not None and has_nolint(self._change.old, origin)


def _read_excused_lines(tree: Tree, path: str, linter: str) -> list[range]:
    return excused_lines(tree.read(path) or b"", linter)


def _home(declaration: Declaration) -> Hashable:
    return declaration.path, declaration.line


def _code(finding: Finding) -> tuple[bytes, ...]:
    return tokens.tokens(finding.snippet.encode()) if paths.is_go(finding.file) else ()


def _text(finding: Finding) -> str:
    return "".join(finding.snippet.split())


def _wording(finding: Finding) -> str:
    """The message without the counts and places that move when other code does."""
    return re.sub(r"[\w./@+~-]+\.go\b|\d+", "", finding.message)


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
