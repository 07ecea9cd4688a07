"""togi's own judgement of a cycle's work, which no score can overrule."""

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from togi.agents.briefs_cycle import Level
from togi.errors import ToolError
from togi.git.change import Change
from togi.go import paths
from togi.golangci.config import CONFIG_NAMES
from togi.judge.judgement import Judgement
from togi.judge.suite import Suite
from togi.workflows.session import Session

_CI_FILES = (
    ".github/workflows/*", ".github/actions/*", ".gitlab-ci.yml", ".circleci/*", ".buildkite/*",
    ".ci/*", ".travis.yml", "Jenkinsfile", "azure-pipelines.yml",
)  # fmt: skip
_OBJECTIONS_SHOWN = 30


@dataclass
class CheckResult:
    objections: list[str]
    gates: dict[str, str] = field(default_factory=dict)
    tests_passed: int = 0

    def for_reviewer(self) -> dict[str, object]:
        return {
            "gates": self.gates,
            "tests that passed": self.tests_passed,
            "objections, any of which refuses the work": self.objections[:_OBJECTIONS_SHOWN],
        }


class CycleChecks:
    def __init__(self, session: Session, protected: Collection[str]) -> None:
        """`protected` has the configuration and the specs folder, which no agent may edit."""
        self._session, self._protected = session, protected
        self._suite = Suite(session.runner, session.range.head)

    def check(self, start: str, commit: str, level: Level = "autonomous") -> CheckResult:
        change = self._session.runner.change(start, commit)
        if not change.files:
            return CheckResult(["no file changed"])
        if forbidden := list(self._forbidden_edits(change, level)):
            return CheckResult(forbidden)
        self._suite.establish_for(start, commit)
        judgement = self._session.judge.judge(start, commit)
        found = CheckResult(
            [f"{f.mark} finding at {f}" for f in judgement.blockers if f.mark != "inherited"],
            {gate.gate: gate.status for gate in judgement.gates},
        )
        # The findings stay out of the run's report: work that has any is undone.
        self._session.run.emit("findings:count", count=len(found.objections))
        try:
            self._test(start, commit, judgement, found)
        except ToolError as error:
            # A tool that fails is nobody's fault, unless the work can have broken it.
            if not (found.objections or any(_configures_tools(f.path) for f in change.files)):
                raise
            found.objections.append(str(error))
        return found

    def _test(self, start: str, commit: str, judgement: Judgement, found: CheckResult) -> None:
        if judgement.errors:
            raise ToolError("; ".join(judgement.errors))
        failures = self._suite.verify(start, commit, dropped_ok=True)
        found.objections += map(str, failures)
        found.tests_passed = len(self._suite.latest.passed)
        self._session.report.tests_ran |= bool(failures or found.tests_passed)

    def _forbidden_edits(self, change: Change, level: Level) -> Iterator[str]:
        for file in change.files:
            if any(self._is_protected(path) for path in file.paths):
                yield f"{file.path}: no agent may edit the cycle's configuration or specs"
            elif level != "autonomous" and any(map(_is_ci, file.paths)):
                yield f"{file.path}: a {level} agent may not edit CI configuration"
            elif level == "supervised" and file.new_path is None:
                yield f"{file.path}: a supervised agent may not delete files"

    def _is_protected(self, path: str) -> bool:
        return path in self._protected or (
            path.endswith(".md") and paths.folder_of(path) in self._protected
        )


def _configures_tools(path: str) -> bool:
    return paths.is_module_file(path) or posixpath.basename(path) in CONFIG_NAMES


def _is_ci(path: str) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in _CI_FILES)
