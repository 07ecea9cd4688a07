"""The rules' ids, and how a violation of one becomes a finding."""

from enum import StrEnum

from togi.finding import Finding, digest

GATE = "integrity"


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
        gate=GATE,
        rule_id=rule.value,
        file=path,
        line=line,
        snippet=snippet,
        message=message,
        entity=entity,
        evidence=digest(pinned.decode(errors="surrogateescape")),
    )
