"""`togi challenge`, and what counts as a challenge."""

import pytest

from tests.build.shop import (
    BOUNDARY,
    BUGGY,
    FILES,
    QUICK,
    RIGHT,
    builds,
    challenge_file,
    challenges,
    expects,
    free_if,
    play,
    shipping,
)
from tests.support.sandbox import disable_sandboxes, needs_sandbox, on_linux
from tests.support.shop import go_test

pytestmark = needs_sandbox

CHECK = "if Shipping(1) != 500 { t.Fail() }"
TROUBLE = """
    package shop

    var count int

    func Count() { count++ }

    func First(items []int) int { return items[0] }

    func Wait() { <-make(chan int) }
"""


def challenge(repo, source, *arguments, **options):
    return play(repo, "challenge", *arguments, challenger=[challenges(source)], **options)


@pytest.fixture(scope="module")
def troubled(branch):
    repo = branch.world.repo(FILES, "troubled")
    repo.commit({"trouble.go": TROUBLE})
    return repo


def test_an_old_bug_is_named_and_the_builder_may_dispute_it(branch):
    played = challenge(branch, expects(5000, 0), "--repair", builder=["echo 'GIVE UP: as meant'"])
    played.ends("needs_review", "disputes the test: as meant")
    assert "Ship for free from 50.00" in played.challenger.briefs[0]
    assert played["challenge"]["origin"] == "old-bug"
    assert "challenge_test.go:7: error:" in branch.togi("status").stdout


def test_a_regression_is_repaired_on_request_and_lands_on_a_moved_branch(world):
    repo = world.repo(FILES)
    repo.commit({"shipping.go": free_if("total > 4000")})
    played = challenge(
        repo, expects(4500, 500), "Free from 50", "--repair", builder=[builds(RIGHT)]
    ).ends("ready_for_review")
    assert played["challenge"]["origin"] == "regression"
    assert "Free from 50" in played.challenger.briefs[0]
    repo.commit({"README.md": "Shop"})
    repo.togi("land", played["run_id"]).expect(0)
    assert repo.git("log", "-1", "--format=%s") == "Make TestChallenge pass"
    assert repo.read("shipping.go") == RIGHT


def test_a_second_round_catches_a_repair_that_serves_one_input(branch):
    repairs = [builds(free_if("total == 5000")), builds(RIGHT)]
    tests = [BOUNDARY, challenges(expects(5001, 0, "TestSecond"), "second_test.go")]
    played = play(branch, "challenge", "--repair", "--rounds=2", builder=repairs, challenger=tests)
    played.ends("ready_for_review")
    assert [found["outcome"] for found in played["challenges"]] == ["repaired"] * 2
    assert "total == 5000" in played.challenger.briefs[1]
    assert played.file("tests.patch").count("+func Test") == 2


def test_a_repair_may_not_undo_the_change(branch):
    played = challenge(branch, expects(6000, 500), "--repair", builder=[builds(shipping())])
    played.ends("needs_review", "undoes the whole change")


def test_an_empty_branch_is_never_ready(shop):
    assert play(shop, "challenge").ends("blocked", "nothing to challenge").challenger.briefs == []


def test_a_first_commit_with_no_tests_can_be_challenged(world):
    repo = world.repo({"shipping.go": BUGGY})
    repo.git("switch", "main")
    repo.git("remote", "remove", "origin")
    played = play(repo, "challenge", challenger=[BOUNDARY]).ends("needs_review", "found a fault")
    assert (played["task"], played["challenge"]["origin"]) == ("Start", "new-code")


def test_words_are_no_finding_and_stay_text(branch):
    intent = "```\n# Heading | <b>\x1b[2J"
    played = play(branch, "challenge", intent, challenger=["echo 'I found a bug! TestX fails'"])
    played.ends("ready_for_review", "found nothing")
    assert "````text\n```\n# Heading | <b>\\x1b[2J\n````" in played.file("report.md")
    assert "\n# Heading" not in played.challenger.briefs[0]


@pytest.mark.parametrize(
    ("body", "kind", "place"),
    [
        ("for range 300 { t.Log(1) }\nFirst(nil)", "panic", "trouble.go:7"),
        ("Wait()", "hang", "trouble.go:9"),
        (
            "c := make(chan int)\ngo func() { Count(); c <- 1 }()\nCount()\n<-c",
            "race",
            "trouble.go:5",
        ),
    ],
    ids=["panic", "hang", "race"],
)
def test_a_crash_in_the_code_is_a_find(troubled, body, kind, place):
    quick = {"race": QUICK[1:], "hang": (*QUICK, "--hang-after=500ms")}.get(kind, QUICK)
    played = challenge(troubled, challenge_file(body), quick=quick).ends(
        "needs_review", "found a fault"
    )
    assert played.builder.briefs == []
    found = played["challenge"]
    assert (found["kind"], found["origin"]) == (kind, "new-code")
    assert found["summary"].endswith(place)


