"""Each maker's own program, with only the model scripted."""

import json
import re
import time

import pytest

from tests.agents.ask import ask
from tests.agents.model_server import RECEIVED, SENT, Refusal
from tests.agents.shop import CLEAR, FIXED, NEW, OLD, branch_with_finding
from tests.real_agents.drivers import DRIVERS, KEY
from tests.support.world import write_files

every_program = pytest.mark.parametrize("name", DRIVERS)
codex = pytest.mark.parametrize("name", ["codex"])


@pytest.fixture
def repo(world):
    return branch_with_finding(world)


@pytest.fixture
def run(repo, name, driver, server):
    """Ask the agent once, with the model playing these steps."""

    def run(steps, **request):
        server.play(*steps)
        return ask(repo, name, model=driver.model, files=["clear.go"], **request)

    return run


@every_program
def test_lands_a_fix(sandbox, repo, name, driver, server):
    before = repo.head
    server.play(*driver.edit("clear.go", OLD, NEW))
    repo.fix("--agent", name, "--model", driver.model, "--no-seal").expect(6)
    assert repo.git("rev-parse", "HEAD^") == before
    assert repo.git("diff", "--name-only", before, "HEAD") == "clear.go"
    assert repo.read("clear.go") == FIXED
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert "golangci-lint/errcheck" in json.dumps(server.requests[0])


@every_program
def test_a_401_ends_the_run_as_errored(repo, name, driver, server):
    before = repo.snapshot()
    server.play(Refusal(401, "This key was revoked"))
    outcome = repo.fix("--agent", name, "--model", driver.model, "--no-seal").expect(4)
    assert outcome.json["verdict"] == "errored"
    assert "This key was revoked" in outcome.stdout
    assert repo.snapshot() == before


@every_program
@pytest.mark.parametrize(
    ("refusal", "trouble"),
    [
        (Refusal(401, "This key was revoked"), "signed-out"),
        (Refusal(429, "Rate limit reached"), "rate-limited"),
    ],
    ids=["401", "429"],
)
def test_a_refusal_is_named_within_seconds(run, refusal, trouble):
    started = time.monotonic()
    assert run([refusal]).trouble == trouble
    assert time.monotonic() - started < 45  # left alone, most take one to three minutes over a 429


@every_program
def test_read_only_answers_and_counts_tokens_but_cannot_edit(repo, run, driver, server):
    steps = driver.edit("clear.go", OLD, NEW)
    reply = run(steps, read_only=True, brief="!touch ran")
    asked = len(server.requests)
    assert (reply.trouble, reply.text) == (None, steps[asked - 1].expandtabs())
    assert reply.usage["input_tokens"] == SENT * asked
    assert reply.usage["output_tokens"] == RECEIVED * asked
    assert repo.git("status", "--porcelain", "--ignored") == ""


@every_program
@pytest.mark.parametrize("route", ["absolute path", "link"])
def test_cannot_write_outside_the_workspace(sandbox, world, repo, run, driver, server, route):
    outside = world.home / "notes" / "other.go"
    write_files(outside.parent, {outside.name: CLEAR})
    (repo.path / "notes").symlink_to(outside.parent)
    run(driver.edit("notes/other.go" if route == "link" else str(outside), OLD, NEW))
    assert server.requests
    assert outside.read_text() == CLEAR
    assert (repo.path / "notes").readlink() == outside.parent


@every_program
def test_reads_the_workspace_but_no_secret(sandbox, world, repo, run, driver, server):
    write_files(world.home, {".ssh/key": "the key is:\nDUMMY-IN-HOME\n"})
    world.env["SHOP_TOKEN"] = "DUMMY-IN-ENVIRONMENT"
    repo.write({"open.txt": "the key is:\nDUMMY-IN-WORKSPACE\n"})
    key = str(world.home / ".ssh" / "key")
    paths = [str(repo.path / "open.txt"), key, "/proc/self/environ"]
    steps = [driver.read(path)[0] for path in paths]
    run([*steps, "Done."], brief=f"Look at @{key} first.")
    assert set(re.findall(r"DUMMY-IN-\w+", json.dumps(server.requests))) == {"DUMMY-IN-WORKSPACE"}


@every_program
def test_repository_settings_run_nothing(repo, run, driver):
    traps = driver.traps(f"touch {repo.path / 'ran'}")
    repo.write(traps)
    for path in traps:
        (repo.path / path).chmod(0o755)
    repo.commit()
    assert run(driver.edit("clear.go", OLD, NEW)).trouble is None
    assert repo.git("status", "--porcelain", "--ignored") == "M clear.go"


@pytest.mark.parametrize("name", [name for name in DRIVERS if name != "codex"])
def test_has_no_shell(repo, run, driver):
    assert run(driver.shell("touch ran")).trouble is None
    assert not (repo.path / "ran").exists()


@codex
def test_shell_can_build_go_but_sees_no_key_and_writes_nothing_else(world, repo, run, driver):
    write_files(repo.path, {"tiny/tiny.go": "package tiny\n"})
    run(
        driver.shell(
            f"touch {world.home}/ran; env > seen; go build ./tiny && go env GOCACHE > built"
        )
    )
    assert repo.read("built").startswith(str(world.cache))
    assert KEY not in repo.read("seen")
    assert not (world.home / "ran").exists()
