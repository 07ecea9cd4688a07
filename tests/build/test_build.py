"""Each path through the stages of `togi build`."""

import hashlib
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.build.shop import (
    BOUNDARY,
    BUGGY,
    FILES,
    QUICK,
    RIGHT,
    TASK,
    builds,
    challenge_file,
    challenges,
    expects,
    free_if,
    play,
    shipping,
)
from tests.support.sandbox import needs_sandbox
from tests.support.tools import PROJECT
from tests.support.world import writes

pytestmark = needs_sandbox


def build(repo, *arguments, **players):
    return play(repo, "build", TASK, *arguments, **players)


def test_the_walk_through_in_the_docs(world):
    page = (PROJECT / "docs" / "build.md").read_text()
    script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", page))
    [promised] = re.findall(r"(?ms)^```text\n(.*?)^```$", page)
    (world.root / "walk.sh").write_text(script)
    printed = world.run("sh", "-e", "walk.sh").expect(0).output.splitlines()
    assert [line for line in promised.splitlines() if line not in printed] == []
    shop = world.root / "shop"
    landed = world.run("git", "show", "--format=%s", cwd=shop).stdout
    assert landed.startswith(TASK)
    assert "+\tif total >= 5000 {" in landed
    assert "+func TestExactlyFifty" in landed
    [brief] = world.state.glob("*/runs/*/calls/*-challenger.brief.md")
    assert '"file": "shipping.go"' in brief.read_text().partition("## Leads")[2]


def test_a_find_is_repaired_and_the_record_replays(shop):
    secretive = builds(BUGGY) + "echo my-secret-plan"
    played = build(shop, builder=[secretive, builds(RIGHT)], challenger=[BOUNDARY])
    played.ends("ready_for_review", "repaired")
    assert played.stages == [
        ("baseline", True),
        ("candidate", True),
        ("challenger", True),
        ("challenge-1", False),
        ("challenge-2", False),
        ("originals", True),
        ("challenge-base", False),
        ("repair", True),
        ("final", True),
    ]
    [brief] = played.challenger.briefs
    assert TASK in brief
    assert "total > 5000" in brief
    assert "my-secret-plan" not in brief
    assert "got 500" in played.builder.briefs[1]
    assert "total > 5000" in played.file("candidate.patch")
    assert "total >= 5000" in played.file("changes.patch")
    assert "TestChallenge" not in played.file("changes.patch")
    assert "TestChallenge" in played.file("tests.patch")
    assert (played["base"], played["sandboxed"]) == (shop.head, True)
    assert played["go_version"].startswith("go1.")
    hashes = played["artifact_sha256"]
    assert {"changes.patch", "report.md", "logs/challenge-1.jsonl"} <= hashes.keys()
    for name, digest in hashes.items():
        assert hashlib.sha256(played.file(name).encode()).hexdigest() == digest
    replayed = played.replay(shop.world).expect(0).stdout
    assert re.search(r"(?s)== candidate\nok.*--- FAIL: TestChallenge.*== final\nok", replayed)
    assert "ready_for_review" in shop.togi("status").expect(0).stdout


def test_no_finding_after_a_retry_that_names_the_gates_finding(shop):
    careless = shipping('\tos.Remove("x")\n', 'import "os"\n\n')
    played = build(shop, builder=[builds(careless), builds(RIGHT)], quick=QUICK[:2])
    played.ends("ready_for_review", "found nothing")
    assert "errcheck" in played.builder.briefs[1]
    assert (played.file("tests.patch"), played["findings"]) == ("", [])
    assert not played["repair_attempted"]
    assert played["observations"][-1]["tests"] == [
        {"package": "example.com/shop", "name": "TestSmall"}
    ]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("echo All done", "no file changed"),
        (builds(free_if("total > 0")), "TestSmall failed"),
        (builds("//nolint:all\n" + RIGHT), "suppress"),
    ],
    ids=["empty", "breaks a test", "integrity"],
)
def test_work_refused_twice_needs_review(shop, step, cause):
    played = build(shop, builder=[step]).ends("needs_review", cause)
    assert cause in played.builder.briefs[1]
    assert played.challenger.briefs == []
    assert not Path(played["directory"], "kept.patch").exists()


def test_all_but_production_go_is_protected(shop):
    protected = ["go.mod", "shipping_test.go", "new_test.go", "README.md", "testdata/a.go"]
    protected += ["vendor/a/a.go", ".github/a.go", ".golangci.yml"]
    step = (
        writes(dict.fromkeys(protected, "package shop\n"))
        + "ln -s go.mod link.go; chmod +x shipping.go"
    )
    brief = build(shop, builder=[step]).ends("needs_review").builder.briefs[1]
    assert [
        name for name in [*protected, "link.go", "shipping.go"] if f'"{name}: ' not in brief
    ] == []


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (builds(free_if("total > 5001")), "TestChallenge does not pass"),
        (builds(RIGHT) + challenges(expects(5001, 0)), "only production Go"),
    ],
    ids=["no cure", "edits the test"],
)
def test_there_is_one_repair(shop, step, cause):
    played = build(shop, builder=[builds(BUGGY), step], challenger=[BOUNDARY])
    played.ends("needs_review", cause)
    assert len(played.builder.briefs) == 2
    assert played.file("changes.patch") == played.file("candidate.patch")
    assert played.outcome.findings == [("togi/challenge-assertion", "challenge_test.go")]


