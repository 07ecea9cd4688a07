"""Verdicts, and the report that every run ends with."""

from typing import Any, Literal

from togi.finding import Finding
from togi.record import Record

SCHEMA_VERSION = 1

Verdict = Literal[
    "merge-ready", "findings", "blocked", "rails", "errored", "unverified", "unsealed"
]
EXIT_CODES: dict[str, int] = {
    "merge-ready": 0,
    "findings": 1,
    "blocked": 2,
    "rails": 3,
    "errored": 4,
    "unverified": 5,
    "unsealed": 6,
    "interrupted": 130,
    "landed": 0,
    "completed": 0,
    "ready_for_review": 0,
    "needs_review": 1,
    "error": 3,
}
INTEGRITY = "integrity"
SANDBOX_CURE = (
    "let in the variables, paths or ports that are needed, under [sandbox_allow] in your own "
    'settings, or set `sandbox = "off"` there'
)


class Usage(Record):
    """What an agent spent, as far as its program reports it."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=self.cost_usd + other.cost_usd,
        )


class Range(Record):
    """What was judged: `head` against `merge_base`."""

    ref: str
    head: str
    base_ref: str
    base_commit: str
    merge_base: str


class GateResult(Record, frozen=False):
    """How one gate fared."""

    gate: str
    status: Literal["passed", "findings", "errored"] = "passed"
    duration_ms: int = 0
    reused: bool = False  # no tool had to run
    timed_out: bool = False
    observed_version: str | None = None
    warnings: list[str] = []
    error: str | None = None


class NotAnalysed(Record):
    """A changed Go file that a gate could not examine."""

    file: str
    gate: str
    reason: str


class WaiverUse(Record):
    """A waiver that a report lists."""

    fingerprint: str
    rule_id: str
    file: str
    reason: str
    author: str
    status: Literal["used", "added-by-branch"]


class Landing(Record, frozen=False):
    """Whether a fix reached the branch."""

    status: Literal["not-needed", "complete", "blocked"] = "not-needed"
    commit: str | None = None
    error: str | None = None


class FixSummary(Record, frozen=False):
    """What a fix did."""

    agent: str | None = None
    usage: Usage = Usage()
    iterations: int = 0
    fixed: list[Finding] = []
    stuck: list[str] = []  # why each stuck batch was given up
    verified: bool = True  # False when no test could vouch for the fixes
    tests_passed: int = 0
    skipped_tests: list[str] = []
    flaky_tests: list[str] = []
    untested_functions: list[str] = []
    landing: Landing = Landing()


class SealSummary(Record, frozen=False):
    """What the mutants showed."""

    status: Literal["sealed", "unsealed", "skipped"]
    reason: str = ""
    sandboxed: bool = False
    # Mutants by outcome: killed, survived, timed_out, not_compiled, uncovered, untested, waived.
    counts: dict[str, int] = {}
    score: float | None = None
    notes: list[str] = []


class SandboxSummary(Record, frozen=False):
    """What was confined in a run that started an agent, or ran code that nobody had read."""

    name: str = ""  # bubblewrap, Landlock, sandbox-exec or off
    confined: list[str] = []  # agents' code, mutants or both, in words
    agents: dict[str, str] = {}  # what confined each agent's own program, or "nothing"
    outside_only: list[str] = []  # tests that pass only outside, and so checked nothing


class Report(Record, frozen=False, unlisted=("pushing",)):
    """The end of a run, as it is stored and shown."""

    schema_version: int = SCHEMA_VERSION
    run_id: str
    kind: str  # check, staged, warm, install, fix, land, seal, build, challenge or cycle
    verdict: str  # a Verdict, "interrupted", "landed", or a status of `togi build`
    reason: str = ""  # why the run stopped, where the findings do not say
    started_at: str
    finished_at: str = ""
    diff: Range | None = None
    gates: list[GateResult] = []
    findings: list[Finding] = []
    counts: dict[str, int] = {}
    waivers: list[WaiverUse] = []
    not_analysed: list[NotAnalysed] = []
    not_judged: list[str] = []  # uncommitted Go files
    tests_ran: bool = False
    notes: list[str] = []
    fix: FixSummary | None = None
    seal: SealSummary | None = None
    sandbox: SandboxSummary | None = None
    details: dict[str, Any] = {}  # a build's or a cycle's own summary
    holds_work: bool = False  # `togi land` can take it
    pushing: bool = False

    @property
    def is_clean_fix(self) -> bool:
        """A fix that left nothing blocking and nothing unlanded, sealed or not."""
        landed = self.fix is not None and self.fix.landing.status == "complete"
        unverified = self.verdict == "unverified" and landed and not self.counts.get("blocking")
        return self.kind == "fix" and (unverified or self.verdict in ("merge-ready", "unsealed"))

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]
