"""Where kept work goes, how it lands, and what a kill leaves."""

import shutil
import signal
from pathlib import Path

import pytest

from tests.cycle.project import APPENDS, BRANCH, GOOD, POOR
from tests.support.world import write_files


def land(project, report):
    project.repo.togi("land", report["run_id"]).expect(0)


@pytest.mark.parametrize("strategy", ["commit-revert", "none"])
def test_work_accumulates_across_runs_and_lands_once(project, strategy):
    repo = project.repo
    project.script(reviewer=[GOOD, POOR, GOOD]).configure(
        ratchet={"gitStrategy": strategy, "maxRetries": 0}
    )
    first = project.run(2)
    repo.commit({"other.txt": "the user's own\n"})

    second = project.run()

    assert [row["cycle"] for row in project.rows] == ["1", "2", "3"]
    assert repo.read("notes.txt") == "first\n"
    assert bool(repo.git("branch", "--list", "togi/*")) == (strategy != "none")
    assert len(list(project.output.glob("patches/*"))) == 2
    repo.togi("land", first["run_id"]).expect(64)
    land(project, second)
    assert repo.read("notes.txt") == "first\nline\nline\n"
    assert repo.git("log", "-1", "--format=%b").count("- cycle") == 2

    repo.commit({"notes.txt": "rewritten\n"})
    land(project, project.run())
    assert repo.read("notes.txt") == "rewritten\nline\n"


def test_each_task_has_a_branch_and_a_rejection_costs_none(project):
    project.spec("other", "Write another file.")
    project.script(coder=[APPENDS, "echo b > b.txt", APPENDS], reviewer=[GOOD, GOOD, POOR])

    report = project.configure(ratchet={"gitStrategy": "branch-per-task", "maxRetries": 0}).run(3)

    for task, file in (("notes", "notes.txt"), ("other", "b.txt")):
        assert project.repo.git("diff", "--name-only", "HEAD", f"togi/tasks/feat/{task}") == file
    land(project, report)
    assert (project.repo.read("notes.txt"), project.repo.read("b.txt")) == ("first\nline\n", "b\n")


def test_tasks_that_fail_together_do_not_land_together(project):
    project.repo.commit({"check.sh": "! test -e a.txt || ! test -e b.txt\n"})
    project.spec("other", "Write another file.")
    project.script(coder=["echo a > a.txt", "echo b > b.txt"])

    report = project.configure(ratchet={"gitStrategy": "branch-per-task"}).run(2)

    assert "togi/tasks/feat/other does not fit" in report["notes"][0]
    land(project, report)
    assert project.repo.git("ls-files", "a.txt", "b.txt") == "a.txt"
    assert project.kept("b.txt", "togi/tasks/feat/other") == ["b"]


def test_a_task_that_comes_to_conflict_is_left_out_until_it_fits_again(project):
    project.spec("other", "Write another file.")
    steps = [APPENDS, "echo b > b.txt", APPENDS, "echo other >> notes.txt", "echo a > a.txt"]
    project.script(coder=[*steps, "echo first > notes.txt"])

    report = project.configure(ratchet={"gitStrategy": "branch-per-task"}).run(6)

    land(project, report)
    landed = [project.repo.read(name) for name in ("notes.txt", "a.txt", "b.txt")]
    assert (landed, report["notes"]) == (["first\nline\nline\n", "a\n", "b\n"], [])


@pytest.mark.parametrize("strategy", ["commit-revert", "branch-per-task"])
def test_discarded_work_does_not_come_back(project, strategy):
    repo = project.configure(ratchet={"gitStrategy": strategy}).repo
    report = project.run()
    [branch] = report["details"]["branches"]
    tip = repo.git("rev-parse", branch)

    said = repo.togi("land", report["run_id"], "--discard").expect(0).stdout

    assert f"deleted {branch}, which was at {tip[:12]}" in said
    land(project, project.run())
    assert repo.read("notes.txt") == "first\nline\n"


@pytest.mark.parametrize(
    ("meddling", "runs", "why"),
    [
        ("commit -qam Mine", 0, "later commits"),
        ("commit -qa --amend --no-edit", 1, "commits of your own"),
        ("status", 0, "is checked out"),
    ],
)
def test_a_discard_spares_a_branch_that_the_user_worked_on(project, world, meddling, runs, why):
    repo, report = project.repo, project.run()
    repo.git("worktree", "add", world.root / "look", BRANCH)
    (world.root / "look" / "notes.txt").write_text("mine\n")
    repo.git("-C", world.root / "look", *meddling.split())
    if runs:
        repo.git("worktree", "remove", world.root / "look")
        report = project.run(runs)
    tip = repo.git("rev-parse", BRANCH)

    said = repo.togi("land", report["run_id"], "--discard").expect(0).stdout

    assert f"{BRANCH} stays" in said
    assert why in said
    assert repo.git("rev-parse", BRANCH) == tip


