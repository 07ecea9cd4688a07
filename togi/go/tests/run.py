"""What `go test -json` says happened."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

TestStatus = Literal["pass", "fail", "skip", "unfinished"]
_OUTPUT_KEPT = 200  # lines of each test


class TestId(NamedTuple):
    """`name` is "" for the package as a whole, and holds a "/" for a subtest."""

    package: str
    name: str

    @property
    def top_level(self) -> str:
        return self.name.partition("/")[0]

    def __str__(self) -> str:
        return f"{self.name} in {self.package}" if self.name else self.package


@dataclass
class TestRun:
    outcomes: dict[TestId, TestStatus] = field(default_factory=dict)
    output: dict[TestId, list[str]] = field(default_factory=dict)  # of whatever did not pass
    build_output: str = ""
    unbuilt: set[TestId] = field(default_factory=set)  # packages whose tests did not compile
    # By package. Its tests' own times, since Go keeps those in a cached result.
    seconds: dict[str, float] = field(default_factory=dict)

    def having(self, *outcomes: TestStatus) -> set[TestId]:
        """Named tests with one of these outcomes."""
        return {test for test, seen in self.outcomes.items() if test.name and seen in outcomes}

    @property
    def passed(self) -> set[TestId]:
        return self.having("pass")

    @property
    def failures(self) -> list[TestId]:
        """The innermost of whatever failed: a subtest rather than its test or its package."""
        bad = [test for test, seen in self.outcomes.items() if seen in ("fail", "unfinished")]
        # A subtest's own name may hold slashes, so any shorter start of it may be its parent.
        parents = {
            TestId(test.package, "/".join(test.name.split("/")[:depth]))
            for test in bad
            for depth in range(test.name.count("/") + 1 if test.name else 0)
        }
        return sorted(set(bad) - parents)

    def failures_except(self, excused: Collection[TestId]) -> list[TestId]:
        """Code that does not build is never excused."""
        return [test for test in self.failures if test not in excused or test in self.unbuilt]

    def said_by(self, test: TestId) -> str:
        return "".join(self.output.get(test, []))

    def read(self, stream: bytes) -> None:
        """Take in more events. A later outcome replaces an earlier one."""
        for line in stream.splitlines():
            try:
                event = json.loads(line)
                action, elapsed = event["Action"], float(event.get("Elapsed", 0))
            except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
                continue
            test = TestId(str(event.get("Package", "")), str(event.get("Test", "")))
            if action in ("start", "run"):
                self.outcomes[test] = "unfinished"
                self.output.pop(test, None)
            elif action in ("pass", "fail", "skip"):
                self.outcomes[test] = action
                if event.get("FailedBuild"):
                    self.unbuilt.add(test)
                if action == "pass":
                    self.output.pop(test, None)
                if test.name == test.top_level != "":
                    self.seconds[test.package] = self.seconds.get(test.package, 0) + elapsed
            elif action == "build-output":
                self.build_output += str(event.get("Output"))
            elif action == "output":
                lines = self.output.setdefault(test, [])
                if len(lines) < _OUTPUT_KEPT:
                    lines.append(str(event.get("Output")))
