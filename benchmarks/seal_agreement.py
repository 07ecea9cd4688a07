"""Compare the seal's outcomes with applying each mutant alone and running the whole suite."""

import os
import random
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
from seal_branch import branch_adding

from togi.go import paths
from togi.go.mutants.mutant import Mutant
from togi.judge.seal.mutation_run import try_mutants
from togi.judge.seal.selection import select
from togi.judge.test_runner import TestRunner
from togi.judge.tool_runner import ToolRunner
from togi.workflows.run_config import Options
from togi.workflows.session import Session, run_workflow

# A suite cannot tell these apart, or does so by which of two failing tests happens to come first.
ALIKE = {"uncovered": "survived", "timed_out": "killed"}
FLAGS = ("-count=1", "-vet=off", "-failfast", "-timeout=10s", "-ldflags=-s -w")
MEMORY_LIMIT = 3 << 30  # bytes, since a mutant may allocate without end


def slow_outcome(runner: ToolRunner, commit: str, mutant: Mutant) -> str:
    """No switch, no overlay and no choice of tests: edit the file, and run `go test`."""
    file = runner.checkout(commit) / mutant.path
    file.write_bytes(mutant.applied_to(file.read_bytes()))
    run = TestRunner(runner, commit, rights="unread").run_suite(
        [paths.folder_of(mutant.path)], FLAGS
    )
    if run.build_output:
        return "not_compiled"
    if any("test timed out" in run.said_by(test) for test in run.failures):
        return "timed_out"
    return "killed" if run.failures else "survived"


def compare(session: Session, sample: int) -> None:
    runner, head = session.runner, session.range.head
    mutants = select(runner, session.range.merge_base, head).mutants
    by_mutant = try_mutants(runner, head, mutants, 3600).by_mutant
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    real = [mutant for mutant in mutants if not mutant.is_probe]
    pairs: Counter[tuple[str, str]] = Counter()
    differences = 0
    for mutant in random.Random(0).sample(real, min(sample, len(real))):
        fast, slow = by_mutant[mutant].status, slow_outcome(runner, head, mutant)
        pairs[fast, slow] += 1
        if ALIKE.get(fast, fast) != ALIKE.get(slow, slow):
            differences += 1
            change = f"{mutant.before} -> {mutant.after}"
            click.echo(f"{mutant.path}:{mutant.line}: {change}: seal {fast}, alone {slow}")
    for (ours, theirs), count in pairs.most_common():
        click.echo(f"{count:5}  seal: {ours:13} alone: {theirs}")
    click.echo(
        f"{pairs.total() - differences} of {pairs.total()} agree ({len(real)} mutants in all)"
    )
    session.report.verdict = "findings" if differences else "merge-ready"


@click.command()
@click.argument("source", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("files", nargs=-1, required=True)
@click.option("--sample", default=150, help="How many mutants to check the slow way.")
def main(source: Path, files: tuple[str, ...], sample: int) -> None:
    """Mutate FILES of the repository SOURCE both ways. Exits 1 on any difference."""
    with tempfile.TemporaryDirectory() as folder:
        clone, env = branch_adding(source, files, Path(folder))
        os.environ.update(env)
        os.chdir(clone)
        report = run_workflow(
            "seal", lambda session: compare(session, sample), Options(base="HEAD~1")
        )
    sys.exit(report.reason or report.exit_code)


if __name__ == "__main__":
    main()
