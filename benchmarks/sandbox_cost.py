"""Time a repository's suite outside the sandbox, and in each sandbox that works here."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click
from timing import git

from togi.go.toolchain import go_settings
from togi.judge.confinement import Rights
from togi.judge.test_runner import TestRunner
from togi.sandbox import backends
from togi.workflows.run_config import Options
from togi.workflows.session import Session, run_workflow

Timing = tuple[float, int]  # seconds, and the tests that passed


def timed_suite(session: Session, rights: Rights, folders: tuple[str, ...]) -> Timing:
    runner, head = session.runner, session.range.head
    everything = [package.folder for package in runner.project(head).packages]
    runner.checkout(head)
    started = time.perf_counter()
    run = TestRunner(runner, head, rights=rights).run_suite(folders or everything, ["-count=1"])
    return time.perf_counter() - started, len(run.passed)


def compare(session: Session, folders: tuple[str, ...], repeats: int) -> None:
    sandboxes = [each for each in backends.CANDIDATES if backends.probe(each) is None]
    confined = session.runner.sandbox_for()
    assert confined is not None
    timed_suite(session, "user", folders)  # fills Go's cache
    timings: dict[str, list[Timing]] = {"outside": []}
    for _ in range(repeats):
        timings["outside"].append(timed_suite(session, "user", folders))
        for sandbox in sandboxes:
            confined.sandbox = sandbox
            timing = timed_suite(session, "unread", folders)
            timings.setdefault(sandbox.name, []).append(timing)
    medians = {name: statistics.median(s for s, _ in runs) for name, runs in timings.items()}
    for name, seconds in medians.items():
        passed = min(count for _, count in timings[name])
        cost = seconds / medians["outside"] - 1
        click.echo(f"{name:12} {seconds:7.2f} s  {cost:+6.1%}  {passed} tests passed")
    session.report.verdict = "merge-ready"


@click.command()
@click.argument("source", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("folders", nargs=-1)
@click.option("--repeats", default=5, help="How many times to run each. The median counts.")
def main(source: Path, folders: tuple[str, ...], repeats: int) -> None:
    """Run the tests of the repository SOURCE, or of these package FOLDERS, with a warm cache."""
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        git(top, "clone", "--quiet", source, "clone")
        os.environ.update(go_settings("GOCACHE", "GOENV", "GOMODCACHE"))
        for kind in ("CACHE", "CONFIG", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = str(top / kind.lower())
        os.chdir(top / "clone")
        options = Options(base="HEAD")
        report = run_workflow("check", lambda session: compare(session, folders, repeats), options)
    sys.exit(report.reason or report.exit_code)


if __name__ == "__main__":
    main()
