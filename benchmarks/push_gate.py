"""Replay a checkout's last merges, timing togi's push gate against golangci-lint's own filter."""

import json
import shutil
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from timing import Timed, git, own_caches, timed

PEER = (
    "golangci-lint",
    "run",
    "--allow-parallel-runners",
    "--path-mode=abs",
    "--timeout=0",
    "--new-from-merge-base=origin/main",
    "./...",
)
PEER_REPORT = ("--output.json.path=stdout", "--output.text.path=stderr", "--show-stats=false")


@dataclass
class Row:
    name: str
    peer: Timed
    togi: Timed
    lost: list[str]

    @property
    def ratio(self) -> float:
        return self.peer.wall / self.togi.wall

    def show(self) -> None:
        sides = (f"{t.wall:7.2f}s {t.cpu:6.1f}s {t.peak_mb:5.0f}M" for t in (self.peer, self.togi))
        print(f"{self.name:30}", *sides, f"{self.ratio:6.1f}x", *self.lost, flush=True)


class Replay:
    """A clone whose branch is one merge ahead of origin/main."""

    def __init__(self, source: Path, work: Path, lint_config: Path | None) -> None:
        self.clone, self._lint_config = work / "clone", lint_config
        self.checked: set[tuple[str, str, str, int]] = set()
        self.peer_env, self.togi_env = own_caches(work / "peer"), own_caches(work / "togi")
        # The hook's time limit would cut a cold run short, and the peer has none.
        config = Path(self.togi_env["XDG_CONFIG_HOME"], "togi", "config.toml")
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text('gates.lint.timeout = "1h"\n')
        shutil.rmtree(self.clone, ignore_errors=True)
        git(
            work,
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            "--single-branch",
            source,
            "clone",
        )
        git(self.clone, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")

    def visit(self, commit: str) -> None:
        git(self.clone, "checkout", "--quiet", "--force", "-B", "replay", commit)
        if self._lint_config:
            git(self.clone, "reset", "--quiet", "--hard", "HEAD^")
            self._commit_with_config(f"{commit}^")
            self._commit_with_config(commit)
        git(self.clone, "update-ref", "refs/remotes/origin/main", "HEAD^")
        if not (self.clone / "vendor").is_dir():
            timed("go", "mod", "download", cwd=self.clone, env=self.peer_env)
            git(self.clone, "checkout", "--quiet", ".")
        # Git reads every file that is as new as its index, which a developer's files are not.
        time.sleep(1)
        git(self.clone, "status", "--porcelain")

    def _commit_with_config(self, commit: str) -> None:
        git(self.clone, "read-tree", "--reset", "-u", commit)
        git(self.clone, "rm", "--quiet", "--force", "--ignore-unmatch", ".golangci.*")
        shutil.copy(str(self._lint_config), self.clone / ".golangci.yml")
        git(self.clone, "add", "--force", ".golangci.yml")
        git(self.clone, "commit", "--quiet", "--allow-empty", "--message", commit)

    def compare(self, name: str) -> Row:
        peer = timed(*PEER, *PEER_REPORT, cwd=self.clone, env=self.peer_env).expect(0, 1)
        head = git(self.clone, "rev-parse", "HEAD")
        pushed = f"refs/heads/replay {head} refs/heads/replay {'0' * len(head)}\n"
        hook = ("togi-pre-push", "origin", "url")
        togi = timed(*hook, cwd=self.clone, env=self.togi_env, stdin=pushed).expect(0, 1, 2)
        report = max(Path(self.togi_env["XDG_STATE_HOME"]).glob("togi/*/runs/*/report.json"))
        lost = self._lost(json.loads(peer.stdout), json.loads(report.read_text()))
        row = Row(name, peer, togi, lost)
        row.show()
        return row

    def _lost(self, peer: Any, togi: Any) -> list[str]:
        """The peer's findings that togi lacks, but for those on a line that only moved."""
        ours = {
            (finding["rule_id"], finding["file"], place["line"])
            for finding in togi["findings"]
            for place in (finding, *finding["occurrences"])
        }
        diff = git(self.clone, "diff", "--no-renames", "HEAD^", "HEAD").splitlines()
        removed = {"".join(line[1:].split()) for line in diff if line.startswith("-")}
        lost = []
        for issue in peer["Issues"] or ():
            file = Path(issue["Pos"]["Filename"]).relative_to(self.clone).as_posix()
            found = (f"golangci-lint/{issue['FromLinter']}", file, issue["Pos"]["Line"])
            text = "".join((issue["SourceLines"] or [""])[0].split())
            self.checked.add((togi["diff"]["head"], *found))
            if found not in ours:
                print(f"  {'moved' if text in removed else 'LOST'}: {found}")
                lost += [] if text in removed else [f"LOST {found}"]
        return lost


def kind_of(clone: Path, commit: str) -> str:
    files = git(clone, "diff", "--name-only", f"{commit}^", commit).splitlines()
    if any(f.endswith(".go") and "vendor/" not in f for f in files):
        return "go"
    return (
        "dependencies" if any(f.endswith((".go", "go.mod", "go.sum")) for f in files) else "no go"
    )


def summarise(name: str, rows: list[Row]) -> None:
    if rows:
        ratios = [row.ratio for row in rows]
        cpu = statistics.geometric_mean(row.peer.cpu / row.togi.cpu for row in rows)
        peaks = (max(row.peer.peak_mb for row in rows), max(row.togi.peak_mb for row in rows))
        print(
            f"{name}: {len(rows)} runs, geometric mean {statistics.geometric_mean(ratios):.1f}x "
            f"(CPU {cpu:.1f}x), worst {min(ratios):.1f}x, "
            f"peak {peaks[0]:.0f} MB against {peaks[1]:.0f} MB"
        )


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--merges", default=20, help="How many first-parent commits to replay.")
@click.option("--until", default="HEAD", help="The last of them.")
@click.option(
    "--work", type=click.Path(resolve_path=True, path_type=Path), help="Keep the caches here."
)
@click.option(
    "--lint-config",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Replay with this linter configuration, so that clean merges yield findings to compare.",
)
@click.option(
    "--primed",
    is_flag=True,
    help="The caches in --work have seen the first merge that changes Go, and no later one.",
)
def main(
    checkout: Path,
    merges: int,
    until: str,
    work: Path | None,
    lint_config: Path | None,
    primed: bool,
) -> None:
    commits = git(checkout, "rev-list", "--first-parent", "--reverse", f"-{merges}", until).split()
    with tempfile.TemporaryDirectory() as temporary:
        work = work or Path(temporary).resolve()
        work.mkdir(exist_ok=True)
        replay = Replay(checkout, work, lint_config)
        rows: dict[str, list[Row]] = {}
        print(f"{'':30} {'peer: wall, CPU, peak':>23} {'togi: wall, CPU, peak':>23}   ratio")
        for commit in commits:
            replay.visit(commit)
            kind = kind_of(checkout, commit)
            if not rows and kind != "go":
                continue
            if not rows and primed:
                rows["cold"] = []
                continue
            kind = kind if rows else "cold"
            rows.setdefault(kind, []).append(replay.compare(f"{commit[:9]} {kind}"))
            if kind == "cold":
                # The peer has now seen every package. `togi install` is what does that for togi.
                install = timed("togi", "install", cwd=replay.clone, env=replay.togi_env).expect(0)
                print(f"togi install: {install.wall:.0f}s", flush=True)
            elif kind == "go":
                rows.setdefault("again", []).append(replay.compare("  the same again"))
        for kind, group in rows.items():
            summarise(kind, group)
        lost = {item for group in rows.values() for row in group for item in row.lost}
        print(f"the peer reported {len(replay.checked)} findings, and togi lost {len(lost)}")
        raise SystemExit(1 if lost else 0)


if __name__ == "__main__":
    main()
