"""One small deliberate mistake in a Go file."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "boundary", "negation", "connective", "arithmetic", "statement", "return", "error", "probe"
]


@dataclass(frozen=True, kw_only=True)
class Mutant:
    """A "probe" changes nothing. It marks a statement, to learn whether any test gets there."""

    path: str
    line: int
    entity: str
    kind: Kind
    start: int  # the bytes of the expression or statement that it replaces
    end: int
    replacement: bytes
    operator: int = 0  # the byte at which an arithmetic operator stands
    before: str = ""  # as it is shown to a person
    after: str = ""

    @property
    def is_probe(self) -> bool:
        return self.kind == "probe"

    @property
    def is_expression(self) -> bool:
        return self.kind in ("boundary", "negation", "connective", "arithmetic")

    def applied_to(self, source: bytes) -> bytes:
        """The file with this mistake alone."""
        original = source[self.start : self.end]
        if self.is_expression:
            new = self.replacement
        elif self.kind == "statement":
            # The old code stays, dead, so that its variables and imports are still in use.
            new = b"if false { %s }" % original
        else:
            new = b"if true { %s }; %s" % (self.replacement, original)
        return source[: self.start] + new + source[self.end :]
