"""Time pushes in a Go checkout: through pre-commit against two hooks, and after a warm-up."""

import statistics
import tempfile
import time
from pathlib import Path

import click
import yaml
from side import PEER_TOOLS, Side

from togi.state.ledger import Ledger


def use_pre_commit(side: Side, *entries: str) -> None:
    common = {"language": "system", "pass_filenames": False, "always_run": True}
    hooks = [{"id": f"h{n}", "name": e, "entry": e, **common} for n, e in enumerate(entries)]
    config = side.path / ".git" / "hooks.yaml"
    config.write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
    side.run("pre-commit", "install", "-t", "pre-push", "-c", config).expect(0)


def push(side: Side) -> float:
    return side.run("git", "push", "--quiet", "origin", "feature").expect(0).wall


def edit_and_push(side: Side, package: str) -> float:
    side.edit(package)
    return push(side)


def warmed_push(side: Side, package: str) -> tuple[float, float]:
    """The seconds from a commit to its verdict, and those of the push that follows."""
    ledger = Ledger(next(Path(side.env["XDG_STATE_HOME"]).glob("togi/*/runs")).parent)
    earlier = ledger.runs()[0].id
    side.edit(package)
    started = time.perf_counter()
    while (run := ledger.runs()[0]).id == earlier or not run.report():
        time.sleep(0.02)
    return time.perf_counter() - started, push(side)


def medians(rounds: list[tuple[float, float]]) -> list[float]:
    """The first round only warms the caches."""
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--package", default=".", help="The folder of the package to edit.")
@click.option("--rounds", default=5)
def main(checkout: Path, package: str, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        peer, togi = (Side(checkout, Path(folder, name)) for name in "ab")
        use_pre_commit(peer, *PEER_TOOLS)
        use_pre_commit(togi, "togi-pre-push")
        theirs, ours = medians(
            [
                (edit_and_push(peer, package), edit_and_push(togi, package))
                for _ in range(rounds + 1)
            ]
        )
        print(f"through pre-commit: peer {theirs:.2f}s, togi {ours:.2f}s, {theirs / ours:.1f}x")
        togi.run("pre-commit", "uninstall", "-t", "pre-push").expect(0)
        togi.run("togi", "install", "--no-prime").expect(0)
        plain = statistics.median(edit_and_push(togi, package) for _ in range(rounds))
        print(f"through the plain hook: togi {plain:.2f}s")
        togi.run("togi", "install", "--no-prime", "--warm").expect(0)
        ready, pushed = medians([warmed_push(togi, package) for _ in range(rounds + 1)])
        print(f"with --warm: the verdict after {ready:.2f}s, and then the push in {pushed:.2f}s")


if __name__ == "__main__":
    main()
