"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import click

from togi.report.output import FORMATS
from togi.state.schema import Command, Duration

F = TypeVar("F", bound=Callable[..., Any])


class Parsed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


DURATION = Parsed("duration", Duration.parse)
COMMAND = Parsed("command", Command.parse)
FILE = Parsed("file", lambda name: Path(name).absolute())

format_option = click.option(
    "--format", type=click.Choice(FORMATS), default="text", help="How to print the report."
)
config_options = together(
    click.option("--base", metavar="REF", help="Judge against the merge-base with REF."),
    click.option("--config", type=FILE, help="Settings that outrank the usual files."),
    click.option("--waivers", type=FILE, help="A further file of waivers."),
    click.option("--accept-new-waivers", is_flag=True, help="Count waivers that the branch adds."),
    click.option(
        "--waivers-before",
        type=Parsed("time", datetime.fromisoformat),
        help="Ignore waivers approved at or after this ISO 8601 time.",
    ),
)
judging_options = together(
    config_options,
    click.option(
        "--gate", "gates", metavar="NAME", multiple=True, help="Run only this gate; repeatable."
    ),
    click.option(
        "--with-gate",
        "extra_gates",
        metavar="NAME",
        multiple=True,
        help="Run this gate too; repeatable.",
    ),
    click.option(
        "--scope",
        type=click.Choice(["entity", "worse", "new"]),
        help="Block on every finding in touched code (default), on worse and new, or on new.",
    ),
    click.option(
        "--no-shortcuts", is_flag=True, help="Run each tool on everything, at both commits."
    ),
    click.option("--verbose", is_flag=True, help="Print each gate's command."),
    format_option,
)
spending_options = together(
    click.option(
        "--max-cost",
        type=click.FloatRange(0, min_open=True),
        metavar="USD",
        help="Stop at this cost.",
    ),
    click.option(
        "--max-tokens", type=click.IntRange(1), metavar="N", help="Stop at this many tokens."
    ),
)
fixing_options = together(
    click.option("--agent", metavar="NAME", help="The agent that fixes what the tools cannot."),
    click.option(
        "--agent-command", type=COMMAND, help="Your own agent; it gets the brief on stdin."
    ),
    click.option("--model", metavar="NAME", help="The agent's model."),
    click.option(
        "--max-iterations",
        type=click.IntRange(1),
        metavar="N",
        help="Attempts allowed (default 20).",
    ),
    click.option("--max-wall-clock", type=DURATION, help="Time allowed (default 30m)."),
    spending_options,
    click.option("--allow-untested", is_flag=True, help="Admit an agent where there are no tests."),
    click.option("--no-seal", is_flag=True, help="Skip the mutation tests, and exit 6."),
)
