"""A build's report.md and result.json."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from togi.report.markdown import code, fenced, inline, table
from togi.state.ledger import Run
from togi.state.schema import plain
from togi.verdict import SANDBOX_CURE
from togi.workflows.build.record import ORIGINS, BuildResult, Challenge, Observation

_PATCHES = {
    "candidate.patch": "the builder's work before any repair",
    "changes.patch": "the final source; apply this or candidate.patch, never both",
    "tests.patch": "the challenge tests",
}
_ARTIFACTS = ("*.patch", "challenges/*.patch", "logs/**/*.jsonl", "report.md")
_COLUMNS = ("Round", "Stage", "Result", "Tests passed", "Why")
_CELL_LENGTH = 300


def publish(result: BuildResult) -> None:
    """result.json comes last, so that whoever sees it can rely on the rest."""
    run = Run(Path(result.directory))
    run.save("report.md", "\n\n".join(_sections(result)).encode(errors="replace") + b"\n")
    # The patch that waits for `togi land` goes away once it has landed.
    files = {path for pattern in _ARTIFACTS for path in run.folder.glob(pattern)} - {run.patch_path}
    result.artifact_sha256 = {
        path.relative_to(run.folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(files)
    }
    run.save("result.json", json.dumps(plain(result), indent=2).encode())


def _sections(result: BuildResult) -> Iterator[str]:
    yield f"# {result.status}"
    yield fenced(result.reason)
    yield "## Task"
    yield fenced(result.task)
    yield "\n".join(f"- {name}: {inline(value)}" for name, value in _facts(result) if value)
    for challenge in result.challenges:
        yield from _challenge(challenge)
    if result.observations:
        yield "## Checks"
        yield table(_COLUMNS, map(_row, result.observations))
    if result.notes:
        yield "## Notes"
        yield "\n".join(f"- {inline(note)}" for note in result.notes)
    if result.replay:
        yield "## Replay"
        yield "This runs in a new clone, with no sandbox, so read the patches first."
        yield code("\n".join(["(", "set -e", *result.replay, ")"]), "sh")


def _facts(result: BuildResult) -> Iterator[tuple[str, str | None]]:
    yield "Patches apply to", result.base
    yield "The change starts at", result.merge_base if result.merge_base != result.base else None
    yield "Builder", result.builder
    yield "Challenger", result.challenger
    yield "Go", result.go_version
    if sandbox := result.sandbox:
        yield "Test sandbox", f"on ({sandbox.name})" if result.sandboxed else "off"
        for name, limits in sandbox.agents.items():
            yield f"The program of {inline(name)} was confined by", limits
        if sandbox.outside_only:
            yield "Tests that pass only outside the sandbox", ", ".join(sandbox.outside_only)
            yield "To run them", SANDBOX_CURE
    yield "Race detector", "on" if result.race_detector else "off"
    yield "Left out, as uncommitted", ", ".join(result.not_judged)
    yield "Not analysed by a gate", ", ".join(sorted({item.file for item in result.not_analysed}))
    for name, what in _PATCHES.items():
        path = Path(result.directory, name)
        if path.exists():
            yield f"`{name}`", what if path.stat().st_size else "empty"


def _challenge(challenge: Challenge) -> Iterator[str]:
    yield f"## {inline(challenge.test_name)}: {challenge.outcome}"
    origin = f" The fault is {ORIGINS[challenge.origin]}." if challenge.origin else ""
    yield f"The test is in {inline(challenge.path)}.{origin}"
    if told := challenge.output or challenge.summary:
        yield fenced(told)


def _row(seen: Observation) -> list[str]:
    outcome = seen.expected or ("pass" if seen.passed else "fail")
    why = (seen.reason or "")[:_CELL_LENGTH]
    return [str(seen.round or ""), seen.stage, outcome, str(len(seen.tests) or ""), why]
