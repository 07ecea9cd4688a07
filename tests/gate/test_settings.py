import pytest

from tests.support.shop import BAD, ERRCHECK, FILES, TYPECHECK, branchy
from tests.support.world import SCRIPTS, Repo

BIG = {"big.go": "package shop\n" + branchy("Big", 10)}


def threshold(value):
    return f"gates.complexity.settings.threshold = {value}\n"


def judged(repo, *arguments):
    return repo.report("--gate", "complexity", *arguments).code


def test_each_layer_outranks_the_one_before(world):
    repo = world.repo({".togi.toml": threshold(20)})
    repo.commit(BIG)
    world.configure({"config.toml": threshold(5)})
    assert judged(repo) == 0
    world.configure({"config.toml": f'[repositories."{repo.path}"]\n{threshold(5)}'})
    assert judged(repo) == 1
    (world.root / "given.toml").write_text(threshold(20))
    assert judged(repo, "--config", "../given.toml") == 0


def test_a_branch_cannot_change_the_settings_that_judge_it(world):
    repo = world.repo({".togi.toml": threshold(5), "ci.toml": threshold(6)})
    repo.commit({**BIG, ".togi.toml": threshold(50), "ci.toml": threshold(50), "new.toml": ""})
    assert judged(repo) == judged(repo, "--config", "ci.toml") == 1
    assert "read from the base" in repo.report("--config", "new.toml").expect(64).stderr


def test_a_repository_cannot_name_commands(world):
    repo = world.repo({**FILES, ".togi.toml": f'prepare_command = "touch {world.root}/ran"'})
    repo.commit(BAD)
    assert "may not set prepare_command" in repo.report().expect(1).json["notes"][0]
    assert not (world.root / "ran").exists()


def test_ignored_generated_code_comes_from_the_prepare_command(world):
    generated = "package shop\n\nconst Version = 1\n"
    repo = world.repo({".gitignore": "gen.go\n", "gen.txt": generated})
    repo.commit({**BAD, "gen.go": generated, "use.go": "package shop\n\nvar Use = Version\n"})
    assert repo.report().expect(1).findings == [(TYPECHECK, "use.go")]
    world.configure({"config.toml": 'prepare_command = ["cp", "gen.txt", "gen.go"]'})
    assert repo.report().expect(1).findings == [(ERRCHECK, "bad.go")]


@pytest.mark.parametrize("saved", [b"\xef\xbb\xbf%s", b"# caf\xc3\xa9\r\n%s\r\n"])
def test_settings_as_people_save_them(shop, saved):
    shop.commit(BIG)
    shop.world.configure({"config.toml": saved % threshold(5).strip().encode()})
    assert judged(shop) == 1


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (b"scope = ", "not valid TOML"),
        (b"# caf\xe9", "line 1 is not UTF-8"),
        (b'scope = "all"', "scope: Input should be 'entity', 'worse' or 'new'"),
        (b"max_iteration = 3", "max_iteration: unknown key"),
        (b"max_wall_clock = 30", "not a positive duration"),
        (b"gates.lnt.enabled = true", "unknown gate 'lnt'"),
        (b"gates.complexity.settings.limit = 3", "no setting 'limit'"),
    ],
)
def test_broken_settings_get_one_clear_line(shop, config, cause):
    shop.world.configure({"config.toml": config})
    [line] = shop.report().expect(64).output.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --report-only --gate nope", "the gates are complexity, integrity, lint"),
        ("run --report-only --agent codex", "takes no --agent"),
        ("run --agent nope", "unknown agent"),
        ("run --max-iterations 0", "--max-iterations"),
        ("run --config /nowhere.toml", "cannot read /nowhere.toml"),
        ("status", "no report yet"),
        ("land 1", "no run matches"),
        ("resume", "no fix of feat was stopped"),
        ("nonsense", "No such command"),
    ],
)
def test_wrong_usage(shop, arguments, cause):
    assert cause in shop.togi(*arguments.split()).expect(64).stderr


def test_no_repository_and_no_commit(world):
    env = {"GIT_CEILING_DIRECTORIES": str(world.root.parent)}
    assert "git repository" in world.run("togi", "run", "--report-only", env=env).expect(64).stderr
    world.run("git", "init", "-q", "fresh")
    assert "no commit yet" in Repo(world, world.root / "fresh").report().expect(64).stderr


def test_no_go(shop):
    shop.commit(BAD)
    # Go's usual folders are searched too, so they are taken out of this one run.
    code = "import togi.go.toolchain as t, togi.cli.main as m; t._USUAL_FOLDERS = (); m.main()"
    argv = [SCRIPTS / "python", "-c", code, "run", "--report-only"]
    (shop.world.root / "only-git").mkdir()
    git = shop.run("sh", "-c", "command -v git").stdout.strip()
    (shop.world.root / "only-git" / "git").symlink_to(git)
    outcome = shop.run(*argv, env={"PATH": str(shop.world.root / "only-git")}).expect(4)
    assert outcome.stdout.count("Go is not installed") == 1