def test_logged_words_addresses_and_markers_do_not_void_a_failure(branch):
    body = """
        if _, err := os.Stat("marker"); err == nil { return }
        os.WriteFile("marker", nil, 0o600)
        fmt.Println("panic: only words", time.Now().UnixNano())
        t.Run("/a/path", func(t *testing.T) {
            t.Fatalf("%p %s %s\\n%d", t, t.TempDir(), time.Now(), Shipping(5000))
        })
    """
    played = challenge(branch, challenge_file(body, "fmt", "os", "time"))
    assert played.ends("needs_review", "found a fault")["challenge"]["kind"] == "assertion"
    assert played["challenge"]["summary"].endswith(" 500")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (challenge_file("Missing()"), "does not build"),
        (challenge_file('Shipping(1)\npanic("mine")'), "in the test itself"),
        (challenge_file('t.Run("a", func(t *testing.T) { t.Skip() })\nt.Fail()'), "was skipped"),
        (challenge_file("t.Error(rand.Int63())", "math/rand"), "inconsistent"),
        (challenge_file('os.Remove("shipping.go")', "os"), "changed shipping.go"),
    ],
    ids=["build", "own panic", "skip", "random", "edits"],
)
def test_an_unsettled_challenge_allows_no_repair(branch, source, cause):
    played = challenge(branch, source, "--repair").ends("needs_review", cause)
    assert played.builder.briefs == []


def test_a_file_that_breaks_the_original_tests_is_invalid(world):
    counts = 'if names, _ := filepath.Glob("*.go"); len(names) != 3 { t.Fail() }'
    repo = world.repo(
        {**FILES, "count_test.go": go_test("TestCount", counts, imports=["path/filepath"])}
    )
    repo.commit({"shipping.go": BUGGY})
    challenge(repo, expects(5000, 0)).ends("needs_review", "invalid: TestCount")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (BOUNDARY + builds(RIGHT), "only add one test file"),
        (challenges(expects(1, 1), "shipping_test.go"), "only add one test file"),
        (challenges(expects(1, 1), "testdata/a_test.go"), "does not look"),
        (challenges(expects(1, 1), "a_plan9_test.go"), "never ran"),
        (challenges(go_test("TestSmall", "", package="shop_test")), "already declares"),
        (challenges(challenge_file("") + "func init() {}"), "declares TestChallenge, init"),
        (challenges(challenge_file("").replace(".T", ".B")), "(t *testing.T)"),
        (challenges(challenge_file("{")), "syntax error"),
    ],
    ids=["source", "old file", "testdata", "platform", "name", "init", "signature", "syntax"],
)
def test_a_file_out_of_bounds_is_not_admitted(branch, step, cause):
    play(branch, "challenge", challenger=[step]).ends("needs_review", cause)


def test_a_file_that_does_more_than_test_is_not_admitted(branch):
    more = "//go:generate true\nvar v int\nfunc (Cart) String() {}\nfunc min() {}\n"
    played = challenge(branch, challenge_file("os.Exit(1)", "os") + more)
    reason = played.ends("needs_review", "invalid")["observations"][-1]["reason"]
    causes = ["//go:generate", "variable v", "Cart.String", "own min", "os.Exit"]
    assert [cause for cause in causes if cause not in reason] == []
    assert played.file("tests.patch") == ""


@pytest.mark.parametrize(
    ("source", "outcome"),
    [
        (challenge_file("t.Log(Shipping(1))\nif 1 > 2 { t.Fail() }"), "dropped"),
        (challenge_file("if sum := 1 + 1; sum != 2 { t.Fail() }"), "dropped"),
        (challenge_file("check(t)") + f"func check(t testing.TB) {{ {CHECK} }}", "passed"),
    ],
    ids=["no live check", "none of the code", "checks in a helper"],
)
def test_a_test_that_cannot_fail_is_not_kept(branch, source, outcome):
    played = challenge(branch, source).ends("ready_for_review")
    assert played["challenge"]["outcome"] == outcome
    assert bool(played.file("tests.patch")) == (outcome == "passed")


@on_linux
def test_the_challenge_is_confined_unless_the_user_says_otherwise(world):
    needs_home = 'if _, err := os.Stat(os.Getenv("HOME") + "/.gitconfig"); err != nil { t.Fail() }'
    repo = world.repo({**FILES, "home_test.go": go_test("TestHome", needs_home, imports=["os"])})
    repo.commit({"shipping.go": BUGGY})
    note = world.home / "note"
    source = challenge_file(f'os.WriteFile("{note}", nil, 0o600)\n{CHECK}', "os")

    played = challenge(repo, source).ends("ready_for_review")
    assert (played["sandboxed"], note.exists()) == (True, False)
    assert played["sandbox"]["outside_only"] == ["TestHome in example.com/shop"]

    disable_sandboxes(world)
    assert challenge(repo, source).ends("blocked", "sandbox").challenger.briefs == []

    world.configure({"config.toml": 'sandbox = "off"'})
    played = challenge(repo, source).ends("ready_for_review")
    assert (played["sandboxed"], note.exists()) == (False, True)
    assert "Test sandbox: off" in played.file("report.md")


def test_the_configured_agent_tags_and_test_command_apply(world):
    repo = world.repo(
        {**FILES, "tagged.go": "//go:build extra\n\npackage shop\n\nconst Limit = 1\n"}
    )
    repo.commit({"shipping.go": BUGGY})
    agent = world.agent(challenges(challenge_file("if testing.Short() && Limit != 2 { t.Fail() }")))
    settings = f'agent_command = "{agent.command}"\nbuild_tags = ["extra"]\n'
    world.configure({"config.toml": settings + 'test_command = "go test ./... -args -test.short"'})
    assert "an old bug" in repo.togi("challenge", *QUICK).expect(1).stdout
