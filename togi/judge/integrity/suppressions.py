"""Suppressions that are new, or that cover more than they did."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from togi.finding import Finding, squeeze
from togi.go import paths, tokens
from togi.go.package import SourceFile
from togi.golangci.directives import Directive, directives
from togi.judge.integrity.comparison import Comparison, fraction_kept, similarity
from togi.judge.integrity.rules import Rule

# These linters report at a function's first line, however much of the function is covered.
_ABOUT_FUNCTIONS = {
    "cyclop", "funlen", "gocognit", "gocyclo", "maintidx", "revive", "unparam", "unused",
}  # fmt: skip
_SEARCH_LIMIT = 200


class _Suppression(NamedTuple):
    path: str
    new_path: str  # both sides of a renamed file share it
    entity: str
    directive: Directive
    code: tuple[bytes, ...]  # the code that it covers; empty if that is the whole file


def new_suppressions(comparison: Comparison) -> Iterator[Finding]:
    old: list[_Suppression] = []
    new: list[_Suppression] = []
    for file in comparison.files:
        before, after = comparison.sides(file)
        if not after.header.generated:
            old += _suppressions(before, file.path)
            new += _suppressions(after, file.path)
    seen: Counter[tuple[str, str]] = Counter()
    for suppression in _unmatched(old, new):
        directive = suppression.directive
        first_line = squeeze(directive.covered.partition(b"\n")[0].decode(errors="replace"))
        code = "" if directive.extent == "file" else first_line
        snippet = f"{suppression.entity}: {code} {directive.text}"
        seen[suppression.path, snippet] += 1
        if seen[suppression.path, snippet] > 1:
            snippet += f" ({seen[suppression.path, snippet]})"
        message = (
            f"`{directive.text.splitlines()[0]}` is a new or wider suppression; "
            "remove it and fix what the linter reports"
        )
        place, evidence = (suppression.path, directive.line), b" ".join(suppression.code)
        yield Rule.SUPPRESSION.in_file(
            *place, snippet.lstrip(": "), message, suppression.entity, evidence
        )


def _suppressions(source: SourceFile, new_path: str) -> Iterator[_Suppression]:
    for directive in directives(source.data) if paths.is_source(source.path) else ():
        whole_file = directive.extent == "file"
        holder = None if whole_file else source.declaration_at(directive.covered_line)
        code = () if whole_file else tokens.tokens(directive.covered)
        kept = directive._replace(covered=directive.covered[:200])
        yield _Suppression(source.path, new_path, holder.name if holder else "", kept, code)


def _unmatched(old: list[_Suppression], new: list[_Suppression]) -> list[_Suppression]:
    """Each old suppression accounts for one new one, the closest matches first."""
    keys: tuple[Callable[[_Suppression], object], ...] = (
        lambda p: (p.new_path, p.entity, p.code),
        lambda p: p.code or p.new_path,
        lambda p: (p.new_path, p.entity),
        lambda p: p.entity or p.new_path,
        lambda p: p.directive.tool,
    )
    for key in keys:
        spare: dict[object, list[_Suppression]] = {}
        for suppression in old:
            spare.setdefault(key(suppression), []).append(suppression)
        remaining = []
        for suppression in new:
            candidates = spare.get(key(suppression), [])
            if match := next(
                (c for c in candidates[:_SEARCH_LIMIT] if _continues(c, suppression)), None
            ):
                candidates.remove(match)
            else:
                remaining.append(suppression)
        old, new = [suppression for group in spare.values() for suppression in group], remaining
    return new


def _continues(old: _Suppression, new: _Suppression) -> bool:
    before, after = old.directive, new.directive
    if not after.silences_no_more_than(before):
        return False
    if "file" in (before.extent, after.extent):
        return before.extent == "file" and old.new_path == new.new_path
    if old.code == new.code:
        return True
    same_place = old.entity == new.entity
    if (before.extent, after.extent) == ("line", "block"):
        if after.rules and after.rules <= _ABOUT_FUNCTIONS:
            return same_place
        return similarity(old.code, new.code) >= 0.8
    if same_place and before.extent == "block" and old.code[:1] == (b"func",):
        return True
    if same_place and new.code[:1] == (b"func",):
        return old.code[:1] == (b"func",)
    if _first_call(old.code) != _first_call(new.code) and old.code[:1] != (b"func",):
        narrowed = same_place and fraction_kept(new.code, old.code) == 1
        return narrowed or similarity(old.code, new.code) >= 0.8
    return (same_place and after.extent == "line") or similarity(old.code, new.code) >= 0.4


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
        exposed = _unsuppressed_lines([old for old, _ in pairs]) - _unsuppressed_lines(
            [new for _, new in pairs]
        )
        known = [d for old, _ in pairs for d in directives(old.data)]
        for source, directive in wide:
            covered = [_lines(d.covered) for d in known if directive.silences_no_more_than(d)]
            moved = (_lines(directive.covered) - sum(covered, Counter[bytes]())) & exposed
            if covered and moved:
                line = next(iter(moved)).decode(errors="replace")
                message = f"`{line}` moved under `{directive.text}`; move it back and fix it"
                snippet = f"{line} under {directive.text}"
                yield Rule.SUPPRESSION.in_file(source.path, directive.line, snippet, message)


def _lines(text: bytes) -> Counter[bytes]:
    """The lines that are distinctive enough to follow: those with a call or a signature."""
    stripped = (line.strip() for line in text.split(b"\n"))
    return Counter(x for x in stripped if b"(" in x and len(x) > 12 and not x.startswith(b"//"))


def _unsuppressed_lines(sources: list[SourceFile]) -> Counter[bytes]:
    lines: Counter[bytes] = Counter()
    for source in sources:
        covered = (_lines(d.covered) for d in directives(source.data) if d.extent != "line")
        lines += _lines(source.data) - sum(covered, Counter[bytes]())
    return lines
