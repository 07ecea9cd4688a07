"""A build's options and its result."""

from dataclasses import dataclass, field
from typing import Literal

from togi.finding import Finding
from togi.go.tests.challenge_outcome import Kind, Status
from togi.go.tests.run import TestId
from togi.verdict import SCHEMA_VERSION, GateResult, NotAnalysed, SandboxSummary, Usage

Ending = Literal["ready_for_review", "needs_review", "blocked", "error", "interrupted"]
Origin = Literal["regression", "old-bug", "new-code", "unknown"]

ORIGINS: dict[Origin, str] = {
    "regression": "a regression: the test passes on the base",
    "old-bug": "an old bug: the test fails on the base too",
    "new-code": "in new code: the test does not build on the base",
    "unknown": "of unknown age: the test gives no answer on the base",
}


class NeedsReview(Exception):
    """The build cannot go on until a person has looked."""


@dataclass(frozen=True)
class AgentSpec:
    """With neither a name nor a command, the configured agent."""

    name: str | None = None
    command: tuple[str, ...] | None = None
    model: str | None = None


@dataclass(frozen=True, kw_only=True)
class BuildPlan:
    builds: bool  # False when the branch is challenged as it is
    repairs: bool
    builder: AgentSpec
    challenger: AgentSpec
    rounds: int
    hang_after: float
    race: bool
    leads: bool


@dataclass(frozen=True)
class Test:
    package: str
    name: str


@dataclass(kw_only=True)
class Observation:
    stage: str
    round: int
    passed: bool
    expected: Status | None = None  # how the challenge test ended
    reason: str | None = None
    tests: list[Test] = field(default_factory=list)  # those that passed


@dataclass(kw_only=True)
class Challenge:
    path: str
    package_dir: str
    package: str
    test_name: str
    line: int
    # "unsettled" until both of its runs agree.
    outcome: Literal["unsettled", "passed", "dropped", "failed", "repaired"] = "unsettled"
    kind: Kind | None = None
    origin: Origin | None = None
    summary: str = ""
    output: str = ""

    @property
    def test(self) -> TestId:
        return TestId(self.package, self.test_name)

    def __str__(self) -> str:
        origin = f" ({ORIGINS[self.origin]})" if self.origin else ""
        told = f": {self.summary}" if self.summary else ""
        return f"{self.test_name} in {self.path}: {self.outcome}{told}{origin}"


@dataclass(kw_only=True)
class BuildResult:
    """result.json. Its patches apply to `base`, which is HEAD as the run found it."""

    schema_version: int = SCHEMA_VERSION
    run_id: str = ""
    status: Ending = "error"
    verdict: str = ""  # the status again, under the name that togi's other reports give it
    reason: str = ""
    task: str
    directory: str = ""
    base: str | None = None
    merge_base: str | None = None  # where the challenged change starts
    builder: str | None = None
    challenger: str | None = None
    togi_version: str = ""
    go_version: str | None = None
    provider_versions: dict[str, str] = field(default_factory=dict)
    sandboxed: bool = False
    sandbox: SandboxSummary | None = None
    race_detector: bool = False
    started: str = ""
    finished: str = ""
    usage: Usage = field(default_factory=Usage)
    repair_attempted: bool = False
    challenge: Challenge | None = None  # the last of `challenges`
    challenges: list[Challenge] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    gates: list[GateResult] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    not_analysed: list[NotAnalysed] = field(default_factory=list)
    not_judged: list[str] = field(default_factory=list)  # uncommitted Go files
    notes: list[str] = field(default_factory=list)
    replay: list[str] = field(default_factory=list)  # lines of a shell script
    artifact_sha256: dict[str, str] = field(default_factory=dict)
