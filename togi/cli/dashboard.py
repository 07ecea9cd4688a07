"""`togi dashboard`."""

import threading
from pathlib import Path

import click

from togi.cli.cycle import config_option
from togi.dashboard import PORT, require_extra
from togi.dashboard.page_data import PageData
from togi.git.identity import main_checkout, state_of
from togi.git.repository import Repository
from togi.report.terminal import say
from togi.workflows.cycle.config import read_config_if_any
from togi.workflows.cycle.records import Records


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=PORT,
    help=f"Port to listen on (default {PORT}); 0 picks a free one.",
)
@config_option
def command(port: int, config_path: Path | None) -> None:
    """Serve a live page of runs, agents and specs.

    Example: togi dashboard --port 4000
    """
    require_extra()
    from togi.dashboard.server import serving

    repository = Repository.find(Path.cwd())
    records = Records(state_of(repository), read_config_if_any(config_path))
    with serving(PageData(main_checkout(repository).name, records), port) as address:
        say(f"togi: the dashboard is at {address}")
        threading.Event().wait()
