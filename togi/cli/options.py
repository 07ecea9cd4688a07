"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import click

from togi.report.output import FORMATS
from togi.state.schema import Command, Duration

F = TypeVar("F", bound=Callable[..., Any])


class ParsedType(click.ParamType[Any]):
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


DURATION = ParsedType("duration", Duration.parse)
COMMAND = ParsedType("command", Command.parse)
FILE = ParsedType("file", lambda name: Path(name).absolute())

format_option = click.option(
    "--format", type=click.Choice(FORMATS), default="text", help="Output format."
)
config_options = together(
    click.option("--base", metavar="REF", help="Judge against the merge-base with REF."),
    click.option("--config", type=FILE, help="A settings file that overrides the usual ones."),
    click.option("--waivers", type=FILE, help="An extra file of waivers."),
    click.option("--accept-new-waivers", is_flag=True, help="Count waivers that the branch adds."),
    click.option(
        "--waivers-before",
        type=ParsedType("time", datetime.fromisoformat),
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
        help="Which findings block: all in touched code (entity, the default), "
        "new and worsened ones (worse), or only new ones (new).",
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
        help="Stop once agents have cost this much.",
    ),
    click.option(
        "--max-tokens",
        type=click.IntRange(1),
        metavar="N",
        help="Stop once agents have used this many tokens.",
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
        help="Most attempts by the agent (default 20).",
    ),
    click.option("--max-wall-clock", type=DURATION, help="Time limit for the run (default 30m)."),
    spending_options,
    click.option(
        "--allow-untested", is_flag=True, help="Let the agent edit packages that have no tests."
    ),
    click.option("--no-seal", is_flag=True, help="Skip the mutation tests, and exit 6."),
)
