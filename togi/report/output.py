"""Printing reports in the format that was asked for."""

import json
from collections.abc import Sequence

from togi.report import text
from togi.report.terminal import say
from togi.state.schema import plain
from togi.verdict import Report

FORMATS = ("text", "json", "sarif", "rdjson", "github")
_BEST_TO_WORST = (0, 6, 5, 1, 3, 2, 4, 130)


def show(reports: Sequence[Report], format: str) -> int:
    """Print the reports, and return the exit code of the one with the worst verdict."""
    if not reports:
        return 0
    worst = max(reports, key=lambda report: _BEST_TO_WORST.index(report.exit_code))
    if format == "text":
        for report in reports:
            for line, style in text.lines(report):
                say(line, style)
    elif format == "json":
        others = [report for report in reports if report is not worst]
        print_json(plain(worst) | ({"other_refs": plain(others)} if others else {}))
    else:
        from togi.report import formats

        if format == "github":
            print(*formats.github(reports), sep="\n")
        else:
            print_json(formats.sarif(reports) if format == "sarif" else formats.rdjson(reports))
    return worst.exit_code


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2), flush=True)
