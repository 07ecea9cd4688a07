"""`togi cycle`: spec-driven cycles."""

import functools
from pathlib import Path
from typing import Any

import click

from togi.cli.arguments import observer, read_options
from togi.cli.options import DURATION, FILE, spending_options
from togi.errors import EXIT_USAGE
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.report import cycle as views
from togi.report.output import print_json
from togi.report.terminal import say, say_check
from togi.state.schema import plain
from togi.workflows.cycle import setup
from togi.workflows.cycle.config import CONFIG_NAME, read_config, read_config_if_any
from togi.workflows.cycle.loop import CyclePlan, run_cycles
from togi.workflows.cycle.records import Records
from togi.workflows.cycle.schedule import schedule_phases
from togi.workflows.run_config import Options, own_layers
from togi.workflows.session import run_workflow

config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=FILE,
    help=f"Configuration file (default ./{CONFIG_NAME}).",
)
_format_option = click.option(
    "--format", type=click.Choice(["text", "json"]), default="text", help="Output format."
)


@click.group()
def command() -> None:
    """Run agents on specs in a loop, and keep what passes.

    Work is kept only if it passes both a review and togi's checks.

    Example: togi cycle run -n 3
    """


@command.command()
def init() -> None:
    """Write a configuration and a first spec. Nothing is overwritten.

    Example: togi cycle init
    """
    for path, written in setup.init():
        say(f"togi: wrote {path}" if written else f"togi: {path} exists, and is left as it is")
    say("next: edit them, then `togi cycle check` and `togi cycle run -n 1`", "bold")


@command.command()
@click.option("-n", "--cycles", type=click.IntRange(1), metavar="N", help="Stop after N cycles.")
@click.option(
    "-t", "--task", default="", metavar="TEXT", help="Run only tasks whose id contains TEXT."
)
@click.option("--dry-run", is_flag=True, help="List the tasks and their agents, and run nothing.")
@config_option
@click.option(
    "--max-iterations",
    type=click.IntRange(1),
    metavar="N",
    help="Most attempts in each cycle (default 20).",
)
@click.option("--max-wall-clock", type=DURATION, help="Time limit for each cycle (default 30m).")
@spending_options
@click.option("--verbose", is_flag=True, help="Print each gate's command.")
@_format_option
def run(
    cycles: int | None, task: str, dry_run: bool, config_path: Path | None, **cli_args: Any
) -> int:
    """Run cycles until stopped, or N of them.

    Example: togi cycle run -n 3 --task parser
    """
    if dry_run and cli_args["format"] != "text":
        raise click.UsageError("--dry-run prints only text")
    config = read_config(config_path)
    tasks = config.read_tasks(task)
    for warning in config.warnings(tasks):
        say(f"togi: note: {warning}", "yellow", err=True)
    if dry_run:
        metrics = views.CycleStats.of(
            Records(state_of(Repository.find(Path.cwd())), config)
        ).metrics
        for each in tasks:
            say(f"{each.id}: {each.title}\n{schedule_phases(config, each, metrics)}")
        return 0
    own = {"notifications": config.notifications, "test_command": config.test_command}
    # The branch as it is now is the base of what cycles add to it.
    options = read_options(cli_args | own).replace(base="HEAD")
    plan = CyclePlan(config, config_path or Path(CONFIG_NAME), tasks, cycles)
    report = run_workflow(
        "cycle", functools.partial(run_cycles, plan=plan), options, observer(cli_args)
    )
    if cli_args["format"] == "json":
        print_json(plain(report))
    else:
        for line in views.run_lines(report):
            say(*line)
    return report.exit_code


@command.command()
@config_option
def check(config_path: Path | None) -> int:
    """Check the configuration, the specs and the agents.

    No agent is started.

    Example: togi cycle check --config nightly.json
    """
    config, repository = read_config(config_path), Repository.find(Path.cwd())
    settings, _ = own_layers(repository, state_of(repository), Options()).resolve({})
    checks = list(setup.check(config, sandbox=settings.sandbox == "on"))
    for subject, state, detail in checks:
        say_check(state, subject, detail)
    return EXIT_USAGE if any(row.state == "problem" for row in checks) else 0


@command.command()
@config_option
@click.option("--export", type=FILE, help="Write a Markdown report to this file instead.")
@_format_option
def status(config_path: Path | None, export: Path | None, format: str) -> None:
    """Show the metrics, each agent's trust and past scores.

    Example: togi cycle status --export report.md
    """
    state = state_of(Repository.find(Path.cwd()))
    stats = views.CycleStats.of(Records(state, read_config_if_any(config_path)))
    if export:
        export.write_text(views.markdown(stats), encoding="utf-8")
        say(f"togi: wrote {export}")
    elif format == "json":
        print_json(stats.as_json())
    else:
        for line in views.status_lines(stats):
            say(*line)
