"""Time `togi seal` against gremlins on the same lines."""

import contextlib
import ctypes
import json
import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import click
from seal_branch import branch_adding
from timing import Timed, timed

TARGET = 5
PR_SET_CHILD_SUBREAPER = 36


def timed_with_orphans(*argv: object, cwd: Path, env: dict[str, str]) -> Timed:
    """bubblewrap does not wait for its sandbox, so the tests' CPU time would go uncounted."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    run = timed(*argv, cwd=cwd, env=env)
    with contextlib.suppress(ChildProcessError):
        while orphan := os.wait3(0):
            run = replace(run, cpu=run.cpu + orphan[2].ru_utime + orphan[2].ru_stime)
    return run


def seal(clone: Path, env: dict[str, str]) -> tuple[Timed, Counter[str]]:
    argv = sys.executable, "-m", "togi", "seal", "--base=HEAD~1", "--format=json"
    run = timed_with_orphans(*argv, cwd=clone, env=env).expect(0, 6)
    counts = json.loads(run.stdout)["seal"]["counts"]
    return run, Counter({name: counts[name] for name in ("killed", "survived", "timed_out")})


def gremlins(clone: Path, env: dict[str, str]) -> tuple[Timed, Counter[str]]:
    # Its timeout is a multiple of its first test run, so that one must not come from Go's cache.
    env = env | {"GOFLAGS": f"{env.get('GOFLAGS', '')} -count=1"}
    output = clone.parent / "gremlins.json"
    argv = "gremlins", "unleash", "--diff=HEAD~1", f"--output={output}"
    run = timed_with_orphans(*argv, cwd=clone, env=env).expect(0)
    files = json.loads(output.read_text())["files"]
    counts = Counter(mutant["status"].lower() for file in files for mutant in file["mutations"])
    return run, Counter({name: counts[name] for name in ("killed", "lived", "timed out")})


@click.command()
@click.argument("source", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("files", nargs=-1, required=True)
def main(source: Path, files: tuple[str, ...]) -> None:
    """Mutate FILES of the repository SOURCE with both tools. Exits 1 below five times the speed.

    Go's cache is warm for the standard library, and cold for the repository, on both sides.
    """
    figures = []
    for tool in (gremlins, seal):
        with tempfile.TemporaryDirectory() as folder:
            run, counts = tool(*branch_adding(source, files, Path(folder)))
        tried = counts.total()
        figures.append((run.wall, run.cpu, run.wall / tried, run.cpu / tried))
        click.echo(
            f"{tool.__name__:9}{tried:4} mutants, {run.wall:6.1f} s wall, {run.cpu:6.1f} s CPU, "
            f"{1000 * run.wall / tried:5.0f} ms a mutant  {dict(counts)}"
        )
    ratios = [theirs / ours for theirs, ours in zip(*figures, strict=True)]
    click.echo(
        "in all {:.1f}x wall, {:.1f}x CPU; a mutant {:.1f}x wall, {:.1f}x CPU".format(*ratios)
    )
    sys.exit(min(ratios) < TARGET)


if __name__ == "__main__":
    main()
