"""The list of stored runs."""

from collections.abc import Sequence

from togi.errors import UsageError
from togi.report.output import print_json
from togi.report.terminal import say
from togi.state.ledger import Run
from togi.verdict import SCHEMA_VERSION

UNATTENDED = ("warm", "install")  # kinds whose reports nobody waits for


def show_runs(runs: Sequence[Run], format: str) -> None:
    if format == "json":
        shown = ("id", "kind", "state", "holds_work")
        listed = [{key: getattr(run, key) for key in shown} for run in runs]
        print_json({"schema_version": SCHEMA_VERSION, "runs": listed})
    elif format == "text":
        for run in runs:
            say(f"{run.id}  {run.kind:9}  {run.state}{'  holds work' * run.holds_work}")
    else:
        raise UsageError(
            f"the list of runs cannot be printed as {format}; use `--format text` or `json`"
        )
