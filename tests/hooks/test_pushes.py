"""Pushes, through a plain git hook and through pre-commit."""

import psutil
import pytest

from tests.support.shop import (
    BAD,
    ERRCHECK,
    FIXED,
    go_test,
    saver,
    spy,
    use_plain_hook,
    use_pre_commit,
    user_gate,
)
from tests.support.world import Repo, writes

FINDING = "bad.go:6: warning: Error return value of `os.Remove` is not checked"


def push(repo, *arguments, **options):
    return repo.run("git", "push", *arguments, **options)


def remote_branches(repo):
    return {
        row.split("/")[-1]: row.split()[0]
        for row in repo.git("ls-remote", "--heads", "origin").splitlines()
    }


def test_a_finding_that_was_pushed_unchecked_still_stops_the_next_push(hooked):
    hooked.commit(BAD)
    push(hooked, "--no-verify", "origin", "feat").expect(0)
    hooked.commit({"README.md": "Shop\n"})
    stopped = push(hooked, "origin", "feat").expect(1).output
    assert FINDING in stopped
    assert "against origin/main" in stopped
    assert "old.go" not in stopped


def test_a_base_setting_selects_upstream_over_a_stale_origin(hooked):
    hooked.commit({"theirs.go": saver("Theirs")})
    hooked.git("update-ref", "refs/remotes/upstream/develop", "HEAD")
    hooked.commit(FIXED)
    assert "theirs.go:6" in push(hooked, "origin", "feat").expect(1).output
    hooked.world.configure({"config.toml": 'base = "upstream/develop"'})
    assert "against upstream/develop" in push(hooked, "origin", "feat").expect(0).output


@pytest.fixture
def two_branches(shop):
    for branch, files in (("clean", FIXED), ("bad", BAD)):
        shop.git("switch", "-q", "-c", branch, "main")
        shop.commit(files)
    return shop


@pytest.mark.parametrize("refs", [("clean", "bad"), ("bad", "clean")])
def test_the_plain_hook_judges_every_ref(two_branches, refs):
    use_plain_hook(two_branches)
    output = push(two_branches, "origin", *refs).expect(1).output
    assert "merge-ready: clean against" in output
    assert "findings: bad against" in output
    assert list(remote_branches(two_branches)) == ["main"]


def test_under_pre_commit_the_one_judged_ref_is_named(two_branches):
    use_pre_commit(two_branches)
    output = push(two_branches, "origin", "bad", "clean").expect(1).output
    assert "findings: bad against" in output
    assert "clean against" not in output


def test_the_pushed_commit_is_judged_whatever_is_staged_or_checked_out(hooked):
    hooked.commit(BAD)
    hooked.write(FIXED)
    hooked.git("add", "bad.go")
    before = hooked.snapshot()
    output = push(hooked, "origin", "feat").expect(1).output
    assert FINDING in output
    assert "not judged (uncommitted): bad.go" in output
    assert "togi fix --agent" in output
    assert hooked.snapshot() == before
    hooked.git("switch", "-q", "--force", "main")
    assert FINDING in push(hooked, "origin", "feat").expect(1).output


def test_a_force_push_over_an_unknown_remote_tip_fetches_nothing(hooked):
    hooked.commit(FIXED)
    assert "merge-ready" in push(hooked, "origin", "feat").expect(0).output
    hooked.world.run("git", "clone", "-q", "-b", "feat", "shop.git", "other").expect(0)
    other = Repo(hooked.world, hooked.world.root / "other")
    theirs = other.commit({"README.md": "Theirs\n"})
    other.git("push", "-q")
    hooked.commit({"README.md": "Ours\n"})
    assert "merge-ready" in push(hooked, "--force", "origin", "feat").expect(0).output
    assert hooked.run("git", "cat-file", "-e", theirs).code != 0


