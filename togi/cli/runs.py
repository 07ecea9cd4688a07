"""`togi status`, `togi land` and `togi resume`: past and stopped runs."""

import functools
from pathlib import Path
from typing import Any

import click

from togi.cli.arguments import observer, read_options
from togi.cli.options import fixing_options, format_option
from togi.errors import UsageError
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.report.output import show
from togi.report.runs import UNATTENDED, show_runs
from togi.report.terminal import say
from togi.state.ledger import Ledger
from togi.workflows.session import run_workflow


def _here() -> tuple[Repository, Ledger]:
    repository = Repository.find(Path.cwd())
    return repository, Ledger(state_of(repository))


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@click.option("--all", "every", is_flag=True, help="List the stored runs.")
@format_option
def status(run_id: str | None, every: bool, format: str) -> None:
    """Show the newest report, or that of RUN.

    Example: togi status --format json
    """
    _, ledger = _here()
    named = ledger.find(run_id) if run_id else None
    if every:
        show_runs([named] if named else ledger.runs(), format)
        return
    reports = (report for report in ledger.reports() if report.kind not in UNATTENDED)
    report = named.report() if named else next(reports, None)
    if report:
        report.holds_work = ledger.find(report.run_id).holds_work
        show([report], format)
    others = [run for run in ledger.runs() if not (report and run.id == report.run_id)]
    for run in (run for run in others if run.is_live or run.holds_work):
        doing = "is still running" if run.is_live else f"holds work; `togi land {run.id}` lands it"
        say(f"togi: the {run.kind} run {run.id} {doing}", err=True)
    if named and report is None:
        why = "is still running" if named.is_live else "was killed"
        raise UsageError(f"the run {named.id} {why}, and so has no report")
    if report is None:
        raise UsageError("no report yet; `togi run --report-only` makes one")


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("--discard", is_flag=True, help="Throw the work away instead.")
@format_option
def land(run_id: str, discard: bool, **cli_args: Any) -> int:
    """Commit the work that a run kept to its branch.

    If the branch has moved since the run, the work is judged again first.

    Example: togi land 20270102T090000
    """
    from togi.workflows import land as landing

    repository, ledger = _here()
    run = ledger.find(run_id)
    if discard:
        for line in landing.discard(repository, run):
            say(f"togi: {line}", err=cli_args["format"] != "text")
        return 0
    target, options = landing.target_and_options(repository, run)
    work = functools.partial(landing.land, run=run)
    report = run_workflow(
        "land", work, options, observer(cli_args), repository=repository, target=target
    )
    return show([report], cli_args["format"])


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@fixing_options
@format_option
def resume(run_id: str | None, **cli_args: Any) -> int:
    """Continue a fix that was stopped.

    The limits on time, attempts and spending start again.

    Example: togi resume --max-iterations 40
    """
    from togi.workflows import land as landing
    from togi.workflows.fix import fix

    repository, ledger = _here()
    run = ledger.find(run_id) if run_id else landing.stopped_fix(repository, ledger)
    if run.kind != "fix":
        raise UsageError(f"only a fix can be resumed, and {run.id} is a {run.kind} run")
    target, options = landing.target_and_options(repository, run)
    options = options.overridden_by(read_options(cli_args))
    work = functools.partial(fix, resumed=run)
    report = run_workflow(
        "fix", work, options, observer(cli_args), repository=repository, target=target
    )
    return show([report], cli_args["format"])
