"""How one run of a challenge test ended, and whether the code under test is to blame."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from togi.finding import squeeze
from togi.go import paths
from togi.go.tests.run import TestId, TestRun

Status = Literal["pass", "fail", "absent", "inconclusive"]
Kind = Literal["assertion", "panic", "race", "hang"]

_CRASH = re.compile(r"(?m)^(?:panic|fatal error): .*")
_FRAME = re.compile(r"(?m)^\s+(/.+\.go):(\d+)(?: \+0x.*)?$")
_GOROUTINE = re.compile(r"(?m)^goroutine \d+ .*(?:\n.+)+")
_ACCESS = re.compile(r"(?mi)^(?:previous )?(?:atomic )?(?:read|write) at 0x.*(?:\n.+)+")
_MESSAGE = re.compile(r"(?m)^ {4}\S+\.go:\d+: .*(?:\n {8}.*)*")
_FRAMING = re.compile(r"\s*(=== [A-Z]+ |--- [A-Z]+: |FAIL\b|PASS$|exit status \d+$)")
# What differs between two runs that fail in the same way.
_NOISE = re.compile(
    r"0x[0-9a-f]+|(?:\d+(?:\.\d+)?(?:ns|µs|ms|s|m|h))+\b|m=[+-][\d.]+|\d{4}[-/]\d\d[-/]\d\d"
    r"|\d\d:\d\d:\d\d(?:\.\d+)?|(?:127\.0\.0\.1|localhost|\[::1?\]):\d+|/[^/\s]*\d{6,}"
    r"|/togi-\w{8}"  # the sandbox's temporary folder
)
_SHOWN = 4000


@dataclass(frozen=True)
class ChallengeResult:
    """Two are equal when they tell the same story, whatever their addresses and timings."""

    status: Status
    kind: Kind | None = None
    signature: frozenset[str] = frozenset()
    summary: str = field(default="", compare=False)
    output: str = field(default="", compare=False)
    built: bool = True


def read_outcome(stream: bytes, test: TestId, checkout: Path, path: str) -> ChallengeResult:
    """From the events of a run of `test` alone. `path` is its file within `checkout`."""
    run = TestRun()
    run.read(stream)
    if run.build_output and test not in run.outcomes:
        said = run.build_output.strip()[:_SHOWN]
        return ChallengeResult("inconclusive", summary=f"it does not build: {said}", built=False)
    if test not in run.outcomes:
        return ChallengeResult("absent", summary="it never ran")
    if skipped := run.having("skip"):
        return ChallengeResult("inconclusive", summary=f"{min(skipped).name} was skipped")
    if not run.failures:
        return ChallengeResult("pass")
    return _Failure(_printed(stream), checkout, path).outcome(run, test)


@dataclass(frozen=True)
class _Failure:
    printed: str
    checkout: Path
    path: str

    def outcome(self, run: TestRun, test: TestId) -> ChallengeResult:
        # Only a binary that lives to the end says this, so a logged "panic:" is no crash.
        survived = "\nFAIL\n" in self.printed
        crash = None if survived else next(reversed(list(_CRASH.finditer(self.printed))), None)
        if "race detected during execution of test" in self.printed or (
            crash and "WARNING: DATA RACE" in self.printed
        ):
            start = max(self.printed.find("WARNING: DATA RACE"), 0)
            return self._blame("race", "a data race", _ACCESS.findall(self.printed), start)
        if crash:
            return self._crash(crash)
        if not survived:
            return ChallengeResult(
                "inconclusive", summary="the process ended in the middle of the test"
            )
        if run.outcomes[test] != "fail":
            return ChallengeResult("inconclusive", summary="it passed, but its package failed")
        return self._assertion(run)

    def _assertion(self, run: TestRun) -> ChallengeResult:
        said = [line for line in self.printed.splitlines() if not _FRAMING.match(line)]
        # `t` indents what it reports. The rest is the code's own logging, which is free to vary.
        reported = {_NOISE.sub("", line) for line in said if line.startswith("    ")}
        signature = frozenset(reported | {test.name for test in run.failures})
        messages = _MESSAGE.findall("".join(map(run.said_by, run.failures))) or ["it failed"]
        summary = " ".join(line for line in messages[-1].split("\n") if not _FRAMING.match(line))
        output = textwrap.dedent("\n".join(said))[-_SHOWN:]
        return ChallengeResult("fail", "assertion", signature, squeeze(summary)[:300], output)

    def _crash(self, crash: re.Match[str]) -> ChallengeResult:
        stacks = _GOROUTINE.findall(self.printed, crash.end())
        if crash[0].startswith("panic: test timed out"):
            tests_own = [stack for stack in stacks if f"{self.checkout / self.path}:" in stack]
            return self._blame("hang", "a hang", tests_own, crash.start())
        said = crash[0].partition(" [recovered")[0]
        return self._blame("panic", said, stacks[:1], crash.start())

    def _blame(self, kind: Kind, what: str, stacks: list[str], start: int) -> ChallengeResult:
        """A find only if one of the stacks was last in the repository's production code."""
        output = self.printed[start : start + _SHOWN].replace(f"{self.checkout}/", "")
        places = filter(None, map(self._innermost, stacks))
        culprit = next((place for place in places if not paths.is_test(place[0])), None)
        if culprit is None:
            summary = f"{what} in the test itself, not in the code under test"
            return ChallengeResult("inconclusive", summary=summary, output=output)
        place = ":".join(culprit)
        # Where a race or a busy loop is caught differs from run to run.
        signature = frozenset([place] if kind == "panic" else [])
        return ChallengeResult("fail", kind, signature, f"{what[:300]} at {place}", output)

    def _innermost(self, stack: str) -> tuple[str, str] | None:
        for file, line in _FRAME.findall(stack):
            inner = file.removeprefix(f"{self.checkout}/")
            if inner != file and not paths.is_vendored(inner):
                return inner, line
        return None


def _printed(stream: bytes) -> str:
    """All of it, since a TestRun keeps too little of a long run to show how it ended."""
    events = (json.loads(line) for line in stream.splitlines() if line.startswith(b'{"Time"'))
    return "".join(event.get("Output", "") for event in events)
