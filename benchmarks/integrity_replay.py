"""Replay the branch-level integrity check over a repository's merged history.

    python benchmarks/integrity_replay.py CHECKOUT [--commits 200] [--skip 0]

Each first-parent commit that changes a test is judged against its first parent. Every stop by a
rule about tests is printed, so that it can be read; the other rules are counted.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from togi import process
from togi.git.change import Change
from togi.git.repository import Repository
from togi.judge.integrity import check_branch


def open_repository(folder: Path) -> Repository:
    """Unlike togi itself, this takes a bare repository too."""
    argv = ["git", "rev-parse", "--absolute-git-dir", "--show-object-format"]
    git_dir, object_format = process.run(argv, cwd=folder, timeout=60).check().text.splitlines()
    return Repository(folder, Path(git_dir), Path(git_dir), object_format)


def commits_changing_tests(repository: Repository, count: int, skip: int) -> list[str]:
    limits = ["--first-parent", "--min-parents=1", f"--max-count={count}", f"--skip={skip}"]
    tests = ["*_test.go", ":(exclude)vendor"]
    return repository.line("rev-list", *limits, "HEAD", "--", *tests).split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--all-rules", action="store_true", help="print the other stops too")
    options = parser.parse_args()
    repository = open_repository(options.checkout.resolve())
    commits = commits_changing_tests(repository, options.commits, options.skip)
    stops: Counter[str] = Counter()
    seconds = []
    for commit in commits:
        started = time.process_time()
        findings = check_branch(Change(repository, f"{commit}^", commit))
        seconds.append(time.process_time() - started)
        about_tests = [f for f in findings if f.rule_id.startswith("togi/test-")]
        stops.update({f.rule_id for f in findings} | ({"test rules"} if about_tests else set()))
        for finding in (findings if options.all_rules else about_tests)[:4]:
            print(commit[:10], finding, flush=True)
    median = statistics.median(seconds)
    print(f"{len(commits)} commits; CPU seconds: median {median:.3f}, most {max(seconds):.2f}")
    for rule, count in sorted(stops.items()):
        print(f"{rule}: {count} stopped ({count / len(commits):.1%})")


if __name__ == "__main__":
    main()
