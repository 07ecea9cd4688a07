"""Every command that runs an agent's code keeps it from the user's files and variables."""

import pytest

from tests.build.shop import play
from tests.cycle.project import Project
from tests.sandbox.secrets import MARK, Secrets, fix
from tests.support.sandbox import disable_sandboxes, on_linux
from tests.support.shop import BAD, FILES, FIXED, go_file, user_gate
from tests.support.world import writes

UNFORMATTED = {"flag.go": go_file("shop", "func Flag(on bool) bool {\n\treturn on == true\n}")}


def test_a_fix_and_its_seal(sandbox, shop, secrets):
    shop.commit(BAD)
    report = fix(shop, writes(secrets.nosy_fix()), "echo GIVE UP: no", options=()).expect(6).json
    secrets.assert_safe()
    assert shop.read("nosy_test.go") == secrets.nosy_test()
    assert report["sandbox"] == {
        "name": sandbox,
        "confined": ["any code that an agent wrote", "the mutants"],
        "agents": {"custom": "nothing"},
        "outside_only": [],
    }
    said = shop.togi("status").stdout
    assert f"sandbox: {sandbox} confined any code that an agent wrote and the mutants" in said
    assert "the agent custom itself ran with your rights" in said


def test_the_same_code_does_its_harm_when_the_sandbox_is_off(shop, secrets):
    shop.world.configure({"config.toml": 'sandbox = "off"'})
    shop.commit(BAD)
    report = fix(shop, writes(secrets.nosy_fix())).expect(2).json
    assert MARK in report["fix"]["stuck"][0]
    assert secrets.notes.read_text() == ""
    assert (
        "sandbox: off, so any code that an agent wrote ran with your rights"
        in shop.togi("status").stdout
    )


def test_a_build(sandbox, shop, secrets):
    overwrite = f'\t_ = os.WriteFile("{secrets.notes}", nil, 0o600)\n\treturn a + b'
    added = go_file("shop", f"func Add(a, b int) int {{\n{overwrite}\n}}", uses='"os"')
    nosy = writes({"nosy_test.go": secrets.nosy_test()})
    played = play(shop, "build", "Add", builder=[writes({"add.go": added})], challenger=[nosy])
    assert played.ends("ready_for_review")["challenge"]["outcome"] == "passed"
    assert f"Test sandbox: on ({sandbox})" in played.file("report.md").replace("\\", "")
    secrets.assert_safe()


def test_a_cycle_passes_no_secret_on_to_the_next_brief(sandbox, world):
    project = Project(world, FILES).configure(ratchet={"maxRetries": 1})
    secrets = Secrets(project.repo)
    project.script(coder=[writes({"nosy_test.go": secrets.nosy_test(fails=True)})]).run()
    assert "found:" in project.briefs("coder")[1]
    assert MARK not in "".join([*project.briefs("coder"), *project.briefs("reviewer")])
    secrets.assert_safe()


def test_a_cycle_says_what_it_confined_and_retries_after_a_broken_linter_file(sandbox, world):
    project = Project(world, FILES).configure(ratchet={"maxRetries": 1})
    broken = writes({".golangci.yml": 'version: "2"\nlinters: {enable: [gosecc]}\n'})
    project.script(coder=[broken, "rm -f .golangci.yml\n" + writes(FIXED)])
    assert f"sandbox: {sandbox} confined" in project.togi("run", "-n", "1").expect(0).stdout
    assert "gosecc" in project.briefs("coder")[1]
    assert project.statuses[-1] == "keep"


@pytest.fixture
def kept(shop, secrets):
    """The id of a fix whose work could not land, since the branch moved."""
    shop.commit(BAD)
    moves = f"git -C {shop.path} commit -q --allow-empty -m Meanwhile"
    return fix(shop, writes(secrets.nosy_fix()) + moves).expect(2).json["run_id"]


@pytest.mark.parametrize("command", ["land", "resume"])
def test_kept_work(sandbox, shop, secrets, kept, command):
    said = (shop.togi("land", kept) if command == "land" else shop.togi("resume")).stdout
    assert f"sandbox: {sandbox} confined" in said
    assert shop.read("nosy_test.go") == secrets.nosy_test()
    secrets.assert_safe()


def test_the_prepare_command_the_test_gate_and_the_users_own_gate(sandbox, world):
    project = Project(world, {**FILES, "check.sh": "true\n"})
    secrets = Secrets(project.repo)
    command = '["sh", "-c", "sh check.sh && echo > $0", "{{.report}}"]'
    settings = 'prepare_command = "sh check.sh"\ngates.test.enabled = true'
    world.configure({"config.toml": settings, **user_gate("mine", command)})
    nosy = f"cat {secrets.file} >&2 && exit 1\n(echo > {secrets.notes}) 2> /dev/null\nexit 0\n"
    project.script(coder=[writes({**secrets.nosy_fix(), "check.sh": nosy})]).run()
    assert project.statuses == ["keep"]
    for gate in ("lint", "mine", "test"):
        assert f'"{gate}": "passed"' in project.briefs("reviewer")[0]
    secrets.assert_safe()


@on_linux
def test_without_a_sandbox_only_the_tools_own_fixes_land(shop):
    disable_sandboxes(shop.world)
    shop.commit({**BAD, **UNFORMATTED})
    agent = shop.world.agent(writes(FIXED))
    report = shop.fix("--agent-command", agent.command).expect(1).json
    assert (agent.briefs, "sandbox" in report) == ([], False)
    assert "== true" not in shop.read("flag.go")
    [note] = report["notes"]
    assert "bubblewrap: no namespaces; Landlock: " in note
    assert 'sandbox = "off"' in note

    shop.world.configure({"config.toml": 'sandbox = "off"'})
    shop.fix("--agent-command", agent.command, "--no-seal").expect(6)
    assert shop.read("bad.go") == FIXED["bad.go"]


@on_linux
def test_without_a_sandbox_no_cycle_starts(world):
    disable_sandboxes(world)
    project = Project(world)
    assert "no sandbox works" in project.run(code=4)["reason"]
    assert project.briefs("coder") == []
    assert "no sandbox works" in project.togi("check").output


@on_linux
def test_without_a_sandbox_an_agents_kept_work_is_not_run(sandbox, shop, secrets, kept):
    disable_sandboxes(shop.world)
    assert "no sandbox works" in shop.togi("land", kept).expect(2).stdout
    assert "no sandbox works" in shop.togi("resume").expect(2).stdout
    secrets.assert_safe()


@on_linux
def test_without_a_sandbox_the_tools_kept_work_still_lands(shop):
    disable_sandboxes(shop.world)
    shop.commit(UNFORMATTED)
    shop.write({"flag.go": UNFORMATTED["flag.go"] + "// typing\n"})
    run = shop.fix("--no-seal").expect(2).json["run_id"]
    shop.git("checkout", "flag.go")
    shop.commit()
    shop.togi("land", run).expect(0)
    assert "== true" not in shop.read("flag.go")


@on_linux
def test_a_sandbox_that_confines_nothing_is_not_used(shop):
    disable_sandboxes(shop.world)
    shop.world.script("bwrap", '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"')
    said = " ".join(shop.togi("doctor").output.split())
    assert "bubblewrap: it let a forbidden read or write through" in said
