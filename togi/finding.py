"""The one record that gates, integrity, failing tests and surviving mutants all become."""

import hashlib
import posixpath
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from togi.record import Record

Severity = Literal["error", "warning", "info"]
Mark = Literal["new", "worse", "inherited"]
MARKS: tuple[Mark, ...] = ("new", "worse", "inherited")
BUILD_ERROR = "golangci-lint/typecheck"  # the rule id of code that does not compile

# Go's unicode.IsSpace, which unlike Python's leaves out U+001C to U+001F.
_SPACE = re.compile(r"[^\S\x1c-\x1f]+")


def digest(*fields: str) -> str:
    """SHA-256 over length-prefixed fields, so that no two lists share a digest."""
    total = hashlib.sha256()
    for text in fields:
        data = text.encode(errors="surrogateescape")
        total.update(len(data).to_bytes(8, "big") + data)
    return total.hexdigest()


def squeeze(text: str) -> str:
    return _SPACE.sub(" ", text).strip(" ")


class Edit(NamedTuple):
    """Part of a tool's own fix: new text for a byte range of the finding's file."""

    start: int
    end: int
    text: str


class Occurrence(Record):
    """A further place with the same fingerprint."""

    line: int
    end_line: int | None = None
    entity: str = ""
    message: str = ""
    anchor: str = ""


class Finding(Record, unlisted=("fix",)):
    """One problem at one place."""

    gate: str
    language: str = "go"
    rule_id: str
    severity: Severity = "error"
    file: str
    line: int
    end_line: int | None = None
    snippet: str = ""
    occurrences: tuple[Occurrence, ...] = ()
    message: str
    fingerprint: str = ""  # always derived; a field so that it is stored and shown
    entity: str = ""  # the declaration that holds it, such as "Cart.Total"
    mark: Mark = "new"
    blocking: bool = True
    measure: int | None = None  # a size that can get worse, such as a complexity
    evidence: str = ""  # a digest of whatever else a waiver must pin, such as a test's body
    page: str | None = None
    fix: tuple[Edit, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "file", posixpath.normpath(self.file))
        fingerprint = digest(self.gate, self.rule_id, self.file, squeeze(self.snippet))
        object.__setattr__(self, "fingerprint", fingerprint)

    @property
    def anchor(self) -> str:
        """Its identity for a waiver: unlike the fingerprint, it survives a move to another file."""
        place = self.entity or posixpath.basename(self.file)
        parts = (self.gate, self.rule_id, place, squeeze(self.snippet), self.evidence)
        return digest(*parts)[:32]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def __str__(self) -> str:
        return f"{self.place}: {self.message} ({self.rule_id})"


def breaks_build(findings: Iterable[Finding]) -> bool:
    return any(finding.rule_id == BUILD_ERROR for finding in findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.file, f.line, f.gate, f.rule_id, f.fingerprint))


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each fingerprint: the earliest that blocks, with the rest as occurrences."""
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(in_order(findings), key=lambda f: not f.blocking):
        groups.setdefault(finding.fingerprint, []).append(finding)
    return in_order(
        first.replace(
            mark=min((f.mark for f in (first, *rest)), key=MARKS.index),
            occurrences=tuple(
                Occurrence(
                    line=f.line,
                    end_line=f.end_line,
                    entity=f.entity,
                    message=f.message,
                    anchor=f.anchor,
                )
                for f in rest
            ),
        )
        for first, *rest in groups.values()
    )
