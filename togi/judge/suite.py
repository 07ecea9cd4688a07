"""The tests that a change can affect, and whether they are as green as they were."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from togi import process
from togi.finding import Finding
from togi.go import paths, toolchain
from togi.go.impact import tested_folders
from togi.go.modules import Module
from togi.go.project import Project
from togi.go.tests.run import TestId, TestRun
from togi.judge.built_files import built_files
from togi.judge.tool_runner import ToolRunner
from togi.wording import counted

GATE = "test"
# Stands for a test command that prints no `go test -json` events.
WHOLE_COMMAND = TestId("", "the test command")
_SAID_KEPT = 1500
_PACKAGES = re.compile(r"\./.*\.\.\.")

Wrapper = Callable[[list[str], Module | None], list[str]]


def go_test(runner: ToolRunner, *ours: str) -> list[str]:
    """`go test` with the build tags, the user's own flags, and then our flags and packages."""
    configured = (runner.settings.test_command or ())[2:] if is_go_test(runner) else ()
    words = [word for word in configured if not _PACKAGES.fullmatch(word)]
    # What follows -args goes to the test binary.
    end = words.index("-args") if "-args" in words else len(words)
    return ["go", "test", *runner.tag_flags, *words[:end], *ours, *words[end:]]


def _test_argv(runner: ToolRunner, packages: Sequence[str], flags: Sequence[str] = ()) -> list[str]:
    """A configured `go test` gets our flags and packages. Any other command runs as written."""
    if not is_go_test(runner):
        return list(runner.settings.test_command or ())
    return [toolchain.go_program(), *go_test(runner, "-json", *flags, *packages)[1:]]


def run_tests(
    runner: ToolRunner,
    commit: str,
    folders: Iterable[str],
    flags: Sequence[str] = (),
    wrap: Wrapper | None = None,
    timeout: float | None = None,
    earlier: TestRun | None = None,
) -> TestRun:
    """Run these packages' tests, module by module. `wrap` can put the command in a sandbox."""
    run, project, took = TestRun(), runner.project(commit), (earlier or TestRun()).seconds
    groups = project.by_module(folders).items() if is_go_test(runner) else [(None, [])]
    try:
        for module, members in groups:
            # Go starts them in this order, and a slow one that starts last leaves cores idle.
            members.sort(key=lambda folder: -took.get(project.import_path(folder), 0))
            packages = buildable(runner, commit, module, members) if module else []
            if packages or module is None:
                argv = _test_argv(runner, packages, flags)
                argv = wrap(argv, module) if wrap else argv
                seconds = timeout or runner.settings.test_timeout
                _record(runner.execute(argv, commit, module, seconds), module, run)
    finally:
        runner.invalidate()
    return run


def failure_findings(run: TestRun, project: Project) -> list[Finding]:
    return [
        test_finding(test, "togi/test-failed", _failure(run, test), project)
        for test in run.failures
    ]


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
    wrap: Wrapper | None = None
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
        run = self._run_with_retry(self.start, fresh, lambda run: run.failures)
        self.baseline.outcomes |= run.outcomes
        self.baseline.seconds |= run.seconds
        return failure_findings(run, project)

    def verify(self, previous: str, commit: str, *, dropped_ok: bool = False) -> list[Finding]:
        """What keeps `commit` from being green, among the tests that it can have affected.

        With `dropped_ok`, a test that is gone is not a failure.
        """
        project = self.runner.project(commit)
        change = self.runner.change(previous, commit)
        folders = tested_folders(change, self.runner.project(previous), project)
        if not dropped_ok:
            self.establish(folders)
        packages = {self.runner.project(self.start).import_path(folder) for folder in folders}
        owed = {t for t in self.baseline.passed if t.package in packages or t == WHOLE_COMMAND}
        owed = set() if dropped_ok else owed
        present = [folder for folder in folders if project.package(folder).files]
        run = self._run_with_retry(commit, present, lambda r: [*r.failures, *(owed - r.passed)])
        self.latest = run
        if run.failures:
            return failure_findings(run, project)
        return [
            test_finding(test, "togi/test-lost", "passed before, and now did not run", project)
            for test in self._steady(owed - run.passed)
        ]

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
        return run_tests(
            self.runner, commit, folders, flags, self.wrap, self.timeout, self.baseline
        )

    def _steady(self, lost: set[TestId]) -> list[TestId]:
        """Those that still pass at the start: a subtest's name can hold a port or a time."""
        if any("/" in test.name for test in lost):
            lost &= self._run(self.start, self._folders(lost), "-count=1").passed
        return sorted(lost)

    def _folders(self, tests: Iterable[TestId]) -> set[str]:
        folders = (self.runner.project(self.start).folder_of(test.package) for test in tests)
        return {folder for folder in folders if folder is not None}


def is_go_test(runner: ToolRunner) -> bool:
    return (runner.settings.test_command or ("go", "test"))[:2] == ("go", "test")


def buildable(runner: ToolRunner, commit: str, module: Module, folders: list[str]) -> list[str]:
    """The packages that Go builds here, as arguments."""
    built = built_files(runner, commit, module, folders, runner.settings.build_tags)
    return [module.relative(folder) for folder in folders if built[folder]]


def _record(result: process.Result, module: Module | None, run: TestRun) -> None:
    known = len(run.outcomes)
    run.read(result.stdout)
    silent = len(run.outcomes) == known
    if result.stopped == "output" or (
        silent and not result.ok and (module or result.code == process.EXIT_NOT_FOUND)
    ):
        raise result.failure()
    if silent or not (result.ok or run.failures):
        run.outcomes[WHOLE_COMMAND] = "pass" if result.ok else "fail"
        run.output[WHOLE_COMMAND] = [str(result.failure())]


def _failure(run: TestRun, test: TestId) -> str:
    said = run.said_by(test) if test.name else run.build_output or run.said_by(test)
    lines = [line.strip() for line in said.splitlines()]
    told = "\n".join(line for line in lines if line and not line.startswith(("===", "---")))
    verb = "failed" if run.outcomes[test] == "fail" else "did not finish"
    return f"{verb}: {told[:_SAID_KEPT]}" if told else verb
