"""Time the lint gate with each of its shortcuts turned off in turn.

Each run judges a new commit that adds a function to one of PACKAGES. For cache_salt, which matters
only then, the commit also changes go.mod.
"""

import os
import shutil
import statistics
import tempfile
from pathlib import Path

import click
from timing import git, own_caches, timed

from togi.golangci.shortcuts import BY_NAME

ADDED = "\nfunc init() {\n\tprintln(%r)\n}\n"


def judge_an_edit(clone: Path, env: dict[str, str], package: str, off: str, go_mod: str) -> float:
    git(clone, "switch", "--quiet", "--detach", "origin/HEAD")
    files = (file for file in sorted((clone / package).glob("*.go")) if "_" not in file.stem)
    with next(files).open("a") as source, (clone / "go.mod").open("a") as module:
        source.write(ADDED % int.from_bytes(os.urandom(3)))
        module.write(go_mod % os.urandom(4).hex() if go_mod else "")
    git(clone, "commit", "--quiet", "--all", "--no-verify", "--message", "Edit")
    config = clone.with_name("off.toml")
    config.write_text(f"gates.lint.settings.shortcuts_off = {[off] if off else []}\n")
    options = ("--gate=lint", "--base=HEAD^", f"--config={config}")
    return timed("togi", "run", "--report-only", *options, cwd=clone, env=env).expect(0, 1).wall


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("packages", nargs=-1, required=True)
@click.option("--rounds", default=3, help="Timed runs for each package, after one that warms.")
@click.option(
    "--work", type=click.Path(resolve_path=True, path_type=Path), help="Keep the caches here."
)
def main(checkout: Path, packages: tuple[str, ...], rounds: int, work: Path | None) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        work = work or Path(temporary).resolve()
        clone, env = work / "clone", own_caches(work / "togi")
        shutil.rmtree(clone, ignore_errors=True)
        git(work, "clone", "--quiet", "--shared", checkout, "clone")
        for go_mod, names in (
            ("", sorted(BY_NAME.keys() - {"cache_salt"})),
            ("// %s\n", ["cache_salt"]),
        ):
            seconds: dict[str, list[float]] = {name: [] for name in ("", *names)}
            for package in packages:
                for name in seconds if not go_mod else ():
                    judge_an_edit(clone, env, package, name, go_mod)
                runs = [
                    {name: judge_an_edit(clone, env, package, name, go_mod) for name in seconds}
                    for _ in range(1 if go_mod else rounds)
                ]
                for name in seconds:
                    seconds[name].append(statistics.median(run[name] for run in runs))
            usual = seconds.pop("")
            print(f"{'all on':28}", *(f"{each:6.2f}s" for each in usual))
            for name, without in seconds.items():
                saved = 1 - statistics.geometric_mean(usual) / statistics.geometric_mean(without)
                times = (f"{each:6.2f}s" for each in without)
                print(f"{name:28}", *times, f"it saves {saved:.0%}", flush=True)


if __name__ == "__main__":
    main()
