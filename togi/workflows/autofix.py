"""The tools' own fixes, for the findings in scope and no others."""

import functools
import os
from collections.abc import Iterable, Sequence

from togi import process
from togi.finding import Edit, Finding
from togi.go import paths, toolchain
from togi.golangci.formatter_cap import CAPPED
from togi.judge.tool_runner import ToolRunner
from togi.workflows.commit_message import TOOLS
from togi.workflows.fix_progress import FixProgress

_TRIALS = 16
# One fix can uncover the next, as a formatter reports only one place in a file.
_ROUNDS = 5


def apply_tool_fixes(progress: FixProgress) -> None:
    """Try them all at once, then in halves, so that one bad fix does not cost the others."""
    pending = [
        sorted({finding.anchor for finding in _fixable(progress, progress.judgement.blockers)})
    ]
    for _ in range(_TRIALS):
        if not pending:
            return
        anchors = pending.pop()
        chosen = [f for f in _fixable(progress, progress.judgement.blockers) if f.anchor in anchors]
        if not chosen:
            continue
        commit, applied = _fix_in_rounds(progress, chosen)
        if refusals := progress.refusals(commit, applied):
            progress.session.run.emit("autofix:refused", reasons=refusals)
            half = len(anchors) // 2
            pending += [anchors[half:], anchors[:half]] if half else []
        else:
            progress.session.run.emit(
                "autofix:kept", f"applied {len(applied)} of the tools' own fixes"
            )
            progress.advance(commit, TOOLS)


def _fixable(progress: FixProgress, findings: Iterable[Finding]) -> list[Finding]:
    gates = {gate.name for gate in progress.session.judge.gates if "autofix" in gate.fix_policy}
    return [finding for finding in findings if finding.fix and finding.gate in gates]


def _fix_in_rounds(progress: FixProgress, chosen: list[Finding]) -> tuple[str, list[Finding]]:
    left_out = {f.anchor for f in progress.judgement.blockers} - {f.anchor for f in chosen}
    commit, applied = progress.commit, []
    for _ in range(_ROUNDS):
        commit = _apply(progress, commit, chosen)
        applied += chosen
        chosen = [
            f
            for f in _fixable(progress, progress.judge(commit).blockers)
            if f.anchor not in left_out
        ]
        if not chosen:
            break
    return commit, applied


def _apply(progress: FixProgress, commit: str, findings: Sequence[Finding]) -> str:
    runner = progress.session.runner
    root, base = runner.checkout(commit), runner.project(progress.session.range.merge_base).tree
    runner.invalidate()
    for path in {finding.file for finding in findings}:
        before = (root / path).read_bytes()
        source = _edited(before, [f.fix for f in findings if f.file == path])
        original = base.read(path) or b""
        # Formatting a file that was unformatted before would reach beyond the branch's own code.
        if paths.is_go(path) and (not original or _is_formatted(runner, original)):
            source = _formatted(runner, source)
        # gofmt and the fixes end lines with a line feed alone. Only a formatter may insist on that.
        insists = any(f.file == path and f.rule_id in CAPPED for f in findings)
        if before.count(b"\r\n") * 2 > before.count(b"\n") and not insists:
            source = _with_line_feeds(source).replace(b"\n", b"\r\n")
        (root / path).write_bytes(source)
    return runner.workspace.snapshot(commit, TOOLS)


def _edited(source: bytes, fixes: Sequence[tuple[Edit, ...]]) -> bytes:
    """Apply each fix whole, or not at all if it overlaps an earlier one."""
    edits: set[Edit] = set()
    for fix in fixes:
        fresh = set(fix) - edits
        if not any(a.start <= b.end and b.start <= a.end for a in fresh for b in edits):
            edits |= fresh
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end), reverse=True):
        source = source[: edit.start] + edit.text.encode("latin-1") + source[edit.end :]
    return source


@functools.cache
def _gofmt() -> str:
    return os.path.join(toolchain.go_settings("GOROOT")["GOROOT"], "bin", "gofmt")


def _with_line_feeds(source: bytes) -> bytes:
    return source.replace(b"\r\n", b"\n")


def _is_formatted(runner: ToolRunner, source: bytes) -> bool:
    return _formatted(runner, source) == _with_line_feeds(source)


def _formatted(runner: ToolRunner, source: bytes) -> bytes:
    result = process.run([_gofmt()], cwd=runner.workspace.path, stdin=source, timeout=60)
    return result.stdout if result.ok else source
