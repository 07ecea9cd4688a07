"""Time the check of one fix batch against rerunning both tools and `go test ./...`."""

import json
import random
import statistics
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import click
from side import CHECKED, PEER_TOOLS, UNCHECKED, Side

FIXER = f"""import pathlib, sys
file = pathlib.Path(sys.argv[1])
file.write_text(file.read_text().replace({UNCHECKED!r}, {CHECKED!r}))
"""


def drop_failing_tests(side: Side) -> int:
    """A fix needs a green suite, and Go would run a failing package again each time."""
    events = map(json.loads, side.run("go", "test", "-json", "./...").stdout.splitlines())
    failing = {event["Package"] for event in events if event["Action"] == "fail"}
    for package in failing:
        folder = side.run("go", "list", "-f={{.Dir}}", package).expect(0).stdout.strip()
        for test in Path(folder).glob("*_test.go"):
            test.unlink()
    side.commit()
    side.merge()
    return len(failing)


def recheck(side: Side, package: str) -> tuple[float, float]:
    """The seconds of the whole check after a fix, and of its tests."""
    for body, codes in ((UNCHECKED, (0, 1)), (CHECKED, (0,))):
        side.edit(package, body)
        walls = [side.run(*c.split()).expect(*codes).wall for c in (*PEER_TOOLS, "go test ./...")]
    return sum(walls), walls[-1]


def check_batch(side: Side, package: str) -> tuple[float, float]:
    """The same, from the agent's exit to the batch's verdict, by the run's own events."""
    side.edit(package, UNCHECKED)
    fixer = side.path / ".git" / "fixer.py"
    fixer.write_text(FIXER)
    agent = f"{sys.executable} {fixer} {package}/edited.go"
    side.run("togi-fix", "--no-seal", "--allow-untested", "--agent-command", agent).expect(5, 6)
    stream = max(Path(side.env["XDG_STATE_HOME"]).glob("togi/*/runs/*/events.jsonl"))
    events = map(json.loads, stream.read_text().splitlines())
    at = {event["type"]: datetime.fromisoformat(event["time"]).timestamp() for event in events}
    return at["attempt:finish"] - at["agent:usage"], at["suite:finish"] - at["suite:start"]


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--packages", default=8, help="How many packages with tests to draw, with a seed.")
def main(checkout: Path, packages: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        peer = Side(checkout, Path(folder, "a"))
        print(f"dropped the tests of {drop_failing_tests(peer)} packages that fail here")
        togi = Side(peer.path, Path(folder, "b"))
        layout = "-f={{if and .GoFiles (or .TestGoFiles .XTestGoFiles)}}{{.Dir}}{{end}}"
        tested = peer.run("go", "list", layout, "./...").expect(0).stdout.split()
        ratios, ceilings = [], []
        for drawn in random.Random(1).sample(tested, min(packages, len(tested))):
            package = str(Path(drawn).relative_to(peer.path))
            theirs, ours = recheck(peer, package), check_batch(togi, package)
            ratios.append(theirs[0] / ours[0])
            ceilings.append(theirs[0] / ours[1])
            sides = (f"{whole:6.2f}s (tests {tests:6.2f}s)" for whole, tests in (theirs, ours))
            print(
                f"{package:32} peer {next(sides)}  togi {next(sides)} {ratios[-1]:5.1f}x",
                flush=True,
            )
            peer.merge()
            togi.merge()
        print(f"geometric mean {statistics.geometric_mean(ratios):.1f}x, worst {min(ratios):.1f}x")
        print(f"if togi ran only the tests: {statistics.geometric_mean(ceilings):.1f}x")


if __name__ == "__main__":
    main()
