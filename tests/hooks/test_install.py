import time

import pytest

from tests.support.shop import BAD, FILES, FIXED, spy, use_pre_commit
from tests.support.world import GO_MOD, Repo


def test_install_warms_the_caches_and_uninstall_removes_only_our_hook(shop):
    linter, before = spy(shop.world, "golangci-lint"), shop.snapshot()
    shop.togi("install").expect(0)
    assert len(linter()) == 1
    assert shop.snapshot() == before
    doctor = shop.togi("doctor").expect(0).stdout
    assert "pre-push runs togi" in doctor
    assert "origin/main" in doctor
    shop.write({".git/hooks/pre-commit": "#!/bin/sh\n"})
    shop.togi("uninstall").expect(0)
    assert not (shop.path / ".git/hooks/pre-push").exists()
    assert (shop.path / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("scope", ["--global", "--local"])
def test_a_shared_hooks_folder_is_not_written(shop, scope):
    shared = shop.world.root / "shared hooks"
    shop.git("config", scope, "core.hooksPath", shared)
    refusal = shop.togi("install").expect(64).stderr
    assert f"{shared}/pre-push" in refusal
    assert 'togi-pre-push "$@"' in refusal
    assert not shared.exists()
    assert not (shop.path / ".git/hooks/pre-push").exists()


def test_a_private_hooks_folder_is_used(shop):
    shop.git("config", "core.hooksPath", ".git/my-hooks")
    shop.togi("install", "--no-prime").expect(0)
    shop.commit(BAD)
    assert "bad.go:6" in shop.run("git", "push", "origin", "feat").expect(1).output


def test_another_tools_hook_is_kept(shop):
    shop.write({".git/hooks/pre-push": "#!/bin/sh\necho theirs\n"})
    assert 'togi-pre-push "$@"' in shop.togi("install").expect(64).stderr
    shop.togi("uninstall").expect(0)
    assert shop.read(".git/hooks/pre-push") == "#!/bin/sh\necho theirs\n"


def test_the_warm_hook_has_the_verdict_ready(shop):
    linter = spy(shop.world, "golangci-lint")
    shop.togi("install", "--no-prime", "--warm").expect(0)
    shop.commit(BAD)
    for _ in range(600):
        if "findings" in shop.togi("status", "--all").stdout:
            break
        time.sleep(0.5)
    assert len(linter()) == len(["head", "base"])
    assert "bad.go:6" in shop.run("git", "push", "origin", "feat").expect(1).output
    assert len(linter()) == len(["head", "base"])


def test_the_staged_hook_judges_the_index(shop):
    use_pre_commit(shop)
    shop.commit(FIXED)
    shop.run("pre-commit", "install").expect(0)
    shop.write(BAD)
    shop.git("add", "bad.go")
    shop.write(FIXED)
    assert "bad.go:6" in shop.run("git", "commit", "-m", "Staged").expect(1).output
    assert shop.read("bad.go") == FIXED["bad.go"]
    shop.git("restore", "--staged", "bad.go")
    shop.write(BAD)
    shop.run("togi-staged").expect(0)
    assert "bad.go:6" in shop.run("git", "commit", "-am", "All").expect(1).output


def test_the_staged_hook_judges_a_first_commit(world):
    world.run("git", "init", "-q", "fresh").expect(0)
    fresh = Repo(world, world.root / "fresh")
    fresh.write({"go.mod": GO_MOD, **FILES})
    fresh.git("add", "-A")
    assert "old.go:6" in fresh.run("togi-staged").expect(1).stdout
