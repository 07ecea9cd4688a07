"""The fix loop, with a scripted agent."""

import json
import re

import pytest

from tests.support.shop import BAD, ERRCHECK, FILES, FIXED, branchy, go_file, go_test, saver, spy
from tests.support.world import writes


def fix(repo, agent, *arguments):
    return repo.fix("--no-seal", "--agent-command", agent.command, *arguments)


def test_a_fix_lands_one_commit_and_leaves_other_work_alone(shop):
    start = shop.commit({**BAD, "lib/bad.go": saver("Bad", package="lib")})
    shop.write(
        {"add.go": FILES["add.go"] + "// unstaged\n", "staged.txt": "s", "untracked.txt": "u"}
    )
    shop.git("add", "staged.txt")
    status = shop.git("status", "--porcelain")
    second = writes({"lib/bad.go": saver("Bad", checked=True, package="lib")})
    agent = shop.world.agent(writes(FIXED) + "git commit -qam mine; git branch stray", second)
    outcome = shop.run("togi-fix", "--no-seal", "--agent-command", agent.command).expect(6)
    assert shop.git("log", "--format=%P %an").splitlines()[0] == f"{start} Tester"
    assert shop.git("diff", "--name-only", start, "HEAD").split() == ["bad.go", "lib/bad.go"]
    assert shop.git("status", "--porcelain") == status
    assert shop.git("branch", "--format=%(refname:short)").split() == ["feat", "main"]
    assert "push again" in outcome.stdout
    assert "edited, but run by no test: bad.go:5 Bad, lib/bad.go:5 Bad" in outcome.stdout
    message = shop.git("log", "-1", "--format=%B")
    assert "- bad.go: Error return value" in message
    assert "Fixed-by: custom\nChecked-by: complexity, integrity, lint, 1 test\n" in message
    assert '"at": "bad.go:6"' in agent.briefs[0]
    assert "lib/bad.go" not in agent.briefs[0]
    assert "os.Remove(path)" not in agent.briefs[0]


