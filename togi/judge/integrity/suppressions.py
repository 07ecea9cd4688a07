"""Suppressions that are new, or that cover more than they did."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from togi.finding import Finding, squeeze
from togi.go import paths, tokens
from togi.go.sources import Source
from togi.golangci.directives import Directive, directives
from togi.judge.integrity.comparison import Comparison, likeness, share_kept
from togi.judge.integrity.rules import Rule, violation

# These report at a function's first line, so it makes no difference how much of it is covered.
_ABOUT_FUNCTIONS = {
    "cyclop",
    "funlen",
    "gocognit",
    "gocyclo",
    "maintidx",
    "revive",
    "unparam",
    "unused",
}
_SEARCH_LIMIT = 200


class _Placed(NamedTuple):
    path: str
    home: str  # the file's new path, which both sides of a rename share
    entity: str
    directive: Directive
    code: tuple[bytes, ...]  # what it covers; nothing if that is the whole file


def new_suppressions(comparison: Comparison) -> Iterator[Finding]:
    old: list[_Placed] = []
    new: list[_Placed] = []
    for file in comparison.files:
        before, after = comparison.sides(file)
        if not after.header.generated:
            old += _placed(before, file.path)
            new += _placed(after, file.path)
    seen: Counter[tuple[str, str]] = Counter()
    for placed in _unmatched(old, new):
        directive = placed.directive
        first_line = squeeze(directive.covered.partition(b"\n")[0].decode(errors="replace"))
        snippet = (
            f"{placed.entity}: {'' if directive.extent == 'file' else first_line} {directive.text}"
        )
        seen[placed.path, snippet] += 1
        if seen[placed.path, snippet] > 1:
            snippet += f" ({seen[placed.path, snippet]})"
        message = (
            f"`{directive.text.splitlines()[0]}` is a new or wider suppression; "
            "remove it and fix what the linter reports"
        )
        yield violation(
            Rule.SUPPRESSION, placed.path, directive.line, snippet.lstrip(": "), message,
            placed.entity, b" ".join(placed.code),
        )  # fmt: skip


def _placed(source: Source, home: str) -> Iterator[_Placed]:
    for directive in directives(source.data) if paths.is_source(source.path) else ():
        whole_file = directive.extent == "file"
        holder = None if whole_file else source.holding(directive.covered_line)
        code = () if whole_file else tokens.tokens(directive.covered)
        kept = directive._replace(covered=directive.covered[:200])
        yield _Placed(source.path, home, holder.name if holder else "", kept, code)


def _unmatched(old: list[_Placed], new: list[_Placed]) -> list[_Placed]:
    """Each old suppression accounts for one new one, the closest matches first."""
    keys: tuple[Callable[[_Placed], object], ...] = (
        lambda p: (p.home, p.entity, p.code),
        lambda p: p.code or p.home,
        lambda p: (p.home, p.entity),
        lambda p: p.entity or p.home,
        lambda p: p.directive.tool,
    )
    for key in keys:
        spare: dict[object, list[_Placed]] = {}
        for placed in old:
            spare.setdefault(key(placed), []).append(placed)
        remaining = []
        for placed in new:
            candidates = spare.get(key(placed), [])
            if match := next(
                (c for c in candidates[:_SEARCH_LIMIT] if _continues(c, placed)), None
            ):
                candidates.remove(match)
            else:
                remaining.append(placed)
        old, new = [placed for group in spare.values() for placed in group], remaining
    return new


def _continues(old: _Placed, new: _Placed) -> bool:
    before, after = old.directive, new.directive
    if not after.silences_no_more_than(before):
        return False
    if "file" in (before.extent, after.extent):
        return before.extent == "file" and old.home == new.home
    if old.code == new.code:
        return True
    same_place = old.entity == new.entity
    if (before.extent, after.extent) == ("line", "block"):
        if after.rules and after.rules <= _ABOUT_FUNCTIONS:
            return same_place
        return likeness(old.code, new.code) >= 0.8
    if same_place and before.extent == "block" and old.code[:1] == (b"func",):
        return True
    if same_place and new.code[:1] == (b"func",):
        return old.code[:1] == (b"func",)
    if _first_call(old.code) != _first_call(new.code) and old.code[:1] != (b"func",):
        narrowed = same_place and share_kept(new.code, old.code) == 1
        return narrowed or likeness(old.code, new.code) >= 0.8
    return (same_place and after.extent == "line") or likeness(old.code, new.code) >= 0.4


def _first_call(code: tuple[bytes, ...]) -> bytes:
    return code[code.index(b"(") - 1] if b"(" in code else b""


def moved_under_suppression(comparison: Comparison, *, whole_files_only: bool) -> Iterator[Finding]:
    """Lines that the linter used to see, and that now lie under a suppression that was there."""
    for files in comparison.by_folder.values():
        pairs = [comparison.sides(file) for file in files]
        wide = [
            (after, directive)
            for _, after in pairs
            if not after.header.generated and paths.is_source(after.path)
            for directive in directives(after.data)
            if directive.extent == "file" or (directive.extent == "block" and not whole_files_only)
        ]
        if not wide:
            continue
        exposed = _exposed([old for old, _ in pairs]) - _exposed([new for _, new in pairs])
        known = [d for old, _ in pairs for d in directives(old.data)]
        for source, directive in wide:
            covered = [_lines(d.covered) for d in known if directive.silences_no_more_than(d)]
            moved = (_lines(directive.covered) - sum(covered, Counter[bytes]())) & exposed
            if covered and moved:
                line = next(iter(moved)).decode(errors="replace")
                message = f"`{line}` moved under `{directive.text}`; move it back and fix it"
                snippet = f"{line} under {directive.text}"
                yield violation(Rule.SUPPRESSION, source.path, directive.line, snippet, message)


def _lines(text: bytes) -> Counter[bytes]:
    """The lines that are distinctive enough to follow: those with a call or a signature."""
    stripped = (line.strip() for line in text.split(b"\n"))
    return Counter(x for x in stripped if b"(" in x and len(x) > 12 and not x.startswith(b"//"))


def _exposed(sources: list[Source]) -> Counter[bytes]:
    lines: Counter[bytes] = Counter()
    for source in sources:
        covered = (_lines(d.covered) for d in directives(source.data) if d.extent != "line")
        lines += _lines(source.data) - sum(covered, Counter[bytes]())
    return lines
