"""Reading golangci-lint's JSON report."""

import base64
import json
import re
from typing import Any

from togi.errors import ToolError
from togi.finding import BUILD_ERROR, Edit
from togi.go.compiler import compiler_issues
from togi.tool_output import Issue, ToolOutput

_UNUSED_EXCLUSION = re.compile("Skipped 0 issues|match no issues")


def read_report(text: str) -> ToolOutput:
    # Unless it is told otherwise, golangci-lint follows the object with a summary.
    document, _ = json.JSONDecoder().raw_decode(text.lstrip())
    report = document.get("Report") or {}
    if report.get("Error"):
        raise ToolError(f"golangci-lint failed: {report['Error']}")
    warnings = (warning["Text"] for warning in report.get("Warnings") or ())
    # That an exclusion went unused means nothing when only some packages were linted.
    output = ToolOutput(warnings=[text for text in warnings if not _UNUSED_EXCLUSION.search(text)])
    for item in document["Issues"] or ():
        rule_id, message, place = f"golangci-lint/{item['FromLinter']}", item["Text"], item["Pos"]
        # A failed build comes as one issue, on the first line of the package or on its import.
        quoted = message.removesuffix(")") if message.startswith("could not import") else message
        inner = compiler_issues(quoted) if rule_id == BUILD_ERROR else []
        severity = "error" if rule_id == BUILD_ERROR else item.get("Severity") or ""
        own = Issue(rule_id, place["Filename"], place["Line"], message, severity, None, _fix(item))
        output.issues += inner or [own]
    return output


def _fix(issue: dict[str, Any]) -> tuple[Edit, ...]:
    first: Any = next(iter(issue.get("SuggestedFixes") or ()), {})
    return tuple(
        Edit(edit["Pos"], edit["End"], base64.b64decode(edit["NewText"] or "").decode("latin-1"))
        for edit in first.get("TextEdits") or ()
    )
