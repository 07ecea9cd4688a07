"""`togi seal`."""

import functools
from pathlib import Path
from typing import Any

import click

from togi.cli.arguments import observer, read_options
from togi.cli.options import ParsedType, config_options, format_option
from togi.git.base import Target
from togi.git.repository import Repository
from togi.judge.seal.selection import Shard
from togi.report.output import show
from togi.workflows.sealing import seal
from togi.workflows.session import run_workflow


@click.command("seal")
@click.option("--ref", metavar="REF", help="Seal this branch or commit in place of HEAD.")
@click.option(
    "--shard",
    type=ParsedType("I/N", Shard.parse),
    default="1/1",
    help="Try only part I of N of the mutants, as one job of a CI matrix.",
)
@config_options
@format_option
def command(ref: str | None, shard: Shard, **cli_args: Any) -> int:
    """Mutation-test the lines that the branch changed.

    The branch is left as it is.

    Example: togi seal --base origin/main --shard 1/4
    """
    repository = Repository.find(Path.cwd())
    target = Target.named(repository, ref) if ref else None
    work, options = functools.partial(seal, shard=shard), read_options(cli_args)
    report = run_workflow(
        "seal", work, options, observer(cli_args), repository=repository, target=target
    )
    return show([report], cli_args["format"])
