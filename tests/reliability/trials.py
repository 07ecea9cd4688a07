"""Stops togi at one step after another, and checks what each stop leaves behind.

Usage: trials.py FOLDER kill|fill fix|land|waive COUNT. For `fill`, FOLDER is a small file system.
A step is anything that writes, renames or removes a file, or starts a program. togi runs in forks
of this process, which saves an interpreter's start in each of several hundred runs.
"""

import contextlib
import io
import itertools
import os
import random
import shutil
import signal
import sys
from pathlib import Path

import togi.cli.run
import togi.cli.runs
import togi.cli.waivers
import togi.workflows.fix  # noqa: F401
from tests.support.shop import branchy
from tests.support.world import World, writes
from togi.cli.main import main

HEADER = "package shop\n"
BIG = HEADER + branchy("Big", 16)
TAIL = "\tif n == 14 {\n\t\tn++\n\t}\n\treturn n\n"
SPLIT = BIG.replace(TAIL, "\treturn rest(n)\n") + f"\nfunc rest(n int) int {{\n{TAIL}}}\n"
ONLY = ("--gate", "complexity")
MINE = {"notes.txt": "edited", "staged.txt": "staged", "untracked.txt": "untracked"}


def is_step(event, arguments):
    if event == "open":
        return bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)) and not isinstance(arguments[0], int)
    return event in ("subprocess.Popen", "os.rename", "os.remove", "os.mkdir")


def forked(repo, arguments, on_step=lambda: None):
    """togi's exit code, and how many steps it took."""
    reader, writer = os.pipe()
    if not (pid := os.fork()):
        os.chdir(repo.path)
        os.environ.clear()
        os.environ.update(repo.world.env)
        sys.argv, sys.stdout = ["togi", *arguments], io.StringIO()
        sys.addaudithook(lambda *event: is_step(*event) and os.write(writer, b".") and on_step())
        try:
            main()
        except SystemExit as stop:
            os._exit(stop.code)
    os.close(writer)
    with open(reader, "rb") as steps:
        count = len(steps.read())
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), count


def fault_at(step, kind, filler):
    counter = itertools.count()

    def on_step():
        if next(counter) != step:
            return
        if kind == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        with contextlib.suppress(OSError):
            while os.write(filler, bytes(1 << 20)):
                pass

    return on_step


def set_up(folder, action):
    """The repository, togi's arguments, and its exit code when nothing goes wrong."""
    world = World(folder / "world")
    world.configure({"config.toml": 'test_command = "true"'})
    repo = world.repo({"notes.txt": "notes"})
    repo.commit({"big.go": BIG})
    fix = [
        "run",
        *ONLY,
        "--no-seal",
        "--agent-command",
        world.agent(writes({"big.go": SPLIT})).command,
    ]
    repo.write(MINE)
    repo.git("add", "staged.txt")
    fingerprint = repo.report(*ONLY).expect(1).json["findings"][0]["fingerprint"]
    if action == "waive":
        return repo, ["waive", fingerprint, "--reason", "a table"], 0
    if action == "fix":
        return repo, fix, 6
    repo.write({"big.go": BIG + "// in the way\n"})
    run_id = repo.togi(*fix, "--format", "json").expect(2).json["run_id"]
    repo.write({"big.go": BIG})
    return repo, ["land", run_id], 0


def check(repo, arguments, success, start, status):
    landed = repo.head != start
    assert repo.read("big.go") == (SPLIT if landed else BIG)
    assert repo.git("status", "--porcelain") == status
    assert {name: repo.read(name) for name in MINE} == MINE
    assert not list((repo.path / ".git").rglob("*.lock"))
    assert forked(repo, ["status"])[0] == 0
    again = forked(repo, arguments)[0]
    assert again == success or (landed and again == 64), again
    if arguments[0] == "waive":
        assert forked(repo, ["run", "--report-only", *ONLY])[0] == 0
    else:
        assert (repo.git("rev-parse", "HEAD^"), repo.read("big.go")) == (start, SPLIT)


def run_trials(folder, kind, action, count):
    repo, arguments, success = set_up(folder, action)
    start, status = repo.head, repo.git("status", "--porcelain")
    shutil.copytree(repo.world.root, folder / "saved", symlinks=True)
    code, steps = forked(repo, arguments)
    assert code == success, code
    chosen = sorted(random.Random(f"{kind} {action}").sample(range(steps), min(count, steps)))
    for step in chosen:
        shutil.rmtree(repo.world.root)
        shutil.copytree(folder / "saved", repo.world.root, symlinks=True)
        with open(folder / "filler", "wb") as filler:
            code, _ = forked(repo, arguments, fault_at(step, kind, filler.fileno()))
            filler.truncate(0)
        print(f"{kind} at step {step} of {steps}: exit {code}", flush=True)
        assert code in (success, *((-9,) if kind == "kill" else (2, 4)))
        check(repo, arguments, success, start, status)


if __name__ == "__main__":
    run_trials(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
