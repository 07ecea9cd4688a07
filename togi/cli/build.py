"""`togi build` and `togi challenge`, which have statuses and exit codes of their own."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import click

from togi.cli.arguments import observer, read_options
from togi.cli.options import COMMAND, DURATION, judging_options, spending_options, together
from togi.errors import TogiError
from togi.report.build import publish
from togi.report.output import print_json, show
from togi.report.terminal import say
from togi.state.schema import plain
from togi.verdict import EXIT_CODES, Report
from togi.workflows.build.ending import ending_of
from togi.workflows.build.record import AgentSpec, BuildPlan, BuildResult
from togi.workflows.build.stages import run_build
from togi.workflows.session import run_workflow

T = TypeVar("T")


class _Command(click.Command):
    """Wrong usage is `blocked` here, and not togi's usual 64."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return self._blocking_misuse(ctx, functools.partial(super().parse_args, ctx, args))

    def invoke(self, ctx: click.Context) -> Any:
        return self._blocking_misuse(ctx, functools.partial(super().invoke, ctx))

    def _blocking_misuse(self, ctx: click.Context, step: Callable[[], T]) -> T:
        try:
            return step()
        except click.UsageError as error:
            error.show()
            ctx.exit(EXIT_CODES["blocked"])


def _agent_options(role: str) -> Callable[[Any], Any]:
    return together(
        click.option(f"--{role}", metavar="NAME", help="An agent (default: the configured one)."),
        click.option(
            f"--{role}-command", type=COMMAND, help=f"Your own {role}; it gets the brief on stdin."
        ),
        click.option(f"--{role}-model", metavar="NAME", help=f"The {role}'s model."),
    )


_build_options = together(
    _agent_options("builder"),
    _agent_options("challenger"),
    click.option(
        "--rounds",
        type=click.IntRange(1),
        default=1,
        metavar="N",
        help="Most challenges to run (default 1). Later ones test a repair.",
    ),
    click.option(
        "--timeout", "max_wall_clock", type=DURATION, help="Time limit for the run (default 30m)."
    ),
    click.option(
        "--hang-after",
        type=DURATION,
        default="20s",
        help="Time after which a challenge test counts as hung (default 20s).",
    ),
    click.option("--no-race", is_flag=True, help="Run the challenge without the race detector."),
    click.option(
        "--no-leads", is_flag=True, help="Do not look for weak tests to show the challenger."
    ),
    spending_options,
    judging_options,
)


@click.command(cls=_Command)
@click.argument("task")
@_build_options
def build(task: str, **cli_args: Any) -> int:
    """Have one agent do TASK, and another try to break it.

    The builder edits the code. The challenger then writes a test that is meant to fail.

    Example: togi build --builder codex --challenger claude "Free shipping from 50.00"
    """
    if not task.strip():
        raise click.UsageError("the task is empty")
    cli_args["base"] = cli_args["base"] or "HEAD"
    return _run("build", task, cli_args, repairs=True)


@click.command(cls=_Command)
@click.argument("intent", default="")
@click.option("--repair", is_flag=True, help="Let the builder repair what the challenger finds.")
@_build_options
def challenge(intent: str, repair: bool, **cli_args: Any) -> int:
    """Have an agent try to break this branch with a test.

    INTENT says what the branch should do. It defaults to the commit messages.

    Example: togi challenge --challenger claude --builder codex --repair
    """
    return _run("challenge", intent.strip(), cli_args, repairs=repair)


def _run(kind: str, task: str, cli_args: dict[str, Any], *, repairs: bool) -> int:
    plan = BuildPlan(
        builds=kind == "build",
        repairs=repairs,
        builder=_agent_spec("builder", cli_args),
        challenger=_agent_spec("challenger", cli_args),
        rounds=cli_args["rounds"],
        hang_after=cli_args["hang_after"],
        race=not cli_args["no_race"],
        leads=not cli_args["no_leads"],
    )
    result, options = BuildResult(task=task), read_options(cli_args)
    work = functools.partial(run_build, plan=plan, result=result)
    try:
        report = run_workflow(kind, work, options, observer(cli_args))
        _conclude(result, report)
    except (TogiError, OSError, KeyboardInterrupt) as error:
        result.status, result.reason = ending_of(error)
        report = None
    result.verdict = result.status
    if cli_args["format"] == "json":
        print_json(plain(result))
    elif report:
        show([report], cli_args["format"])
    else:
        say(f"togi: {result.status}: {result.reason}", "red", err=True)
    return EXIT_CODES[result.status]


def _agent_spec(role: str, cli_args: dict[str, Any]) -> AgentSpec:
    spec = AgentSpec(cli_args[role], cli_args[f"{role}_command"], cli_args[f"{role}_model"])
    if spec.command and spec.name not in (None, "custom"):
        raise click.UsageError(f"give --{role} or --{role}-command, not both")
    return spec


def _conclude(result: BuildResult, report: Report) -> None:
    if not result.directory:
        # The base or the settings could not be resolved, so the build never began.
        result.status = "interrupted" if report.verdict == "interrupted" else "blocked"
    result.verdict = report.verdict = result.status
    result.run_id, result.reason = report.run_id, report.reason
    result.started, result.finished = report.started_at, report.finished_at
    result.gates, result.findings = report.gates, report.findings
    result.not_analysed, result.not_judged = report.not_analysed, report.not_judged
    if result.directory:
        publish(result)
