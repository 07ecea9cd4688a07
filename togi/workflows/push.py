"""Guarding a push: judge each commit that it sends, and fix first if that was asked for."""

from collections.abc import Callable, Sequence

from togi import process
from togi.git import pushes
from togi.git.base import Target
from togi.git.repository import Repository
from togi.verdict import Report
from togi.workflows.check import check
from togi.workflows.run_config import Options
from togi.workflows.session import Observer, run_workflow


def judge_targets(
    repository: Repository,
    targets: Sequence[Target],
    options: Options,
    observe: Observer,
    *,
    fixing: bool,
) -> list[Report]:
    """A report for each target. A fix never exits 0, since git would send the old commit."""
    reports = []
    for target in targets:
        report = run_workflow(
            "check", check, options, observe, repository=repository, target=target
        )
        is_tip = repository.commit_id(f"refs/heads/{target.branch}") == target.commit
        if fixing and is_tip and report.verdict == "findings":
            from togi.workflows.fix import fix
            from togi.workflows.stashed_edits import refuse_if_edits_stashed

            refuse_if_edits_stashed()
            unsealed = options.replace(seal=False, in_hook=False)
            report = run_workflow(
                "fix", fix, unsealed, observe, repository=repository, target=target
            )
        reports.append(report)
        if report.verdict == "interrupted":
            break
    return reports


def push(
    repository: Repository,
    arguments: Sequence[str],
    options: Options,
    observe: Observer,
    show: Callable[[list[Report]], int],
) -> int:
    """`togi push`. `show` prints reports and returns their exit code."""
    trial = pushes.dry_run(arguments)
    if not trial.ok:
        return pushes.relay(trial)
    reports = judge_targets(
        repository, pushes.from_dry_run(repository, trial.text), options, observe, fixing=True
    )
    if fixes := [report for report in reports if report.kind == "fix"]:
        if not all(report.is_clean_fix for report in fixes):
            return show(reports)
        for report in fixes:
            report.pushing = True
        show(fixes)
        targets = pushes.from_dry_run(repository, trial.text)
        reports = judge_targets(repository, targets, options, observe, fixing=False)
    return show(reports) or process.run_attached(["git", "push", *arguments])
