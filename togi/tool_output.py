"""What a tool reported, before togi has placed it in a commit."""

import re
from dataclasses import dataclass, field

from togi.finding import Edit


@dataclass(frozen=True)
class Issue:
    """A finding as the tool gave it: `file` is relative to where the tool ran, or absolute."""

    rule_id: str
    file: str
    line: int
    message: str
    severity: str = ""
    end_line: int | None = None
    fix: tuple[Edit, ...] = ()

    def __post_init__(self) -> None:
        texts = (self.rule_id, self.file, self.message, self.severity)
        if not all(isinstance(text, str) for text in texts) or type(self.line) is not int:
            raise TypeError(
                "a finding needs text for its rule, file and message, and a line number"
            )
        if not re.fullmatch(".+/.+", self.rule_id) or not isinstance(self.end_line, int | None):
            raise ValueError(f"{self.rule_id!r} is not like tool/rule, or end_line is no number")


@dataclass
class ToolOutput:
    issues: list[Issue] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    compiled: bool = False  # Go compiled the packages and their tests for the tool, with no error
