"""A report for a person: findings as a compiler gives them, then the verdict and what to do."""

import itertools
import re
from collections.abc import Iterator, Sequence

from togi.finding import BUILD_ERROR, Finding
from togi.verdict import INTEGRITY, SANDBOX_CURE, FixSummary, Report, SandboxSummary, SealSummary
from togi.wording import counted

Line = tuple[str, str | None]  # text and style

_NAMES_SHOWN = 10
_FIX_ADVICE = {
    "tools": "`togi fix` applies the tools' own fixes and lands one commit; then push again",
    "agent": "`togi fix` has your agent fix these and lands one commit; then push again",
    "unset-agent": "fix these by hand, or have an agent do it with `togi fix --agent NAME`",
    "person": "fix these by hand and commit; `togi fix` cannot fix them all",
}


def lines(report: Report) -> Iterator[Line]:
    yield from _findings(report.findings)
    for error in dict.fromkeys(gate.error for gate in report.gates if gate.error):
        names = ", ".join(gate.gate for gate in report.gates if gate.error == error)
        if error not in report.reason:  # the headline has the reason
            yield f"{names}: errored: {_without_repeats(error)}", "red"
    for gate in report.gates:
        yield from ((f"{gate.gate}: note: {warning}", "dim") for warning in gate.warnings)
    yield from _unjudged(report)
    for waiver in report.waivers:
        what = f"{waiver.rule_id} in {waiver.file} [{waiver.fingerprint[:12]}]: {waiver.reason}"
        if waiver.status == "used":
            yield f"waived: {what} ({waiver.author})", "dim"
        else:
            yield f"not counted without --accept-new-waivers, as this branch adds it: {what}", None
    yield from _fix(report.fix) if report.fix else ()
    yield from _seal(report.seal) if report.seal else ()
    yield from sandbox_lines(report.sandbox) if report.sandbox else ()
    yield headline(report), "green" if report.exit_code == 0 or report.is_clean_fix else "red"
    yield from ((f"note: {note}", None) for note in report.notes)
    yield from ((f"next: {step}", "bold") for step in _next_steps(report))


def headline(report: Report) -> str:
    parts = []
    if report.diff:
        judged = report.diff
        named = "" if judged.base_ref == judged.merge_base else f"{judged.base_ref} "
        parts.append(f"{judged.ref} against {named}({judged.merge_base[:8]})")
    if blocking := report.counts.get("blocking"):
        parts.append(counted(blocking, "blocking finding"))
    parts += [report.reason] if report.reason else []
    if report.gates and not report.tests_ran:
        parts.append("no tests ran")
    return f"togi: {report.verdict}: {'; '.join(parts)}"


def _without_repeats(error: str) -> str:
    """Drop a line that only restates an earlier one, as a tool's parting message often does."""
    kept: list[str] = []
    for line in error.split("\n"):
        # A digit before the message may be a file's line, which makes it another error.
        restated = re.fullmatch(r"\D*?error: (.+)", line, re.IGNORECASE)
        if not (restated and any(earlier.endswith(restated[1]) for earlier in kept)):
            kept.append(line)
    return "\n".join(kept)


def _findings(findings: Sequence[Finding]) -> Iterator[Line]:
    for (file, entity), group in itertools.groupby(findings, lambda f: (f.file, f.entity)):
        if entity:
            yield f"{file}: in {entity}:", "bold"
        for finding in group:
            tags = [finding.rule_id, finding.mark, *([] if finding.blocking else ["not blocking"])]
            about = f"({', '.join(tags)}) [{finding.fingerprint[:12]}]"
            yield f"{finding.place}: {finding.severity}: {finding.message} {about}", None
            alike = [o for o in finding.occurrences if o.message == finding.message]
            if alike:
                numbers = _some([str(other.line) for other in alike])
                yield f"    +{len(alike)} more at line{'s' * (len(alike) > 1)} {numbers}", None
            for other in finding.occurrences:
                if other.message != finding.message:
                    yield f"{finding.file}:{other.line}: {finding.severity}: {other.message}", None
    if findings:
        yield "", None


