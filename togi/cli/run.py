"""`togi run`, `togi push`, and the commands behind the hooks."""

import os
from typing import Any

import click

from togi.cli.arguments import observer, read_options
from togi.cli.options import fixing_options, judging_options
from togi.cli.pre_push import judge_push, open_repository
from togi.git.base import Target
from togi.report.output import show

_FIX_ONLY = (
    "agent", "agent_command", "model", "max_iterations", "max_wall_clock", "max_cost",
    "max_tokens", "allow_untested", "no_seal",
)  # fmt: skip


@click.command()
@click.option("--report-only", is_flag=True, help="Judge, and change nothing.")
@click.option("--ref", metavar="REF", help="Judge this branch or commit in place of HEAD.")
@click.option("--require-committed", is_flag=True, help="Fail while Go files are uncommitted.")
@judging_options
@fixing_options
def run(report_only: bool, ref: str | None, require_committed: bool, **cli_args: Any) -> int:
    """Fix the branch's findings and land one commit.

    With --report-only, list the findings and change nothing.

    Example: togi run --report-only --base origin/main
    """
    if report_only and (extra := [name for name in _FIX_ONLY if cli_args[name]]):
        raise click.UsageError(f"--report-only takes no --{extra[0].replace('_', '-')}")
    if require_committed and not report_only:
        raise click.UsageError("--require-committed goes with --report-only")
    repository = open_repository()
    from togi.workflows.check import check, check_finished
    from togi.workflows.session import run_workflow

    options = read_options(cli_args)
    target = Target.named(repository, ref) if ref else None
    if report_only:
        kind, work = "check", check_finished if require_committed else check
    else:
        from togi.workflows.fix import fix
        from togi.workflows.stashed_edits import refuse_if_edits_stashed

        refuse_if_edits_stashed()
        kind, work = "fix", fix
    report = run_workflow(
        kind, work, options, observer(cli_args), repository=repository, target=target
    )
    code = show([report], cli_args["format"])
    # pre-commit shows any exit code but 0 as a failure.
    return 0 if report.is_clean_fix and os.environ.get("PRE_COMMIT") else code


@click.command()
@click.option("--fix", is_flag=True, help="Fix findings, land the commit, and stop this push.")
@judging_options
@fixing_options
@click.argument("remote", required=False)
@click.argument("url", required=False)
def pre_push(remote: str | None, url: str | None, **cli_args: Any) -> int:
    """Judge each commit of a push. Called by git as its pre-push hook, or by pre-commit.

    Example: togi-pre-push --fix --agent codex "$@"
    """
    return judge_push(remote, cli_args)


@click.command()
@judging_options
def staged(**cli_args: Any) -> int:
    """Judge the commit that is about to be made: the index, against the branch's merge-base.

    Example: togi-staged --gate integrity --gate complexity
    """
    from togi.git.staging import staged_target
    from togi.workflows.check import check
    from togi.workflows.session import run_workflow

    repository = open_repository()
    options, target = read_options(cli_args, in_hook=True), staged_target(repository)
    report = run_workflow(
        "staged", check, options, observer(cli_args), repository=repository, target=target
    )
    return show([report], cli_args["format"])


@click.command(context_settings={"ignore_unknown_options": True})
@judging_options
@fixing_options
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def push(arguments: tuple[str, ...], **cli_args: Any) -> int:
    """Fix what would stop a push, then run `git push`.

    ARGUMENTS are passed on to `git push`.

    Example: togi push --agent codex -u origin HEAD
    """
    from togi.workflows import push as pushing

    repository, options = open_repository(), read_options(cli_args)
    return pushing.push(
        repository,
        arguments,
        options,
        observer(cli_args),
        lambda reports: show(reports, cli_args["format"]),
    )
