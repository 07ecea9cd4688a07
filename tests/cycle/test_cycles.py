"""Phases, the ratchet and retries."""

import json

from tests.cycle.project import APPENDS, BRANCH, GOOD, POOR, Project
from tests.support.world import writes

CART = "package shop\n\n// Total is the sum.\nfunc Total(a, b int) int { return a + b }\n"
CART_TEST = """\
package shop

import "testing"

func TestTotal(t *testing.T) {
	if Total(1, 2) != 3 {
		t.Error("wrong total")
	}
}
"""
UNCHECKED = """\
package shop

import "os"

// Clear removes the cart.
func Clear() {
	os.Remove("cart")%s
}
"""


def test_four_phases_pass_context_on_and_only_execute_edits(project):
    project.script(
        planner=["echo THE-PLAN; echo stray > plan.txt", "echo THE-RESEARCH; rm notes.txt"],
        coder=[f"{APPENDS}; echo THE-ACCOUNT"],
        reviewer=[f"echo stray > review.txt; {GOOD}"],
    )
    project.spec("notes", "Add a line.\n\n## Done when\n- [ ] it is last\n")
    project.repo.write({"notes.txt": "an uncommitted edit\n"})
    project.configure(phases=None, context={"include": ["**/*.txt"]})
    before = project.repo.snapshot()

    project.run()

    plan, research = project.briefs("planner")
    [execute], [review] = project.briefs("coder"), project.briefs("reviewer")
    assert plan.startswith("# Phase: plan")
    assert "Change no file" in plan
    assert "- it is last" in plan
    assert "THE-PLAN" in research
    assert all(text in execute for text in ("THE-PLAN", "THE-RESEARCH", "notes.txt (1 lines)"))
    assert all(text in review for text in ('"+line"', "THE-ACCOUNT", '"tests that passed": 1'))
    assert project.repo.git("diff", "--name-only", "HEAD", BRANCH) == "notes.txt"
    assert project.kept() == ["first", "line"]
    assert project.repo.snapshot()[1:] == before[1:]
    [row] = project.rows
    assert list(row.values())[1:] == ["1", "notes", "coder", "8.0", "keep", "QA approved: PASS"]
    agent = {"tasksCompleted": 1, "avgScore": 8, "scores": [8], "successRate": 1, "successCount": 1}
    assert json.loads((project.output / "metrics.json").read_text()) == {
        "cyclesCompleted": 1,
        "totalTasks": 1,
        "successRate": 1,
        "successCount": 1,
        "agents": {"coder": {"agentId": "coder", **agent}},
    }


def test_each_retry_starts_clean_with_the_latest_feedback(project):
    project.script(
        coder=["echo one > one.txt", "echo two > two.txt", f"{APPENDS}; echo THIRD-TRY"],
        reviewer=[f"echo FIRST-WORDS; {POOR}", f"echo SECOND-WORDS; {POOR}", "echo 'Score: 6/10'"],
    )
    project.configure(ratchet={"maxRetries": 2}).run(2)

    _, second, third, next_cycle = project.briefs("coder")
    assert "FIRST-WORDS" in second
    assert "SECOND-WORDS" in third
    assert "FIRST-WORDS" not in third
    assert "THIRD-TRY" in next_cycle
    assert project.rows[0]["description"] == "QA approved after retry 2: PASS"
    assert project.repo.git("diff", "--name-only", "HEAD", BRANCH) == "notes.txt"


def test_no_score_outweighs_togis_own_judgement(project):
    project.script(
        coder=["echo broken >> notes.txt", "echo 'All done!'", "echo easier > specs/notes.md"],
        reviewer=["echo 'Score: 10/10'"],
    )
    project.repo.commit()
    project.run(3)

    assert project.statuses == ["discard"] * 3
    reasons = ("the test command failed", "no file changed", "configuration or specs")
    for row, brief, reason in zip(project.rows, project.briefs("reviewer"), reasons, strict=True):
        assert reason in row["description"]
        assert reason in brief
    assert project.repo.git("branch", "--list", "togi/*") == ""


def test_go_work_must_pass_the_gates_the_suite_and_integrity(world):
    project = Project(world, {"cart.go": CART, "cart_test.go": CART_TEST})
    project.script(
        coder=[
            writes({"clear.go": UNCHECKED % "", "cart.go": CART.replace("a + b", "a - b")}),
            writes({".golangci.yml": 'version: "2"\nlinters:\n  disable: [errcheck]\n'}),
            writes({"cart.go": CART.replace("a + b", "b + a")}),
        ]
    )
    project.configure(ratchet={"maxRetries": 2}).run()

    _, second, third = project.briefs("coder")
    assert "errcheck" in second
    assert "TestTotal failed" in second
    assert ".golangci.yml" in third
    assert project.rows[0]["description"] == "QA approved after retry 2: PASS"


def test_with_no_tests_the_row_says_unverified(project):
    project.configure(testCommand=None).run()
    assert project.rows[0]["description"] == "QA approved: PASS; unverified, as no test ran"


