"""Landing, and what becomes of work that could not land."""

import signal
import subprocess
import time

import pytest

from tests.support.shop import BAD, FIXED, go_test, saver
from tests.support.world import writes

OTHER = {"lib/bad.go": saver("Bad", package="lib")}
OTHER_FIXED = {"lib/bad.go": saver("Bad", checked=True, package="lib")}


def fix(repo, *steps, options=()):
    return repo.fix("--no-seal", "--agent-command", repo.world.agent(*steps).command, *options)


def test_an_edit_in_the_way_is_kept_and_so_is_the_work(shop):
    start = shop.commit(BAD)
    shop.git("config", "merge.autoStash", "true")
    report = fix(shop, writes(FIXED) + f"echo '// typing' >> {shop.path}/bad.go").expect(2).json
    assert "bad.go are in the way" in report["reason"]
    assert (shop.head, shop.read("bad.go")) == (start, BAD["bad.go"] + "// typing\n")
    assert f"togi land {report['run_id']}" in shop.togi("status").stdout
    shop.git("stash")
    shop.run("rm", "-rf", shop.world.cache)
    shop.togi("land", report["run_id"]).expect(0)
    assert shop.read("bad.go") == FIXED["bad.go"]
    assert "holds no work" in shop.togi("land", report["run_id"]).expect(64).stderr


def test_an_ignored_file_is_not_overwritten(shop):
    shop.commit(BAD)
    shop.write({".git/info/exclude": "extra.go\n", "extra.go": "mine"})
    fix(shop, writes({**FIXED, "extra.go": "package shop\n"})).expect(2)
    assert shop.read("extra.go") == "mine"


def test_work_is_judged_again_when_the_branch_has_moved(shop):
    shop.commit(BAD)
    moves = f"git -C {shop.path} commit -q --allow-empty -m Meanwhile"
    report = fix(shop, writes(FIXED) + moves).expect(2).json
    assert "has moved" in report["reason"]
    quiet = go_test("TestQuiet", '\tif Bad("x") != nil {\n\t\tt.Fail()\n\t}')
    shop.commit({"quiet_test.go": quiet})
    assert "TestQuiet failed" in shop.togi("land", report["run_id"]).expect(2).stdout
    tip = shop.commit({"quiet_test.go": None})
    shop.togi("land", report["run_id"]).expect(0)
    assert (shop.git("rev-parse", "HEAD^"), shop.read("bad.go")) == (tip, FIXED["bad.go"])


def test_the_fix_lands_on_its_branch_after_the_user_has_switched_away(shop):
    start = shop.commit(BAD)
    fix(shop, writes(FIXED) + f"git -C {shop.path} switch -q main").expect(6)
    assert shop.git("rev-parse", "feat^") == start
    assert shop.git("status", "--porcelain", "--branch") == "## main...origin/main"


@pytest.mark.system
def test_the_commit_is_signed_when_the_user_signs_and_fires_no_hook(shop):
    shop.commit(BAD)
    key = shop.world.root / "key"
    shop.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).expect(0)
    for setting in (("commit.gpgSign", "true"), ("gpg.format", "ssh"), ("user.signingKey", key)):
        shop.git("config", *setting)
    for hook in ("post-merge", "post-checkout", "reference-transaction"):
        shop.world.script("hook", "#!/bin/sh\ntouch fired\n").rename(
            shop.path / ".git/hooks" / hook
        )
    fix(shop, writes(FIXED)).expect(6)
    assert "SSH SIGNATURE" in shop.git("cat-file", "commit", "HEAD")
    assert shop.git("status", "--porcelain") == ""


def test_a_stuck_batch_costs_only_itself(shop):
    start = shop.commit({**BAD, **OTHER})
    report = fix(shop, "true", "true", writes(OTHER_FIXED)).expect(2).json
    assert shop.head == start
    shop.togi("land", report["run_id"][-9:]).expect(0)
    assert shop.git("diff", "--name-only", start, "HEAD") == "lib/bad.go"


def test_kept_work_outlives_pruning_until_it_is_discarded(shop):
    shop.commit({**BAD, **OTHER})
    kept = fix(shop, writes(FIXED), options=["--max-iterations", "1"]).expect(3).json["run_id"]
    [runs] = shop.world.state.glob("*/runs")

    def crowd_out():
        for n in range(25):
            (runs / f"{kept[:-1]}z{n}").mkdir(exist_ok=True)
        shop.fix("--base", "HEAD", "--no-seal").expect(6)
        return [run.name for run in runs.iterdir()]

    assert kept in crowd_out()
    shop.togi("land", "--discard", kept).expect(0)
    remaining = crowd_out()
    assert kept not in remaining
    assert len(remaining) == 20


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resume_carries_on_and_a_report_never_waits(shop, stop):
    start, root = shop.commit({**BAD, **OTHER}), shop.world.root
    # Once it is let go, the second call does what an agent that outlived its run might do.
    waits = f"for i in $(seq 3000); do [ -e {root}/go ] && break; sleep 0.1; done"
    lingers = f"touch {root}/waiting; {waits}; rm -f *.go"
    agent = shop.world.agent(
        writes(FIXED), lingers, f"touch {root}/go; sleep 0.5\n" + writes(OTHER_FIXED)
    )
    argv = ["togi-fix", "--no-seal", "--agent-command", agent.command]
    with subprocess.Popen(
        argv, cwd=shop.path, env=shop.world.env, stdout=subprocess.DEVNULL
    ) as run:
        while not (root / "waiting").exists() and run.poll() is None:
            time.sleep(0.1)
        shop.report("--gate", "lint", "--base", "main~0").expect(1)
        run.send_signal(stop)
    assert run.returncode == {signal.SIGINT: 130, signal.SIGKILL: -9}[stop]
    assert shop.head == start
    shop.togi("resume").expect(6)
    assert shop.git("rev-parse", "HEAD^") == start
    assert shop.git("diff", "--name-status", start, "HEAD").split() == [
        "M",
        "bad.go",
        "M",
        "lib/bad.go",
    ]
    assert len(agent.briefs) == 3
