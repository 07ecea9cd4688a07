import pytest

from tests.support.shop import BAD, FILES
from tests.support.world import Repo


def base_of(repo, *arguments, **options):
    return (
        repo.report("--gate", "complexity", *arguments, **options)
        .expect(0)
        .json["diff"]["base_ref"]
    )


@pytest.mark.parametrize(
    ("commands", "base"),
    [
        (["branch -D main"], "origin/main"),
        (["remote set-head origin -d"], "origin/main"),
        (
            ["branch -m main trunk", "push -q origin trunk", "remote set-head origin trunk"],
            "origin/trunk",
        ),
        (["push -q origin main:stable", "remote set-head origin stable"], "origin/stable"),
        (["remote remove origin"], "main"),
    ],
)
def test_the_base_is_found_locally(shop, commands, base):
    shop.commit(BAD)
    for command in commands:
        shop.git(*command.split())
    assert base_of(shop) == base


def test_the_nearest_trunk_wins(shop):
    shop.commit({"a.txt": "a"})
    shop.git("push", "-q", "origin", "HEAD:release-1", "HEAD:develop")
    shop.commit({"b.txt": "b"})
    assert base_of(shop) == "origin/release-1"
    shop.world.configure({"config.toml": 'trunks = ["dev*"]'})
    assert base_of(shop) == "origin/develop"
    shop.git("update-ref", "refs/remotes/upstream/main", "HEAD")
    shop.commit({"c.txt": "c"})
    assert base_of(shop) == "upstream/main"


def test_a_stacked_branch_can_have_a_base_of_its_own(shop):
    shop.commit(BAD)
    shop.git("switch", "-q", "-c", "second")
    shop.commit({"a.txt": "a"})
    shop.world.configure({"config.toml": 'base = "main"\n[bases]\nsecond = "feat"'})
    assert base_of(shop) == "feat"
    assert base_of(shop, "--base", "origin/main") == "origin/main"


def test_a_branch_is_never_its_own_base(shop):
    shop.commit(BAD)
    shop.git("push", "-q", "-u", "origin", "feat")
    assert base_of(shop, "--base", "feat") == "origin/main"
    shop.git("switch", "-q", "main")
    shop.commit(BAD)
    shop.world.configure({"config.toml": 'base = "main"'})
    assert base_of(shop) == "origin/main"


def test_a_new_release_branch_is_judged_against_the_trunk_it_left(shop):
    shop.git("switch", "-q", "-c", "release-2")
    shop.commit({"a.txt": "a"})
    assert base_of(shop) == "origin/main"


def test_an_empty_range_passes_but_not_in_ci(shop):
    assert "nothing to judge" in shop.togi("run", "--report-only").expect(0).stdout
    assert "--base" in shop.report(env={"CI": "true"}).expect(64).stderr
    shop.report("--base", "main", env={"CI": "true"}).expect(0)


def test_without_a_base_the_error_says_how_to_set_one(shop):
    shop.git("remote", "remove", "origin")
    shop.git("branch", "-D", "main")
    assert "--base REF" in shop.report().expect(64).stderr
    assert "'nowhere' is not a commit" in shop.report("--base", "nowhere").expect(64).stderr


def test_a_shallow_clone_is_errored_until_the_named_fetch_cures_it(shop):
    shop.commit({"a.txt": "a"})
    shop.git("push", "-q", "origin", "feat")
    world = shop.world
    world.run(
        "git", "clone", "-q", "--depth=1", "-b", "feat", f"file://{world.root}/shop.git", "thin"
    )
    thin = Repo(world, world.root / "thin")
    thin.commit(BAD)
    report = thin.report().expect(4).json
    assert "shallow" in report["reason"]
    thin.run("sh", "-c", report["reason"].split("`")[1]).expect(0)
    assert base_of(thin) == "origin/main"
    assert report["run_id"] in thin.togi("status", "--all").stdout


def test_state_lives_under_the_root_commit(world):
    repo = world.repo(FILES)
    run_id = repo.report().json["run_id"]
    assert (world.state / repo.head / "runs" / run_id / "report.json").is_file()
    assert repo.togi("status", "--format", "json").expect(0).json["run_id"] == run_id
