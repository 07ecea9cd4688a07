"""Whatever state the linter's cache is in, no finding is lost."""

import pytest

from tests.support.shop import linters, spy
from tests.support.tools import TOOLS

STATICCHECK = "golangci-lint/staticcheck"
OLD = "package old\n\n// Deprecated: never do.\nfunc Do() {}\n"
USER = 'package shop\n\nimport "example.com/shop/old"\n\nfunc %s() { old.Do() }\n'


@pytest.fixture
def cache(world):
    world.env["GOLANGCI_LINT_CACHE"] = str(world.root / "lint-cache")
    return world.root / "lint-cache"


def finds_the_use(repo, name):
    repo.commit({"a.go": USER % name})
    return repo.report("--gate", "lint").expect(1).findings == [(STATICCHECK, "a.go")]


def keep_only_the_deprecation(cache):
    """As when the linter is killed in that package: the quickest analyser has finished."""
    kept = [file.name[:-2] for file in cache.glob("*/*-d") if b"never do" in file.read_bytes()]
    assert kept
    for entry in cache.glob("*/*-a"):
        if entry.read_text().split()[2] not in kept:
            entry.unlink()


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize("also", [(), ("gomoddirectives",)])
def test_turning_a_linter_on_costs_the_others_no_finding(world, also):
    repo = world.repo({**linters("staticcheck", *also), "old/old.go": OLD})
    linter = spy(world, "golangci-lint")
    assert finds_the_use(repo, "A")
    repo.write(linters("staticcheck", "govet", *also))
    assert finds_the_use(repo, "B")
    assert len(linter()) == 2


@pytest.mark.parametrize("env", [{}, {"LOG_LEVEL": "error", "CLICOLOR_FORCE": "1"}])
def test_a_linter_that_was_killed_costs_one_more_run_and_no_finding(world, cache, env):
    world.env |= env
    repo, linter = world.repo({"old/old.go": OLD}), spy(world, "golangci-lint")
    assert finds_the_use(repo, "A")
    keep_only_the_deprecation(cache)
    assert finds_the_use(repo, "B")
    assert finds_the_use(repo, "C")
    assert len(linter()) == 4


def test_what_the_linter_concluded_from_lost_facts_is_dropped_even_after_ctrl_c(world, cache):
    repo, pid = world.repo({"old/old.go": OLD}), world.root / "pid"
    stop = f'{TOOLS}/golangci-lint "$@"; kill -INT $(cat {pid}); sleep 60'
    spy(world, "golangci-lint", f"if [ -f {pid} ]; then {stop}; fi")
    assert finds_the_use(repo, "A")
    keep_only_the_deprecation(cache)
    repo.commit({"a.go": USER % "B"})
    repo.run("sh", "-c", f"echo $$ > {pid}; exec togi run --report-only --gate lint").expect(130)
    pid.unlink()
    assert repo.report("--gate", "lint").expect(1).findings == [(STATICCHECK, "a.go")]


@pytest.mark.usefixtures("cache")
def test_a_new_package_with_a_cached_ones_name_costs_no_second_run(world):
    other = {"new/old/old.go": "package old\n\nfunc Do() {}\n", "old/old.go": OLD}
    repo, linter = world.repo(other), spy(world, "golangci-lint")
    assert finds_the_use(repo, "A")
    repo.write({"b.go": USER.replace("shop/", "shop/new/") % "Other"})
    assert finds_the_use(repo, "B")
    assert len(linter()) == 2
