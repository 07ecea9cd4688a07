"""The state of a build: the source, the challenge tests, and the files that show them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from togi.go import paths
from togi.go.affected_tests import tested_folders
from togi.go.tests.challenge_outcome import Status
from togi.go.tests.run import TestId
from togi.judge.suite import Suite
from togi.judge.tool_runner import ToolRunner
from togi.workflows.build.record import (
    BuildPlan,
    BuildResult,
    Challenge,
    NeedsReview,
    Observation,
    Test,
)
from togi.workflows.build.replay import Replay
from togi.workflows.patching import patched
from togi.workflows.session import Session


@dataclass
class BuildRun:
    """`source` never holds a challenge test, so the gates and the suite cannot run one."""

    session: Session
    plan: BuildPlan
    result: BuildResult
    suite: Suite
    replay: Replay
    source: str
    round: int = 0
    tests: dict[str, bytes] = field(default_factory=dict)  # the patch that adds each, by path

    @property
    def runner(self) -> ToolRunner:
        return self.session.runner

    @property
    def head(self) -> str:
        return self.session.range.head

    @property
    def kept(self) -> list[Challenge]:
        return [c for c in self.result.challenges if c.outcome != "dropped"]

    def affected(self, old: str, new: str) -> set[str]:
        """The packages of `new` whose tests can behave differently."""
        projects = self.runner.project(old), self.runner.project(new)
        folders = tested_folders(self.runner.change(old, new), *projects)
        return {folder for folder in folders if projects[1].package(folder).files}

    def changed_code(self) -> list[str]:
        change = self.runner.change(self.session.range.merge_base, self.source)
        return list(filter(paths.is_source, change.by_new_path))

    def patched(self, commit: str, patch: bytes) -> str:
        if made := patched(self.runner, commit, patch) if patch else commit:
            return made
        raise NeedsReview(f"a patch of this run does not apply to {commit[:12]}")

    def with_tests(self, source: str) -> str:
        return self.patched(source, b"".join(self.tests.values()))

    def save_patch(self, name: str, commit: str) -> str:
        return self.session.run.save(name, self.runner.change(self.head, commit).patch())

    def advance(self, source: str) -> None:
        """Make `source`, which has passed its checks, the current source."""
        self.source = source
        self.save_patch("changes.patch", source)

    def save_tests(self) -> None:
        self.session.run.save("tests.patch", b"".join(self.tests.values()))

    def save_log(self, stage: str, events: bytes) -> None:
        """A stage that runs more than once has one log."""
        name = f"logs/round-{self.round}/{stage}.jsonl" if self.round > 1 else f"logs/{stage}.jsonl"
        path = self.session.run.folder / name
        self.session.run.save(name, (path.read_bytes() if path.exists() else b"") + events)

    def observe(
        self,
        stage: str,
        problems: Iterable[str] = (),
        passing: Iterable[TestId] = (),
        expected: Status | None = None,
    ) -> None:
        reason = "; ".join(list(problems)[:5]) or None
        self.result.observations.append(
            Observation(
                stage=stage,
                round=self.round,
                passed=reason is None,
                expected=expected,
                reason=reason,
                tests=[Test(*test) for test in sorted(passing)],
            )
        )
        said = f"{stage}: {expected or ('fail' if reason else 'pass')}"
        self.session.run.emit("build:stage", said, stage=stage, passed=reason is None)
