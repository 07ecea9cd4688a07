"""The message of a fix's commit: what was fixed, by whom, and which checks ran."""

from collections.abc import Sequence

from togi.verdict import FixSummary, Report
from togi.wording import counted

_LISTED = 50
TOOLS = "the tools' own fixes"


def fix_message(report: Report, summary: FixSummary, authors: Sequence[str]) -> str:
    fixed = summary.fixed
    subject = (
        f"Fix {counted(len(fixed), 'finding')}" if fixed else "Add the tests that were missing"
    )
    listed = [f"- {f.file}: {' '.join(f.message.split())[:200]} ({f.rule_id})" for f in fixed]
    if len(listed) > _LISTED:
        listed[_LISTED:] = [f"- and {len(listed) - _LISTED} more"]
    trailers = {
        "Fixed-by": authors,
        "Checked-by": _checks(report, summary),
        "Togi-Run": [report.run_id],
    }
    closing = [f"{name}: {', '.join(values)}" for name, values in trailers.items() if values]
    paragraphs = ([f"togi: {subject}"], listed, closing)
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def is_by_tools_alone(message: str) -> bool:
    """Whether a message from `fix_message` says that no agent had a part in the fix."""
    return message.rpartition("\n\n")[2].startswith(f"Fixed-by: {TOOLS}\n")


def _checks(report: Report, summary: FixSummary) -> list[str]:
    checks = [gate.gate for gate in report.gates]
    checks.append(
        counted(summary.tests_passed, "test") if summary.verified else "no tests (unverified)"
    )
    if report.seal and report.seal.status != "skipped":
        checks.append(f"mutation tests ({report.seal.status})")
    return checks
