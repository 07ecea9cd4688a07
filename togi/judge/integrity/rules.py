"""The rules' ids, and how a violation of one becomes a finding."""

from enum import StrEnum

from togi.finding import Finding, digest
from togi.go.declarations import Declaration
from togi.verdict import INTEGRITY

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

    def in_file(
        self,
        path: str,
        line: int,
        snippet: str,
        message: str,
        entity: str = "",
        evidence: bytes = b"",
    ) -> Finding:
        """`snippet` tells a file's violations apart. A waiver lapses when `evidence` changes."""
        return Finding(
            gate=INTEGRITY,
            rule_id=self.value,
            file=path,
            line=line,
            snippet=snippet,
            message=message,
            entity=entity,
            evidence=digest(evidence.decode(errors="surrogateescape")),
        )

    def at(
        self, code: Declaration, what: str, cure: str, line: int = 0, snippet: str = ""
    ) -> Finding:
        """A violation in a declaration. `what` goes on from the declaration's name."""
        said, place = f"{code.name} {what}", (code.path, line or code.line)
        return self.in_file(
            *place, snippet or said, f"{said}; {cure}", code.name, evidence_of(code)
        )

    def in_test(
        self, test: Declaration, what: str, line: int = 0, cure: str = _MAKE_IT_PASS
    ) -> Finding:
        """A violation in a test. All those of one rule in one test share a fingerprint."""
        return self.at(test, what, cure, line, f"test {test.name}")


def hidden(path: str, what: str, cure: str, line: int = 1, evidence: bytes = b"") -> Finding:
    """A violation of `togi/hidden-code`."""
    return Rule.HIDDEN_CODE.in_file(path, line, what, f"{what}; {cure}", "", evidence)


def evidence_of(declaration: Declaration | None) -> bytes:
    """A declaration's code without its layout and comments."""
    return b" ".join(declaration.tokens) if declaration else b""
