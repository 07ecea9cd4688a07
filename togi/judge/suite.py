"""The tests that a change can affect, and whether they are as green as they were."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from togi.finding import Finding
from togi.go import paths
from togi.go.affected_tests import tested_folders
from togi.go.project import Project
from togi.go.tests.run import TestId, TestRun
from togi.judge.test_runner import WHOLE_COMMAND, TestRunner
from togi.judge.tool_runner import ToolRunner
from togi.wording import counted

GATE = "test"
_SAID_KEPT = 1500


def test_finding(test: TestId, rule_id: str, what: str, project: Project) -> Finding:
    """A finding at the test's own `func` line, where it has one."""
    folder = project.folder_of(test.package)
    files = sorted(project.package(folder).files) if folder is not None else []
    file, line = next(iter(files), "."), 1
    declaration = re.compile(rb"(?m)^func %s\(" % re.escape(test.top_level.encode()))
    for path in filter(paths.is_test, files if test.name else ()):
        source = project.tree.read(path) or b""
        if match := declaration.search(source):
            file, line = path, source.count(b"\n", 0, match.start()) + 1
            break
    return Finding(
        gate=GATE,
        rule_id=rule_id,
        file=file,
        line=line,
        snippet=str(test),
        entity=test.top_level,
        message=f"{test.name or test.package} {what}",
        page="keep-the-build-green",
    )


@dataclass
class Suite:
    """Remembers which tests passed at `start`, and holds later commits to that."""

    runner: ToolRunner
    start: str
    timeout: float | None = None  # in place of the test_timeout setting
    baseline: TestRun = field(default_factory=TestRun)
    latest: TestRun = field(default_factory=TestRun)  # of the commit that was verified last
    flaky: set[TestId] = field(default_factory=set)
    _known: set[str] = field(default_factory=set)

    def establish(self, folders: Collection[str]) -> list[Finding]:
        """Run these packages at the start, with one retry. Returns what failed."""
        project = self.runner.project(self.start)
        fresh = {f for f in set(folders) - self._known if project.package(f).files}
        if not fresh and (self._known or not self.runner.settings.test_command):
            return []
        self._known |= {*fresh, "/"}
        run = self._run_with_retry(self.start, fresh, self._failures)
        if self.runner.is_confined and self.runner.may_run_outside(self.start):
            self._find_outside_only(run)
        self.baseline.outcomes |= run.outcomes
        self.baseline.seconds |= run.seconds
        return self._findings(run, project)

    def establish_for(self, previous: str, commit: str) -> None:
        """Call this before any gate runs the tests of `commit`, so that it compares fairly."""
        if self.runner.is_confined:
            self.establish(self._affected(previous, commit))

    def verify(self, previous: str, commit: str, *, dropped_ok: bool = False) -> list[Finding]:
        """What keeps `commit` from being green, among the tests that it can have affected.

        With `dropped_ok`, a test that is gone is not a failure.
        """
        project = self.runner.project(commit)
        folders = self._affected(previous, commit)
        if not dropped_ok:
            self.establish(folders)
        packages = {self.runner.project(self.start).import_path(folder) for folder in folders}
        owed = {t for t in self.baseline.passed if t.package in packages or t == WHOLE_COMMAND}
        owed = set() if dropped_ok else owed
        present = [folder for folder in folders if project.package(folder).files]
        start = self.runner.project(self.start)
        first_tests = (
            f for f in present if project.package(f).has_tests > start.package(f).has_tests
        )
        TestRunner(self.runner, commit, self.timeout).compile_ahead(first_tests)
        run = self._run_with_retry(
            commit, present, lambda r: [*self._failures(r), *(owed - r.passed)]
        )
        self.latest = run
        if findings := self._findings(run, project):
            return findings
        return [
            test_finding(test, "togi/test-lost", "passed before, and now did not run", project)
            for test in self._steady(owed - run.passed)
        ]

    def _affected(self, previous: str, commit: str) -> set[str]:
        projects = self.runner.project(previous), self.runner.project(commit)
        return set(tested_folders(self.runner.change(previous, commit), *projects))

    def _failures(self, run: TestRun) -> list[TestId]:
        return run.failures_except(self.runner.outside_only)

    def _findings(self, run: TestRun, project: Project) -> list[Finding]:
        return [
            test_finding(test, "togi/test-failed", _failure(run, test), project)
            for test in self._failures(run)
        ]

    def _find_outside_only(self, inside: TestRun) -> None:
        """Run outside the sandbox what failed or was skipped in it, to learn whose fault it is."""
        failed, skipped = inside.failures, inside.having("skip")
        if not (failed or skipped):
            return
        names = "|".join(sorted({test.top_level for test in skipped}))
        tests = TestRunner(self.runner, self.start, self.timeout, rights="user")
        # A crash hides the tests after it, so after a failure all of them run.
        flags = [] if failed else [f"-run=^({names})$"]
        outside = tests.run_suite(self._folders([*failed, *skipped]), flags)
        passed = {test for test, status in outside.outcomes.items() if status == "pass"}
        unreached = {test for test in outside.passed if "/" not in test.name} - set(inside.outcomes)
        self.runner.outside_only |= unreached | passed & {*failed, *skipped}

    def _run_with_retry(
        self, commit: str, folders: Collection[str], trouble: Callable[[TestRun], list[TestId]]
    ) -> TestRun:
        self.runner.run.emit("suite:start", f"testing {counted(len(folders), 'package')}")
        run = self._run(commit, folders)
        if (suspects := trouble(run)) and not run.build_output:
            folders = self._folders(suspects) or folders
            again = self._run(commit, folders, "-count=1")
            self.flaky |= run.having("fail", "unfinished") & again.passed
            retried = {test.package for test in again.outcomes}
            run.outcomes = {t: o for t, o in run.outcomes.items() if t.package not in retried}
            run.outcomes |= again.outcomes
            run.output |= again.output
        self.runner.run.emit("suite:finish", passed=len(run.passed), failed=len(run.failures))
        return run

    def _run(self, commit: str, folders: Iterable[str], *flags: str) -> TestRun:
        return TestRunner(self.runner, commit, self.timeout).run_suite(
            folders, flags, self.baseline
        )

    def _steady(self, lost: set[TestId]) -> list[TestId]:
        """Those that still pass at the start: a subtest's name can hold a port or a time."""
        if any("/" in test.name for test in lost):
            lost &= self._run(self.start, self._folders(lost), "-count=1").passed
        return sorted(lost)

    def _folders(self, tests: Iterable[TestId]) -> set[str]:
        folders = (self.runner.project(self.start).folder_of(test.package) for test in tests)
        return {folder for folder in folders if folder is not None}


def _failure(run: TestRun, test: TestId) -> str:
    said = run.said_by(test) if test.name else run.build_output or run.said_by(test)
    lines = [line.strip() for line in said.splitlines()]
    told = "\n".join(line for line in lines if line and not line.startswith(("===", "---")))
    verb = "failed" if run.outcomes[test] == "fail" else "did not finish"
    return f"{verb}: {told[:_SAID_KEPT]}" if told else verb