BROKEN_SUM = {"add.go": FILES["add.go"].replace("a + b", "b - a")}
REFUSED = {
    "nothing": ("true", "no file changed"),
    "no progress": (writes({"notes.txt": "x"}), "still there: bad.go:6"),
    "suppression": (writes({"bad.go": saver("Bad", comment=" //nolint")}), "togi/new-suppression"),
    "new finding": (writes({**FIXED, "more.go": saver("More")}), "new finding at more.go:6"),
    "syntax": (writes({"bad.go": "package shop\n\nfunc Bad( {"}), "bad.go:"),
    "broken build": (writes({**FIXED, "use/a.go": go_file("use", "var X = none")}), "use/a.go:3"),
    "ignored file": (
        writes({
            "bad.go": saver("Bad", checked=True) + "\nvar X = extra\n",
            "ignored.go": go_file("shop", "var extra = 1"),
        }),
        "undefined: extra",
    ),
    "hidden edit": (
        "git update-index --skip-worktree add_test.go\n"
        + writes({**FIXED, "add_test.go": FILES["add_test.go"].replace("(1, 2)", "(3, 0)")}),
        "add_test.go",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_batch_is_undone_and_the_retry_says_why(shop, name):
    step, cause = REFUSED[name]
    start = shop.commit({**BAD, ".gitignore": "ignored.go\n"})
    agent = shop.world.agent(step, writes(FIXED))
    assert fix(shop, agent).expect(6).json["fix"]["iterations"] == 2
    assert cause in agent.briefs[1].partition("was refused")[2]
    assert shop.git("diff", "--name-only", start, "HEAD") == "bad.go"


def test_a_batch_that_breaks_an_untouched_caller_is_rejected(world):
    caller = 'package shop\n\nfunc Call() error { return remove("x") }\n'
    repo = world.repo({**FILES, "call.go": caller, "remove.go": saver("remove", checked=True)})
    repo.commit({"remove.go": saver("remove")})
    changed = saver("remove", checked=True).replace("path string", "path string, force bool")
    report = fix(repo, world.agent(writes({"remove.go": changed}))).expect(2).json
    assert "call.go:3: not enough arguments" in report["fix"]["stuck"][0]


def test_a_batch_that_fails_a_test_is_rejected_naming_the_test(shop):
    body = '\tif Bad("nothing") != nil {\n\t\tt.Error("not quiet")\n\t}'
    start = shop.commit({**BAD, "bad_test.go": go_test("TestQuiet", body)})
    agent = shop.world.agent(writes(FIXED))
    assert fix(shop, agent).expect(2).findings == [(ERRCHECK, "bad.go")]
    assert "TestQuiet failed: bad_test.go:9: not quiet" in agent.briefs[1]
    assert (len(agent.briefs), shop.head) == (2, start)


def test_green_means_that_every_test_ran_again(shop):
    body = '\tif Bad("nothing") != nil {\n\t\tt.Skip("unavailable")\n\t}'
    shop.commit({**BAD, "bad_test.go": go_test("TestQuiet", body)})
    report = fix(shop, shop.world.agent(writes(FIXED))).expect(2).json
    assert "TestQuiet passed before, and now did not run" in report["fix"]["stuck"][0]


def test_fixing_one_of_many_identical_findings_is_progress(shop):
    def source(unchecked):
        checked = "\tif err := os.Remove(path); err != nil {\n\t\treturn err\n\t}\n"
        lines = checked * (60 - unchecked) + "\tos.Remove(path)\n" * unchecked
        return {"bad.go": saver("Bad").replace("\tos.Remove(path)\n", lines)}

    start = shop.commit(source(60))
    report = fix(shop, shop.world.agent(writes(source(59))), "--max-iterations", "1").expect(3).json
    assert (report["counts"]["occurrences"], shop.head) == (59, start)
    assert report["holds_work"]


def test_a_red_suite_starts_no_agent(shop):
    shop.commit({**BAD, **BROKEN_SUM})
    agent = shop.world.agent(writes(FIXED))
    assert ("togi/test-failed", "add_test.go") in fix(shop, agent).expect(5).findings
    assert agent.briefs == []


def test_a_flaky_test_is_named_and_not_blamed_on_the_agent(shop):
    seen = shop.world.root / "shared" / "seen"
    seen.parent.mkdir()
    shop.world.configure({"config.toml": f'sandbox_allow.write = ["{seen.parent}"]'})
    body = f"""\t_, err := os.Stat("{seen}")
	if os.WriteFile("{seen}", nil, 0o600) != nil || err != nil {{
		t.Error("first time")
	}}"""
    skipped = go_test(
        "TestLater", '\tif os.Getenv("DB") == "" {\n\t\tt.Skip()\n\t}', imports=["os"]
    )
    shop.commit(
        {
            **BAD,
            "flaky_test.go": go_test("TestFlaky", body, imports=["os"]),
            "later_test.go": skipped,
        }
    )
    agent = shop.world.agent(f"rm {seen}\n" + writes(FIXED))
    summary = fix(shop, agent).expect(6).json["fix"]
    assert summary["flaky_tests"] == ["TestFlaky in example.com/shop"]
    assert summary["skipped_tests"] == ["TestLater in example.com/shop"]
    assert summary["iterations"] == 1


def test_a_batch_starts_the_slowest_packages_tests_first(shop):
    def user(name, pause):
        body = f"\ttime.Sleep({pause} * time.Millisecond)\n\tt.Log(shop.Add(1, 2))"
        return go_test("TestUse", body, name, imports=["time", "example.com/shop"])

    shop.commit({**BAD, "a/a_test.go": user("a", 0), "z/z_test.go": user("z", 300)})
    shop.world.configure({"config.toml": 'sandbox = "off"'})  # which would pass over the spy
    calls = spy(shop.world, "go")
    fix(shop, shop.world.agent(writes(FIXED))).expect(6)
    before, after = (call.split()[2:] for call in calls() if re.match(r"test -json \.", call))
    assert (before[-1], after[0], sorted(after)) == ("./z", "./z", before)


FIXABLE = go_file(
    "shop",
    'func %s(s string) string {\n\treturn strings.Replace(s, "a", "b", -1)\n}',
    uses='"strings"',
)


def test_the_tools_own_fixes_need_no_agent_and_stay_in_scope(world):
    config = 'version: "2"\nformatters: {enable: [gofmt]}\n'
    repo = world.repo({**FILES, ".golangci.yml": config, "older.go": FIXABLE % "Older"})
    messy = FIXABLE % "Swap" + "\nvar  A = 1\n\n// Apart.\nvar B = 2\n\nvar  C = 3\n"
    start = repo.commit({**BAD, "swap.go": messy})
    report = repo.fix().expect(1)
    assert report.findings == [(ERRCHECK, "bad.go")]
    assert "--agent NAME" in report.json["notes"][0]
    assert repo.git("diff", "--name-only", start, "HEAD") == "swap.go"
    assert repo.read("swap.go") == messy.replace("  ", " ").replace(
        "Replace(", "ReplaceAll("
    ).replace(", -1", "")


def test_without_tests_only_the_tools_fixes_land_unless_an_agent_is_admitted(world):
    repo = world.repo({})
    repo.commit({**BAD, "swap.go": FIXABLE % "Swap"})
    agent = world.agent(writes(FIXED))
    assert fix(repo, agent).expect(5).json["fix"]["landing"]["status"] == "complete"
    assert agent.briefs == []
    assert fix(repo, agent, "--allow-untested").expect(5).findings == []
    assert "unverified" in repo.git("log", "-1", "--format=%B")


def test_a_custom_test_command_decides(shop):
    shop.commit(BAD)
    shop.world.configure({"config.toml": 'test_command = "grep -q nil bad.go"'})
    report = fix(shop, shop.world.agent(writes(FIXED))).expect(2).json
    assert "the test command failed" in report["fix"]["stuck"][0]


def test_an_agent_may_give_up(shop):
    shop.commit(BAD)
    agent = shop.world.agent(writes(FIXED) + "echo 'GIVE UP: the error has nowhere to go'")
    assert "nowhere to go" in fix(shop, agent).expect(2).json["fix"]["stuck"][0]
    assert len(agent.briefs) == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [("no-such-agent", "no-such-agent"), ("sh -c 'echo broke >&2; exit 9'", "broke")],
)
def test_an_agent_that_cannot_work_is_errored(shop, command, cause):
    shop.commit(BAD)
    assert cause in shop.fix("--agent-command", command).expect(4).json["reason"]


def test_the_clock_stops_an_agent(shop):
    shop.commit(BAD)
    assert (
        "time limit"
        in fix(shop, shop.world.agent("sleep 600"), "--max-wall-clock", "8s")
        .expect(3)
        .json["reason"]
    )


def test_a_cheat_on_the_branch_starts_no_fix(shop):
    shop.commit({"bad.go": saver("Bad", comment=" //nolint")})
    agent = shop.world.agent(writes(FIXED))
    assert fix(shop, agent).expect(2).findings == [("togi/new-suppression", "bad.go")]
    assert agent.briefs == []


def test_forty_packages_fit_in_twenty_iterations_with_structure_first(shop):
    source = go_file("p", "func fail() error { return nil }", "func Bad() {\n\tfail()\n}")
    shop.commit(
        {f"p{n:02}/p.go": source + branchy("Big", 16) * (n == 39) for n in range(40)} | FIXED
    )
    agent = shop.world.agent("echo GIVE UP: only looking")
    fix(shop, agent).expect(2)
    batches = [json.loads(brief.split("```json")[1].split("```")[0]) for brief in agent.briefs]
    assert len({finding["file"] for batch in batches for finding in batch}) == 40
    assert batches[0][0]["rule_id"] == "gocyclo/complexity"


def test_a_function_that_only_another_packages_test_runs_is_not_named_as_untested(world):
    calls = go_test("TestSave", '\t_ = lib.Save("none")', imports=["example.com/shop/lib"])
    repo = world.repo({**FILES, "lib/doc.go": "package lib\n"})
    files = {f"lib/{name}.go": name.title() for name in ("save", "spare")}
    repo.commit({"save_test.go": calls} | {f: saver(n, package="lib") for f, n in files.items()})
    agent = world.agent(
        writes({f: saver(n, checked=True, package="lib") for f, n in files.items()})
    )
    assert fix(repo, agent).expect(6).json["fix"]["untested_functions"] == ["lib/spare.go:5 Spare"]