def test_a_finished_verdict_is_reused(hooked):
    linter, gocyclo = spy(hooked.world, "golangci-lint"), spy(hooked.world, "gocyclo")
    hooked.commit(FIXED)
    hooked.report().expect(0)
    push(hooked, "origin", "feat").expect(0)
    push(hooked, "origin", "feat").expect(0)
    hooked.commit({"README.md": "Shop\n"})
    assert all(gate["reused"] for gate in hooked.report().json["gates"])
    hooked.git("commit", "-q", "--amend", "-m", "Reworded")
    assert "merge-ready" in push(hooked, "origin", "feat").expect(0).output
    assert (len(linter()), len(gocyclo())) == (len(["head", "base"]), 1)


def test_deletions_and_tags(shop):
    shop.commit(BAD)
    push(shop, "origin", "feat").expect(0)
    use_plain_hook(shop)
    shop.git("tag", "-a", "-m", "Release", "v1")
    shop.git("tag", "blob", "HEAD:bad.go")
    assert FINDING in push(shop, "origin", "v1").expect(1).output
    assert FINDING in push(shop, "origin", "HEAD@{0 seconds ago}:refs/heads/x").expect(1).output
    push(shop, "origin", ":feat", "blob").expect(0)


def test_the_first_push_of_a_trunk_is_judged_against_the_empty_tree(hooked):
    hooked.git("switch", "-q", "main")
    hooked.git("remote", "remove", "origin")
    hooked.world.run("git", "init", "-q", "--bare", "empty.git").expect(0)
    hooked.git("remote", "add", "origin", "../empty.git")
    output = push(hooked, "origin", "main").expect(1).output
    assert "old.go:6" in output
    assert "main against the empty tree" in output


def test_tests_that_run_git_cannot_reach_the_real_repository(shop):
    body = """
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} {
		if os.Getenv(name) != "" {
			t.Fatal(name, "leaked")
		}
	}
	for _, dir := range []string{t.TempDir(), "."} {
		cmd := exec.Command("sh", "-c", "git init -q --bare; git config a.b c; git tag made; true")
		cmd.Dir = dir
		if err := cmd.Run(); err != nil {
			t.Fatal(err)
		}
	}"""
    shop.commit({**FIXED, "git_test.go": go_test("TestGit", body, imports=["os", "os/exec"])})
    shop.git("switch", "-q", "main")
    shop.git("worktree", "add", "-q", "../linked", "feat")
    linked = Repo(shop.world, shop.world.root / "linked")
    shop.world.configure({"config.toml": "gates.test.enabled = true"})
    use_plain_hook(linked)
    before = shop.snapshot(), linked.snapshot()
    assert "no tests ran" not in push(linked, "--dry-run", "origin", "feat").expect(0).output
    git_dir = linked.git("rev-parse", "--absolute-git-dir")
    env = {"GIT_DIR": git_dir, "GIT_INDEX_FILE": f"{git_dir}/index"}
    assert linked.fix("--no-seal", env=env).expect(6).json["fix"]["tests_passed"] == 2
    assert (shop.snapshot(), linked.snapshot()) == before


def test_the_command_suggested_after_a_timeout_keeps_the_options(shop):
    shop.world.configure(
        user_gate("slow", '["sleep", "60"]') | {"config.toml": 'gates.slow.timeout = "1s"'}
    )
    shop.commit(BAD)
    output = shop.run("togi-pre-push", "--no-shortcuts", "--gate", "slow").expect(4).output
    assert "`togi run --report-only --no-shortcuts --gate slow`" in output