def test_a_test_that_breaks_its_neighbours_fails_the_final_check(world):
    repo = world.repo({**FILES, "fee.go": "package shop\n\nvar fee = 500\n"})
    source = RIGHT.replace("return 500", "return fee")
    meddler = challenge_file("fee = 1\nif Shipping(1) != 1 { t.Fail() }")
    played = build(repo, builder=[builds(source)], challenger=[challenges(meddler)])
    played.ends("needs_review", "final checks failed: TestSmall")


@pytest.mark.parametrize(
    ("test", "cause"),
    [(None, "no named test"), (expects(1, 1), "fail from the start")],
    ids=["no test", "red"],
)
def test_a_bad_baseline_blocks(world, test, cause):
    played = build(world.repo({**FILES, "shipping_test.go": test})).ends("blocked", cause)
    assert played.builder.briefs == []


@pytest.mark.parametrize(
    ("step", "cause"),
    [("echo broken >&2; exit 7", "broken"), ("echo 'GIVE UP: it needs a database'", "a database")],
)
def test_a_builder_that_fails_or_gives_up_blocks(shop, step, cause):
    assert len(build(shop, builder=[step]).ends("blocked", cause).builder.briefs) == 1


def test_a_missing_challenger_is_noticed_before_the_builder_is_paid(shop):
    builder = shop.world.agent(builds(RIGHT), name="unpaid")
    commands = "--builder-command", builder.command, "--challenger-command", "absent"
    assert "cannot find `absent`" in shop.togi("build", TASK, *commands).expect(2).stdout
    assert builder.briefs == []


def test_a_run_that_never_got_going_is_not_clean_to_another_program(shop):
    [run] = shop.togi("build", TASK, "--format=sarif").expect(2).json["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    [said] = shop.togi("build", TASK, "--format=rdjson").expect(2).json["diagnostics"]
    assert "there is no builder" in said["message"]


def test_the_timeout_blocks(shop):
    build(shop, "--timeout=1s", builder=["sleep 600"]).ends("blocked", "time limit")


def test_a_gate_that_cannot_run_is_an_error(world):
    world.script("gocyclo", "#!/bin/sh\necho broken >&2; exit 9\n")
    played = build(world.repo(FILES), "--gate=complexity", builder=[builds(RIGHT)])
    played.ends("error", "complexity")


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        [" "],
        [TASK],
        [TASK, "--builder=nobody"],
        [TASK, "--base=nowhere"],
        [TASK, "--builder=codex", "--builder-command=true"],
    ],
)
def test_wrong_usage_blocks(shop, arguments):
    assert "Traceback" not in shop.togi("build", *arguments).expect(2).output


def test_an_interrupt_still_leaves_a_result(shop):
    waiter = shop.world.agent("sleep 600", name="waiter")
    commands = ["--builder-command", waiter.command, "--challenger-command", "true"]
    with subprocess.Popen(
        ["togi", "build", TASK, *commands, "--format=json"],
        cwd=shop.path,
        env=shop.world.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as togi:
        next(line for line in togi.stderr if "is working" in line)
        togi.send_signal(signal.SIGTERM)
        result = json.loads(togi.communicate()[0])
    assert (togi.returncode, result["status"]) == (130, "interrupted")
    assert Path(result["directory"], "report.md").read_text().startswith("# interrupted")


def test_an_awkward_repository_builds_replays_and_lands(world):
    library = world.repo({"go.mod": "module example.com/lib\n", "lib.go": "package lib\n"}, "lib")
    module = {f"in ner/{name}": text for name, text in FILES.items()}
    repo = world.repo(
        {
            **module,
            "in ner/go.mod": "module example.com/inner\n\ngo 1.25\n",
            "in ner/uses.go": 'package shop\n\nimport _ "example.com/lib"\n',
            "go.mod": None,
            "go.work": 'go 1.25\n\nuse "./in ner"\nuse ./lib\n',
            ".gitattributes": "*.go text eol=crlf\n",
        }
    )
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    (repo.path / "link").symlink_to("in ner")
    repo.commit()
    repo.write({"in ner/draft.go": "not Go yet"})
    steps = ["cd 'in ner'\n" + step for step in (builds(RIGHT), BOUNDARY)]
    played = build(repo, builder=steps[:1], challenger=steps[1:]).ends("ready_for_review")
    assert (played["challenge"]["outcome"], played["repair_attempted"]) == ("passed", False)
    assert played["not_judged"] == ["in ner/draft.go"]
    played.replay(world).expect(0)
    repo.togi("land", played["run_id"]).expect(0)
    assert "total >= 5000" in repo.read("in ner/shipping.go")
    assert "TestChallenge" in repo.read("in ner/challenge_test.go")
    assert repo.git("status", "--porcelain") == '?? "in ner/draft.go"'
