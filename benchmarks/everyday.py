"""Time togi on a small Go checkout against what a developer would run in its place."""

import json
import statistics
import sys
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import click
import yaml
from timing import Timed, git, own_caches, timed

PEER_HOOKS = ("golangci-lint run --new-from-merge-base=origin/main ./...", "gocyclo -over 100 .")


class Side:
    """A clone on a feature branch, with a remote and caches of its own."""

    def __init__(self, source: Path, folder: Path, file: str) -> None:
        self.path, self.env, self.edits = folder / "clone", own_caches(folder), 0
        self.file = self.path / file
        folder.mkdir()
        git(folder, "clone", "--quiet", source, "clone")
        git(folder, "init", "--quiet", "--bare", "origin.git")
        git(self.path, "remote", "remove", "origin")
        git(self.path, "remote", "add", "origin", folder / "origin.git")
        git(self.path, "push", "--quiet", "origin", "HEAD:refs/heads/main")
        git(self.path, "switch", "--quiet", "--create", "feature")

    def run(self, *argv: object) -> Timed:
        return timed(*argv, cwd=self.path, env=self.env)

    def use_pre_commit(self, *entries: str) -> None:
        common = {"language": "system", "pass_filenames": False, "always_run": True}
        hooks = [{"id": f"h{n}", "name": e, "entry": e, **common} for n, e in enumerate(entries)]
        config = self.path / ".git" / "hooks.yaml"
        config.write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
        self.run("pre-commit", "install", "-t", "pre-push", "-c", config).expect(0)

    def edit(self, body: str = "return os.Remove(path)") -> None:
        self.edits += 1
        package = next(
            line
            for other in self.file.parent.glob("*.go")
            for line in other.read_text().splitlines()
            if line.startswith("package ") and not line.endswith("_test")
        )
        name = f"Remove{self.edits}"
        self.file.write_text(
            f'{package}\n\nimport "os"\n\n// {name} removes a file.\n'
            f"func {name}(path string) error {{\n\t{body}\n}}\n"
        )
        git(self.path, "add", "--all")
        git(self.path, "commit", "--quiet", "--no-verify", "--message", "Edit")


def compare(name: str, rounds: int, peer: Callable[[], float], togi: Callable[[], float]) -> None:
    """Medians of alternating rounds, after one that warms the caches."""
    times = [(peer(), togi()) for _ in range(rounds + 1)][1:]
    theirs, ours = (statistics.median(side) for side in zip(*times, strict=True))
    print(f"{name:34} peer {theirs:6.2f}s  togi {ours:6.2f}s  {theirs / ours:5.1f}x", flush=True)


def push(side: Side) -> float:
    side.edit()
    return side.run("git", "push", "--quiet", "origin", "feature").expect(0).wall


def recheck(side: Side) -> float:
    """Both tools and the whole suite, as someone would rerun them after a fix."""
    side.edit()
    commands = (*PEER_HOOKS, "go test ./...")
    return sum(side.run(*command.split()).expect(0).wall for command in commands)


def check_batch(side: Side) -> float:
    """From the agent's exit to the batch's verdict, by the run's own events."""
    side.edit("os.Remove(path)\n\treturn nil")
    script = (
        "import pathlib, sys; file = pathlib.Path(sys.argv[1]); file.write_text(file.read_text()"
        ".replace('os.Remove(path)\\n\\treturn nil', 'return os.Remove(path)'))"
    )
    agent = f'{sys.executable} -c "{script}" {side.file.relative_to(side.path)}'
    side.run("togi-fix", "--no-seal", "--agent-command", agent).expect(6)
    stream = max(Path(side.env["XDG_STATE_HOME"]).glob("togi/*/runs/*/events.jsonl"))
    events = map(json.loads, stream.read_text().splitlines())
    moments = {event["type"]: datetime.fromisoformat(event["time"]) for event in events}
    return (moments["attempt:finish"] - moments["agent:usage"]).total_seconds()


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--package", default=".", help="The folder of the package to edit.")
@click.option("--rounds", default=5)
def main(checkout: Path, package: str, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        peer, togi = (Side(checkout, Path(folder, name), f"{package}/edited.go") for name in "ab")
        peer.use_pre_commit(*PEER_HOOKS)
        togi.use_pre_commit("togi-pre-push")
        compare("a push through pre-commit", rounds, lambda: push(peer), lambda: push(togi))
        compare(
            "checking one fix batch",
            min(rounds, 2),
            lambda: recheck(peer),
            lambda: check_batch(togi),
        )


if __name__ == "__main__":
    main()
