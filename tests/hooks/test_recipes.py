"""The recipes in docs/recipes, with the real programs."""

import os

import pytest
import yaml

from tests.support.shop import BAD, FIXED, go_test, use_pre_commit
from tests.support.tools import PROJECT
from tests.support.world import Repo

RECIPES = PROJECT / "docs" / "recipes"
LINE = (RECIPES / "pre-push.sh").read_text()
# How this machine's package clients reach their registries.
CLIENTS = {
    k: v for k, v in os.environ.items() if k.lower().startswith(("pip_", "npm_", "node_extra"))
}


def plain(repo):
    repo.world.script("pre-push", f"#!/bin/sh\n{LINE}").rename(repo.path / ".git/hooks/pre-push")


def prek(repo):
    use_pre_commit(repo, "prek")


def lefthook(repo):
    repo.commit(
        {
            "lefthook.yml": (RECIPES / "lefthook.yml").read_bytes(),
            ".lefthook/pre-push/togi.sh": LINE,
        }
    )
    repo.run("lefthook", "install").expect(0)


def husky(repo):
    path = {"PATH": f"{repo.world.env['PATH']}{os.pathsep}{os.environ['PATH']}"}
    repo.commit({".husky/pre-push": LINE})
    repo.run("npx", "--yes", "husky@9.1.7", env=CLIENTS | path).expect(0)


def manifest(repo):
    """pre-commit installs the project's last commit from its manifest, as it does for users."""
    revision = repo.world.run("git", "-C", PROJECT, "rev-parse", "HEAD").stdout.strip()
    hooks = [{"id": "togi"}, {"id": "togi-fix"}]
    config = {"repos": [{"repo": str(PROJECT), "rev": revision, "hooks": hooks}]}
    repo.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    repo.run("pre-commit", "install", "--install-hooks", "-t", "pre-push", env=CLIENTS).expect(0)


@pytest.mark.parametrize(
    "install",
    [
        plain,
        prek,
        lefthook,
        *(pytest.param(f, marks=pytest.mark.system) for f in (husky, manifest)),
    ],
)
def test_a_hook_runner_stops_a_finding_and_passes_its_fix(shop, install):
    install(shop)
    shop.commit(BAD)
    shop.git("switch", "-q", "-c", "elsewhere")
    shop.commit(FIXED)
    assert "bad.go:6" in shop.run("git", "push", "origin", "feat").expect(1).output
    assert "merge-ready" in shop.run("git", "push", "origin", "elsewhere").expect(0).output


def test_the_ci_recipe_in_a_shallow_detached_checkout(shop):
    world, base = shop.world, shop.head
    shop.commit(BAD)
    shop.commit({"README.md": "Shop\n"})
    shop.git("push", "-q", "origin", "HEAD:refs/pull/1/merge")
    world.run("git", "init", "-q", "runner").expect(0)
    runner = Repo(world, world.root / "runner")
    runner.git("remote", "add", "origin", f"file://{world.root}/shop.git")
    runner.git("fetch", "-q", "--depth=1", "origin", "refs/pull/1/merge")
    runner.git("checkout", "-q", "FETCH_HEAD")
    step = yaml.safe_load((RECIPES / "github-workflow.yml").read_text())["jobs"]["togi"]["steps"][
        -1
    ]
    outcome = runner.run("bash", "-ec", step["run"], env={"BASE": base, "CI": "true"}).expect(1)
    assert outcome.stdout.startswith("::error file=bad.go,line=6")


def test_the_recipe_that_keeps_an_agent_from_stopping_early(shop):
    def may_stop():
        return shop.run("sh", RECIPES / "before-done.sh")

    shop.run("sh", RECIPES / "before-done.sh", "start").expect(0)
    may_stop().expect(0)
    shop.write(BAD)
    assert "commit them first" in may_stop().expect(2).stderr
    shop.commit()
    fingerprint = shop.report().json["findings"][0]["fingerprint"]
    shop.togi("waive", fingerprint, "--reason", "the agent's own idea").expect(0)
    assert "bad.go:6" in may_stop().expect(2).stderr
    shop.commit({**FIXED, "red_test.go": go_test("TestRed", '\tt.Error("red")')})
    assert "TestRed failed" in may_stop().expect(2).stderr
    shop.commit({"red_test.go": None})
    may_stop().expect(0)
