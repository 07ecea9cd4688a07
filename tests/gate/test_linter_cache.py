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


@pytest.mark.usefixtures("cache")
def test_turning_a_linter_on_costs_the_others_no_finding(world):
    repo = world.repo({**linters("staticcheck"), "old/old.go": OLD})
    assert finds_the_use(repo, "A")
    repo.write(linters("staticcheck", "govet"))
    assert finds_the_use(repo, "B")


def test_a_linter_that_was_killed_costs_no_finding(world, cache):
    repo = world.repo({"old/old.go": OLD})
    assert finds_the_use(repo, "A")
    # As when it is killed in that package: only the quickest analyser has finished.
    kept = [file.name[:-2] for file in cache.glob("*/*-d") if b"never do" in file.read_bytes()]
    assert kept
    for entry in cache.glob("*/*-a"):
        if entry.read_text().split()[2] not in kept:
            entry.unlink()
    assert finds_the_use(repo, "B")


def test_an_older_linter_starts_on_an_empty_cache_after_ctrl_c(world):
    repo, pid, sizes = world.repo({"old/old.go": OLD}), world.root / "pid", world.root / "sizes"
    stop = f'{TOOLS}/golangci-lint "$@"; kill -INT $(cat {pid}); sleep 60'
    script = f"""
        [ $1 = version ] && exec echo 'golangci-lint has version 2.13.2 built with go1.26.0'
        ls "$GOLANGCI_LINT_CACHE" | wc -l >> {sizes}
        if [ -f {pid} ]; then {stop}; fi
    """
    spy(world, "golangci-lint", script)
    assert finds_the_use(repo, "A")
    repo.commit({"a.go": USER % "B"})
    repo.run("sh", "-c", f"echo $$ > {pid}; exec togi run --report-only --gate lint").expect(130)
    pid.unlink()
    assert finds_the_use(repo, "B")
    first, second, third = map(int, sizes.read_text().split())
    assert first == third < second
