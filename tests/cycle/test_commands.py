"""`init`, `check`, `status`, and what they say of bad input."""

import json

import pytest


def test_init_writes_what_check_accepts_and_overwrites_nothing(world):
    repo = world.repo({})
    world.script("claude", "#!/bin/sh\n")
    repo.togi("cycle", "init").expect(0)
    assert "3 criteria" in repo.togi("cycle", "check").expect(0).stdout

    repo.write({"toryo.config.json": "mine", "specs/01-write-tests.md": "mine"})
    repo.togi("cycle", "init").expect(0)
    assert repo.read("toryo.config.json") == repo.read("specs/01-write-tests.md") == "mine"


def test_check_lists_every_problem(project):
    project.spec("broken", "---\nname: [\n---\nText")
    project.spec("blank", "")
    project.spec("stranger", "---\nphases: {execute: nobody}\n---\nText")
    project.config["agents"]["coder"]["command"] = "./absent"
    printed = project.configure(ratchet={"treshold": 9}).togi("check").expect(64).stdout
    for expected in (
        "broken.md: the front matter",
        "'nobody'",
        "is empty",
        "absent",
        "ratchet.treshold",
    ):
        assert expected in printed


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"ratchet": {"threshold": 11}}, "ratchet.threshold"),
        ({"agents": {"a": {"adapter": "custom"}}}, "needs a `command`"),
        ({"agents": {"a": {"adapter": "hal"}}}, "unknown agent 'hal'"),
        ({"tasks": "nowhere"}, "nowhere holds no spec"),
        ({"phases": ["review"]}, "phases"),
    ],
)
def test_run_names_what_is_wrong(project, config, said):
    assert said in project.configure(**config).togi("run", "-n", 1).expect(64).stderr


def test_corrupt_records_are_never_read_as_empty(project):
    project.seed("coder", [7])
    (project.output / "knowledge.json").write_text("{")
    assert "knowledge.json: not valid JSON" in project.togi("run", "-n", 1).expect(64).stderr
    path = project.output / "results.tsv"
    path.write_text(path.read_text().replace("\t7\t", "\tseven\t"))
    assert "line 2" in project.togi("status").expect(64).stderr


def test_the_least_configuration_runs_a_chosen_task_and_writes_only_to_togis_state(project, world):
    project.spec("zebra", "Another task.")
    given = world.root / "elsewhere.json"
    given.write_text(json.dumps({"agents": project.config["agents"], "tasks": "specs"}))
    files = project.repo.git("status", "--porcelain", "-uall")

    project.repo.togi("cycle", "run", "-n", 1, "--task", "eb", "--config", given).expect(0)

    [results] = world.state.glob("*/cycles/results.tsv")
    assert "\tzebra\t" in results.read_text()
    assert project.repo.git("status", "--porcelain", "-uall") == files
    assert "completed" in project.repo.togi("status").expect(0).stdout


def test_status_shows_and_exports_the_same_numbers(project, world):
    project.seed("a|<b>\x1b[31m", [4, 4, 4, 4, 4, 8, 8, 8, 8, 8])

    printed = project.togi("status").expect(0).stdout
    project.togi("status", "--export", world.root / "report.md").expect(0)

    report = (world.root / "report.md").read_text()
    for text in (printed, report):
        assert "cycles: 10, of which 10 scored and 5 kept (50%)" in text
        assert "min 4.0, mean 6.0, max 8.0" in text
        assert "\x1b" not in text
    assert r"| a\|\<b\>\\x1b\[31m | guided | 0.60 | 10 | 6.0 | 50% | rising |" in report
    assert "   10 ##################|######        8.0 keep" in printed


def test_a_format_that_cannot_be_honoured_is_refused(project):
    assert project.togi("run", "--dry-run", "--format", "json").expect(64).stdout == ""
    assert project.repo.togi("status", "--all", "--format", "sarif").expect(64).stdout == ""
