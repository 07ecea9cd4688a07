"""Trust, delegation, and the Python API that offers them alone."""

import re

import pytest

from tests.cycle.test_cycles import CART, CART_TEST, UNCHECKED
from tests.support.tools import PROJECT
from tests.support.world import writes
from togi.api import AgentRecord, Delegation, Metrics, Results, Row, TogiError, TrustPolicy, judge


@pytest.mark.parametrize(
    ("scores", "trust", "level", "demoted"),
    [
        ([10, 10], 0.5, "supervised", False),
        ([10] * 4, 1, "supervised", False),
        ([6.1, 5.9, 6.3, 5.7, 6], 0.6, "guided", False),
        ([8] * 10, 0.8, "autonomous", False),
        ([10] * 10 + [3] * 10, 0.3, "supervised", True),
    ],
)
def test_levels_follow_the_rolling_scores(scores, trust, level, demoted):
    record = AgentRecord(TrustPolicy(window=10))
    for score in scores:
        record.add(score, kept=True)
    assert (record.trust, record.level, record.demoted) == (trust, level, demoted)


def test_delegation_goes_by_role_then_trust_and_avoids_the_author():
    strengths = {"a": ["planning"], "b": ["code", "review"], "c": ["code"]}
    rows = [Row("", cycle, "task", "c", 9, "keep", "") for cycle in range(3)]
    assert Delegation(strengths).choose("execute", difficulty=1.0) == "b"
    assert Delegation(strengths, Metrics.of(rows)).choose("execute") == "c"
    assert Delegation(strengths).choose("review") == "b"
    assert Delegation(strengths).choose("review", avoid=["b"]) == "a"


def test_a_demoted_agent_is_passed_over(project):
    project.script(other=["true"])
    assert "execute: coder" in project.togi("run", "--dry-run").expect(0).stdout
    project.seed("coder", [2] * 5)
    assert "execute: other" in project.togi("run", "--dry-run").expect(0).stdout
    assert project.briefs("coder") == project.briefs("other") == []


def test_a_level_decides_what_an_agent_may_do(project):
    project.script(coder=["rm notes.txt", "rm notes.txt", "echo x > .gitlab-ci.yml"])
    levels = {"guided": {"minTasks": 3}, "autonomous": {"trustRange": [0.85, 1], "minTasks": 4}}
    project.configure(delegation={"levels": levels}).run()
    project.seed("coder", [8, 8])
    project.run(2)
    project.seed("coder", [10, 10, 10])
    project.run()

    rows = [row for row in project.rows if row["description"] != "QA"]
    assert [row["status"] for row in rows] == ["discard", "keep", "discard", "keep"]
    assert "a supervised agent may not delete" in rows[0]["description"]
    assert "a guided agent may not edit CI" in rows[2]["description"]
    assert "You are autonomous" in project.briefs("coder")[-1]


def test_a_fix_feeds_its_agents_record(world):
    repo = world.repo({"cart.go": CART, "cart_test.go": CART_TEST})
    repo.commit({"clear.go": UNCHECKED % ""})
    mended = (UNCHECKED % "").replace("Clear() {\n\tos", "Clear() error {\n\treturn os")
    agent = world.agent("true", writes({"clear.go": mended}))
    repo.fix("--agent-command", agent.command, "--no-seal")

    [card] = repo.togi("cycle", "status", "--format", "json").expect(0).json["agents"]
    assert (card["name"], card["tasks"]) == ("custom", 2)


def test_the_examples_of_the_manual_hold(world):
    repo = world.repo({"cart.go": CART})
    repo.commit({"clear.go": UNCHECKED % ""})
    manual = (PROJECT / "docs" / "api.md").read_text()
    examples = world.root / "examples.txt"
    examples.write_text("\n".join(re.findall(r"(?s)```pycon\n(.*?)```", manual)))
    assert "Test passed" in repo.run("python", "-m", "doctest", "-v", examples).expect(0).stdout


def test_the_api_takes_a_folder_by_name_and_says_when_there_is_none(project, world):
    project.seed("coder", [7])
    assert [row.score for row in Results(str(project.output)).rows()] == [7]
    with pytest.raises(TogiError, match="absent is not a folder"):
        judge(world.root / "absent")