def test_a_result_branch_that_conflicts_or_is_checked_out_is_left_alone(project, world):
    project.run()
    tip = project.repo.git("rev-parse", BRANCH)
    project.repo.git("worktree", "add", world.root / "look", BRANCH)
    assert "is checked out" in project.run(code=2)["reason"]

    project.repo.git("worktree", "remove", world.root / "look")
    project.repo.commit({"notes.txt": "first\nmine\n"})
    assert "conflicts" in project.run(code=2)["reason"]
    assert project.repo.git("rev-parse", BRANCH) == tip


def test_a_branch_that_is_moved_during_a_run_stays_and_the_work_can_land(project):
    moves = f"git -C {project.repo.path} branch -f {BRANCH} main"
    project.script(coder=[APPENDS, f"{APPENDS}; {moves}"])

    report = project.run(3, code=2)

    assert "was moved meanwhile" in report["reason"]
    assert project.kept() == ["first"]
    assert project.statuses == ["keep", "keep"]
    land(project, report)
    assert project.repo.read("notes.txt") == "first\nline\nline\n"


@pytest.mark.parametrize("moment", ["{kill}; exit 1", '{git} "$@"; {kill}; exit 1'])
def test_a_kill_around_the_move_of_the_branch_loses_neither_work_nor_row(project, world, moment):
    git = shutil.which("git")
    act = moment.format(git=git, kill="kill -9 $PPID")
    shim = world.script(
        "git", f'#!/bin/sh\ncase "$*" in *update-ref*) {act};; esac\nexec {git} "$@"\n'
    )
    project.togi("run", "-n", 1).expect(-signal.SIGKILL)
    shim.unlink()

    land(project, project.run())

    assert [(row["cycle"], row["status"]) for row in project.rows] == [("1", "keep"), ("2", "keep")]
    assert project.repo.read("notes.txt") == "first\nline\nline\n"


KILLS_AT_A_WRITE = """
    import os, sys

    written = []

    def watch(event, arguments):
        if event == "os.rename" and (written or "/patches/" in str(arguments[1])):
            written.append(arguments[1])
            if len(written) > int(os.environ["WRITES_ALLOWED"]):
                os.kill(os.getpid(), 9)

    sys.addaudithook(watch)
"""


@pytest.mark.parametrize("writes", range(3, 7))
def test_a_kill_between_any_two_writes_leaves_a_row_for_the_work_or_neither(project, world, writes):
    repo = project.configure(ratchet={"gitStrategy": "none"}).repo
    write_files(world.root, {"site/sitecustomize.py": KILLS_AT_A_WRITE})
    killer = {"PYTHONPATH": str(world.root / "site"), "WRITES_ALLOWED": str(writes)}
    repo.togi("cycle", "run", "-n", 1, env=killer).expect(-signal.SIGKILL)
    [killed] = repo.togi("status", "--all", "--format", "json").json["runs"]
    assert "was killed" in repo.togi("status", killed["id"]).expect(64).stderr
    if killed["holds_work"]:
        repo.togi("land", killed["id"]).expect(0)

    land(project, project.run())

    assert repo.read("notes.txt").count("line") == project.statuses.count("keep")


def test_an_interrupt_keeps_the_work_and_a_second_run_is_refused(project):
    project.script(coder=[APPENDS, "sleep 600"])
    with project.start("cycle", "run") as running:
        while "cycle 2" not in running.stderr.readline():
            assert running.poll() is None
        refused = project.togi("run")
        running.send_signal(signal.SIGINT)
        printed, _ = running.communicate()

    assert "another run" in refused.expect(64).stderr
    assert running.returncode == 130
    assert "togi land" in printed
    assert project.statuses == ["keep", "skip"]


def test_stored_samples_are_still_read(project, world):
    samples = Path(__file__).with_name("samples")
    shutil.copytree(samples / "output", project.output)
    state = world.state / project.repo.head
    state.mkdir(parents=True)
    shutil.copy(samples / "trust.jsonl", state)

    project.run()

    status = project.togi("status", "--format", "json").json
    assert [row["cycle"] for row in status["history"]] == [1, 2, 4, 5]
    assert {agent["name"]: agent["tasks"] for agent in status["agents"]} == {
        "coder": 3,
        "reviewer": 0,
        "codex": 2,
    }
    [brief] = project.briefs("coder")
    assert "Lines go at the end." in brief
    assert "Another subject." not in brief


@pytest.mark.parametrize("name", ["knowledge.json", ".promised.json", "trust.jsonl", "clone"])
def test_a_record_of_a_newer_togi_is_refused_and_left_alone(project, world, name):
    project.togi("status").expect(0)
    [clone] = world.state.glob("clones/*.json")
    elsewhere = {"clone": clone, "trust.jsonl": world.state / project.repo.head / name}
    path = elsewhere.get(name, project.output / name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"version": 2}\n')

    refused = project.togi("run", "-n", "1").expect(64)

    assert f"{path.name} was written by a newer togi" in refused.stderr
    assert path.read_text() == '{"version": 2}\n'
