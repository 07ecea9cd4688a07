"""Reports for programs: SARIF, reviewdog's rdjson, and GitHub's workflow commands."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import togi
from togi.finding import Finding
from togi.report.text import headline
from togi.verdict import Report

_SARIF_STATES = {"new": "new", "worse": "updated", "inherited": "unchanged"}


def sarif(reports: Sequence[Report]) -> dict[str, Any]:
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [_sarif_run(report) for report in reports],
    }


def rdjson(reports: Sequence[Report]) -> dict[str, Any]:
    diagnostics: list[dict[str, Any]] = [
        {
            "message": finding.message,
            "location": {"path": finding.file, "range": {"start": {"line": finding.line}}},
            "severity": _level(finding, "ERROR", "WARNING", "INFO"),
            "code": {"value": finding.rule_id},
        }
        for report in reports
        for finding in _every_place(report)
    ]
    errors = (error for report in reports for error in _errors(report))
    diagnostics += [{"message": error, "severity": "ERROR"} for error in errors]
    return {"source": {"name": "togi"}, "diagnostics": diagnostics}


def github(reports: Sequence[Report]) -> Iterator[str]:
    for report in reports:
        for finding in _every_place(report):
            file, title = (_escaped(text, "%\r\n:,") for text in (finding.file, finding.rule_id))
            level = _level(finding, "error", "warning", "notice")
            where = f"file={file},line={finding.line},title={title}"
            yield f"::{level} {where}::{_escaped(finding.message)}"
        yield from (f"::error title=togi::{_escaped(error)}" for error in _errors(report))
        yield f"::notice title=togi::{_escaped(headline(report))}"


def _sarif_run(report: Report) -> dict[str, Any]:
    seen: dict[str, int] = {}
    results = []
    for finding in _every_place(report):
        seen[finding.fingerprint] = nth = seen.get(finding.fingerprint, 0) + 1
        place = {
            "artifactLocation": {
                "uri": quote(finding.file, errors="surrogateescape"),
                "uriBaseId": "%SRCROOT%",
            },
            "region": {"startLine": finding.line},
        }
        results.append(
            {
                "ruleId": finding.rule_id,
                "level": _level(finding, "error", "warning", "note"),
                "message": {"text": finding.message},
                "locations": [{"physicalLocation": place}],
                "baselineState": _SARIF_STATES[finding.mark],
                "fingerprints": {"togi/v1": finding.fingerprint},
                "partialFingerprints": {"togi/v1": f"{finding.fingerprint}:{nth}"},
            }
        )
    rules = [{"id": rule} for rule in sorted({finding.rule_id for finding in report.findings})]
    notices = [{"level": "error", "message": {"text": error}} for error in _errors(report)]
    return {
        "tool": {"driver": {"name": "togi", "version": togi.__version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not notices, "toolExecutionNotifications": notices}
        ],
        "results": results,
    }


def _every_place(report: Report) -> Iterator[Finding]:
    for finding in report.findings:
        yield finding
        yield from (finding.replace(line=o.line, message=o.message) for o in finding.occurrences)


def _errors(report: Report) -> list[str]:
    """A failure that no finding explains must not read as a clean run."""
    if errors := [f"{gate.gate}: {gate.error}" for gate in report.gates if gate.error]:
        return errors
    explained = report.is_clean_fix or any(finding.blocking for finding in report.findings)
    if report.verdict in ("errored", "error") or (report.exit_code and not explained):
        return [report.reason or (report.seal and report.seal.reason) or headline(report)]
    return []


def _level(finding: Finding, error: str, warning: str, info: str) -> str:
    """Whatever blocks is an error, so that a consumer's own fail level agrees with the verdict."""
    return error if finding.blocking else info if finding.severity == "info" else warning


def _escaped(text: str, special: str = "%\r\n") -> str:
    return "".join(
        quote(char, safe="", errors="replace")
        if char in special or not char.isprintable()
        else char
        for char in text
    )
