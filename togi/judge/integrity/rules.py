"""The rules' ids, and how a violation of one becomes a finding."""

from enum import StrEnum
from typing import TYPE_CHECKING

from togi.finding import Finding, digest
from togi.verdict import INTEGRITY

if TYPE_CHECKING:
    from togi.go.outline import Declaration

_MAKE_IT_PASS = "make the test pass, or update what it expects"


class Rule(StrEnum):
    SUPPRESSION = "togi/new-suppression"
    LINT_CONFIG = "togi/golangci-config-change"
    HIDDEN_CODE = "togi/hidden-code"
    TEST_DISCOVERY = "togi/test-discovery"
    TEST_SKIPPED = "togi/test-skipped"
    TEST_ASSERTIONS = "togi/test-assertions"
    TEST_RUN = "togi/test-run"
    # The rest apply only to an agent's batch.
    TEST_BEHAVIOR = "togi/test-behavior"
    TEST_FIXTURE = "togi/test-fixture"
    TEST_AWARE = "togi/test-aware-code"
    PROTECTED_FILE = "togi/protected-file"
    DISCARDED_ERROR = "togi/discarded-error"
    DEAD_CODE = "togi/dead-code-kept"
    LOGIC_DROPPED = "togi/logic-dropped"
    EXPORTED_API = "togi/exported-api"
    SYNTAX = "togi/syntax-error"


def violation(
    rule: Rule,
    path: str,
    line: int,
    snippet: str,
    message: str,
    entity: str = "",
    pinned: bytes = b"",
) -> Finding:
    """`snippet` tells it from the file's other violations; a waiver holds while `pinned` does."""
    return Finding(
        gate=INTEGRITY,
        rule_id=rule.value,
        file=path,
        line=line,
        snippet=snippet,
        message=message,
        entity=entity,
        evidence=digest(pinned.decode(errors="surrogateescape")),
    )


def hidden(path: str, what: str, cure: str, line: int = 1, pinned: bytes = b"") -> Finding:
    return violation(Rule.HIDDEN_CODE, path, line, what, f"{what}; {cure}", "", pinned)


def within(
    declaration: "Declaration", rule: Rule, what: str, cure: str, line: int = 0, snippet: str = ""
) -> Finding:
    said, place = f"{declaration.name} {what}", (declaration.path, line or declaration.line)
    message = f"{said}; {cure}"
    return violation(rule, *place, snippet or said, message, declaration.name, pin(declaration))


def about(
    test: "Declaration", rule: Rule, what: str, line: int = 0, cure: str = _MAKE_IT_PASS
) -> Finding:
    """A test breaks each rule once, in however many ways."""
    return within(test, rule, what, cure, line, f"test {test.name}")


def pin(declaration: "Declaration | None") -> bytes:
    return b" ".join(declaration.tokens) if declaration else b""