def test_an_unreadable_score_is_asked_for_once_more_and_never_guessed(project):
    project.script(reviewer=["echo '3/10 tests fail'", GOOD, "echo 45/100"]).run(2)

    assert len(project.briefs("reviewer")) == 4
    assert "no score that could be read" in project.briefs("reviewer")[1]
    assert [(row["agent"], row["status"]) for row in project.rows] == [
        ("coder", "keep"),
        ("system", "crash"),
    ]
    assert project.kept() == ["first", "line"]
    assert project.cards["coder"]["tasks"] == 1


def test_lasting_failures_end_an_endless_run_and_leave_trust_alone(project):
    project.script(coder=[f"{APPENDS}; printf 'no\\tconnection\\n' >&2; exit 1"])

    outcome = project.togi("run").expect(4)

    assert "3 cycles in a row crashed: coder:" in outcome.stdout
    assert "waiting 4s" in outcome.stderr
    assert project.statuses == ["crash"] * 3
    assert project.cards["coder"]["tasks"] == 0


def test_a_missing_reviewer_is_noticed_before_the_coder_is_paid(project):
    project.config["agents"]["reviewer"]["command"] = "absent"

    assert "reviewer: cannot find `absent`" in project.run(code=4)["reason"]
    assert project.briefs("coder") == []


def test_the_rails_apply_to_each_cycle(project):
    project.script(coder=[APPENDS], reviewer=[POOR]).configure(ratchet={"maxRetries": 5})
    project.run(2, "--max-iterations", 2)
    assert len(project.briefs("coder")) == 4

    project.script(coder=["sleep 600"]).run(1, "--max-wall-clock", "1s")
    assert project.statuses == ["discard", "discard", "crash"]
    assert "time limit" in project.rows[-1]["description"]


def test_the_cost_limit_applies_to_the_whole_run(project, world):
    answer = {"type": "result", "is_error": False, "result": "Done", "total_cost_usd": 1}
    world.script("claude", f"#!/bin/sh\ncat >/dev/null\n{APPENDS}\necho '{json.dumps(answer)}'\n")
    project.config["agents"]["coder"] = {"adapter": "claude-code", "strengths": ["code"]}

    report = project.run(5, "--max-cost", "1.5", code=3)

    assert project.statuses == ["keep", "skip"]
    assert report["holds_work"]


def test_custom_phases_and_a_prompt_as_an_argument(project):
    project.script(planner=["echo SKETCH", "cat notes.txt | tr '\\n' +"])
    says = 'case "$1" in *first+line+*) echo "Score: 7/10";; esac'
    project.config["agents"]["reviewer"]["args"] = ["-c", says, "sh", "{{PROMPT}}"]
    task = {"id": "inline", "phases": [{"phase": "document", "agent": "planner"}]}

    project.configure(phases=["design", "implement", "document", "grade"], tasks=[task]).run()

    assert "SKETCH" in project.briefs("coder")[0]
    assert [(row["task"], row["score"]) for row in project.rows] == [("inline", "7.0")]


def side_by_side(project, merge):
    parallel = f"{{parallel: {{agents: [coder, other], merge: {merge}}}}}"
    project.spec("notes", f"---\nphases:\n  execute: {parallel}\n---\nWrite.")


def test_parallel_edits_are_made_apart_and_joined(project):
    project.script(coder=["pwd > a.txt"], other=["pwd > b.txt"])
    side_by_side(project, "concatenate")
    project.run()
    assert project.kept("a.txt") != project.kept("b.txt")
    assert project.rows[0]["agent"] == "coder"


def test_the_best_parallel_work_is_the_best_reviewed_that_holds(project):
    project.script(
        coder=["echo broken >> notes.txt; echo 'Score: 10/10'"],
        other=[APPENDS],
        reviewer=["echo 'Score: 9/10'", "echo 'Score: 7/10'"],
    )
    side_by_side(project, "best")
    project.run()
    assert project.kept() == ["first", "line"]
    assert (project.rows[0]["agent"], project.rows[0]["score"]) == ("other", "7.0")


def test_extracts_stay_in_the_output_folder_whatever_their_names_say(project, world):
    code = "x := 1\n" * 300
    skill = "---\nname: ../../../Escape\ndescription: d\n---\nBody\n"
    reply = f"```go\n{code}```\n```../../evil\n{code}```\n```markdown\n{skill}```\n```go\nx\n```"
    (world.root / "reply").write_text(reply)

    project.script(coder=[f"{APPENDS}; cat {world.root}/reply"]).run()

    saved = sorted(
        str(path.relative_to(project.output)) for path in project.output.glob("*/**/*.*")
    )
    assert saved[0].startswith("artifacts/execute-cycle1-")
    assert saved[1:] == [
        "output/execute-cycle1_0.go",
        "output/execute-cycle1_0.txt",
        "patches/cycle-1-notes.patch",
        "skills/escape/SKILL.md",
    ]
    assert (project.output / saved[1]).read_text() == code