def test_a_linter_that_hangs_is_stopped_with_its_children(hooked):
    pid_file = hooked.world.root / "pid"
    spy(
        hooked.world,
        "golangci-lint",
        f'[ "$1" = run ] && {{ sleep 600 & echo $! > {pid_file}; wait; }}',
    )
    hooked.world.configure({"config.toml": 'gates.lint.timeout = "2s"'})
    hooked.commit(BAD)
    output = push(hooked, "origin", "feat").expect(1).output
    assert "lint: errored: golangci-lint timed out after" in output
    assert "finish the verdict with `togi run --report-only`" in output
    pid = int(pid_file.read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_bare_environment_finds_tools_in_gos_usual_folders(shop):
    use_plain_hook(shop)
    world = shop.world
    for tool in ("go", "golangci-lint"):
        (world.home / "go" / "bin").mkdir(parents=True, exist_ok=True)
        real = world.run("sh", "-c", f"command -v {tool}").stdout.strip()
        (world.home / "go" / "bin" / tool).symlink_to(real)
    shop.commit({"café.go": saver("Café")})
    env = {
        "PATH": "/usr/bin:/bin",
        "LANG": "C",
        "LC_ALL": "C",
        "GOPROXY": "off",
        "GOMODCACHE": str(world.root / "mod"),
    }
    output = push(shop, "origin", "feat", env=env).expect(1).output
    assert "café.go:6: warning" in output
    assert "complexity: errored: gocyclo is not in " in output
    assert f"/usr/bin, /bin, {world.home}/go/bin" in output
    assert "run `go install github.com/fzipp/gocyclo/cmd/gocyclo@" in output


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_manual_stage_lands_but_never_while_edits_are_set_aside(shop, runner):
    use_pre_commit(shop, runner)
    agent = shop.world.agent(writes(FIXED))
    shop.world.configure({"config.toml": f'agent_command = "{agent.command}"\nseal.budget = "1ms"'})
    start = shop.commit(BAD)
    shop.replace("bad.go", "return nil", "return nil // typing")
    manual = (runner, "run", "--hook-stage", "manual", "togi-fix")
    assert "commit or stash them" in shop.run(*manual).expect(1).output
    assert agent.briefs == []
    assert "bad.go are in the way" in shop.run(*manual, "--all-files").expect(1).output
    assert "// typing" in shop.read("bad.go")
    assert shop.head == start
    shop.git("restore", "bad.go")
    assert "Passed" in shop.run(*manual).expect(0).output
    assert shop.read("bad.go") == FIXED["bad.go"]
    push(shop, "origin", "feat").expect(0)


def test_no_fix_starts_when_togi_cannot_tell_what_pre_commit_did(shop):
    assert "cannot tell" in shop.run("togi-fix", env={"PRE_COMMIT": "1"}).expect(2).stderr


def test_a_fixing_hook_lands_and_stops_the_push_of_the_unfixed_commit(shop):
    use_plain_hook(shop, "--fix")
    shop.world.configure(
        {"config.toml": f'agent_command = "{shop.world.agent(writes(FIXED)).command}"'}
    )
    unfixed = shop.commit(BAD)
    assert "push again" in push(shop, "origin", "feat").expect(1).output
    assert "feat" not in remote_branches(shop)
    assert shop.git("rev-parse", "HEAD^") == unfixed
    push(shop, "origin", "feat").expect(0)
    assert remote_branches(shop)["feat"] == shop.head


def test_togi_push_fixes_and_pushes_in_one_step(shop):
    unfixed = shop.commit(BAD)
    shop.togi("push", "-q", "origin", "feat").expect(1)
    assert "feat" not in remote_branches(shop)
    agent = shop.world.agent(writes(FIXED))
    shop.togi("push", "--agent-command", agent.command, "-u", "origin", "HEAD").expect(0)
    assert remote_branches(shop)["feat"] == shop.head != unfixed
    assert "nowhere" in shop.togi("push", "nowhere", "feat").expect(128).stderr


def test_several_refs_still_make_one_json_object(two_branches):
    lines = [
        f"refs/heads/{name} {two_branches.git('rev-parse', name)} refs/heads/{name} {'0' * 40}\r\n"
        for name in ("clean", "bad")
    ]
    hook = two_branches.run(
        "togi-pre-push", "--format", "json", "origin", "url", stdin="".join(lines)
    )
    assert hook.expect(1).findings == [(ERRCHECK, "bad.go")]
    assert [other["verdict"] for other in hook.json["other_refs"]] == ["merge-ready"]
    assert (
        "pre-push input"
        in two_branches.run("togi-pre-push", "o", "u", stdin="junk").expect(64).stderr
    )