def _unjudged(report: Report) -> Iterator[Line]:
    groups: dict[tuple[str, str], list[str]] = {}
    for item in report.not_analysed:
        groups.setdefault((item.gate, item.reason), []).append(item.file)
    for (gate, reason), files in groups.items():
        yield f"not analysed by {gate} ({reason}): {_some(files)}", "yellow"
    if report.not_judged:
        yield f"not judged (uncommitted): {_some(report.not_judged)}", "yellow"


def _fix(fix: FixSummary) -> Iterator[Line]:
    yield from ((f"fixed: {finding}", None) for finding in fix.fixed[:_NAMES_SHOWN])
    if len(fix.fixed) > _NAMES_SHOWN:
        yield f"fixed: {len(fix.fixed) - _NAMES_SHOWN} more", None
    yield from ((f"stuck: {why}", "red") for why in fix.stuck)
    for label, names in (
        ("skipped tests", fix.skipped_tests),
        ("flaky tests", fix.flaky_tests),
        ("edited, but run by no test", fix.untested_functions),
    ):
        if names:
            yield f"{label}: {_some(names)}", "yellow"
    if fix.iterations:
        spent = [counted(fix.iterations, "attempt")]
        spent += [counted(fix.usage.tokens, "token")] if fix.usage.tokens else []
        spent += [f"${fix.usage.cost_usd:.2f}"] if fix.usage.cost_usd else []
        yield f"agent {fix.agent}: {', '.join(spent)}", None
    if fix.landing.commit:
        yield f"landed {fix.landing.commit[:12]}{'' if fix.verified else ' (unverified)'}", "green"


def _seal(seal: SealSummary) -> Iterator[Line]:
    counts = [f"{count} {name.replace('_', ' ')}" for name, count in seal.counts.items() if count]
    yield f"seal: {'; '.join(filter(None, [seal.status, ', '.join(counts), seal.reason]))}", None
    yield from ((f"seal: note: {note}", "dim") for note in seal.notes)


def sandbox_lines(sandbox: SandboxSummary) -> Iterator[Line]:
    what = " and ".join(sandbox.confined)
    if sandbox.name == "off":
        yield f"sandbox: off, so {what} ran with your rights", "yellow"
    else:
        yield f"sandbox: {sandbox.name} confined {what}", "dim"
    for name, limits in sandbox.agents.items():
        how = "ran with your rights" if limits == "nothing" else f"was confined by {limits}"
        yield f"sandbox: the agent {name} itself {how}", "dim"
    if sandbox.outside_only:
        names = _some(sandbox.outside_only)
        yield f"sandbox: these tests pass only outside it, and checked nothing: {names}", "yellow"
        yield f"sandbox: to run them, {SANDBOX_CURE}", "yellow"


def _next_steps(report: Report) -> Iterator[str]:
    blockers = [finding for finding in report.findings if finding.blocking]
    if report.fix and report.fix.landing.commit and not report.pushing:
        again = " again" if report.kind == "fix" else ""
        yield f"the new commit is not pushed yet; push{again} with `git push`"
    if report.holds_work:
        yield f"the verified work is kept; `togi land {report.run_id}` lands it"
    if report.kind == "fix" and report.verdict in ("rails", "interrupted"):
        yield "`togi resume` carries on"
    errored = [gate for gate in report.gates if gate.error]
    if any(not gate.timed_out for gate in errored):
        yield "fix the cause of the error above and run again; `togi doctor` checks the tools"
    if errored or not blockers:
        return
    does_not_build = any(finding.rule_id == BUILD_ERROR for finding in blockers)
    violations = [finding for finding in blockers if finding.gate == INTEGRITY]
    if violations:
        approve = f"togi waive {violations[0].fingerprint[:12]} --reason TEXT"
        yield f"undo the integrity violation, or approve it with `{approve}`"
    elif does_not_build:
        yield "fix the build error first, since it hides other findings"
    elif report.kind == "check" and "fix_needs" in report.details:
        yield _FIX_ADVICE[report.details["fix_needs"]]
    marks = {finding.mark for finding in blockers}
    if "new" not in marks and not does_not_build:
        scope = "new" if "worse" in marks else "worse"
        yield f'only old findings block; `--scope {scope}` or `scope = "{scope}"` lets them through'
    if pages := list(dict.fromkeys(finding.page for finding in blockers if finding.page)):
        others = f" (also {_some(pages[1:])})" if pages[1:] else ""
        yield f"`togi wiki show {pages[0]}` explains{others}"


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
