"""What makes the linter faster must cost no finding, and the plain run does without it."""

import time

import pytest

from tests.support.shop import BAD, COMPLEXITY, ERRCHECK, FILES, branchy, linters, saver, spy
from tests.support.world import GO_MOD

NEEDS = "\nrequire example.com/dep v0.0.0\n\nreplace example.com/dep => ./dep\n"
DEP = {"dep/go.mod": GO_MOD.replace("shop", "dep")}
FAST = 'version: "2"\nlinters: {default: fast}\n'
PACKAGES = {f"{name}/a.go": saver("Old", package=name) for name in ("one", "two")}


def go_mod_shown_to_the_linter(repo, before=""):
    shown = repo.world.root / "shown"
    asks = f'[ $1 = run ] && cat "$(go env -json GOMOD | grep GOMOD | cut -d\\" -f4)" > {shown}'
    spy(repo.world, "golangci-lint", f"{before}\n{asks}")
    repo.commit({"go.mod": GO_MOD + NEEDS, **BAD})
    assert (ERRCHECK, "bad.go") in repo.report("--gate", "lint").expect(1).findings
    return shown.read_text()


def test_a_new_dependency_does_not_empty_the_linters_cache(world):
    assert go_mod_shown_to_the_linter(world.repo(DEP)) == "go 1.25\nmodule example.com/shop\n"


def test_a_shortcut_has_a_switch_of_its_own(world):
    world.configure({"config.toml": 'gates.lint.settings.shortcuts_off = ["cache_salt"]'})
    repo = world.repo(DEP)
    assert NEEDS in go_mod_shown_to_the_linter(repo)
    world.configure({"config.toml": 'gates.lint.settings.shortcuts_off = ["salt"]'})
    assert "cache_salt, " in repo.report().expect(64).stderr


def test_an_unknown_release_of_the_linter_gets_no_shortcut(world):
    newer = "[ $1 = version ] && exec echo 'golangci-lint has version 2.99.0 built with go1.26.0'"
    assert NEEDS in go_mod_shown_to_the_linter(world.repo(DEP), newer)


def test_a_group_of_linters_that_holds_one_for_go_mod_sees_the_real_file(world):
    repo = world.repo({**DEP, "add.go": FILES["add.go"], ".golangci.yml": FAST})
    repo.commit({"go.mod": GO_MOD + NEEDS})
    assert repo.report().expect(1).findings == [("golangci-lint/gomoddirectives", "go.mod")]
    repo.commit({"add.go": FILES["add.go"].replace("a + b", "b + a")})
    repo.report("--base", "HEAD^").expect(0)


@pytest.mark.parametrize("how", ["flag", "setting"])
def test_the_plain_run_takes_everything_at_both_commits(world, how):
    repo = world.repo({**PACKAGES, "one/big.go": "package one\n" + branchy("Big", 16)})
    linter, gocyclo = spy(world, "golangci-lint"), spy(world, "gocyclo")
    repo.commit({"two/bad.go": saver("Bad", package="two") + branchy("Big", 17)})
    if how == "setting":
        world.configure({"config.toml": "shortcuts = false"})
    report = repo.report(*["--no-shortcuts"] * (how == "flag")).expect(1)
    assert report.findings == [(ERRCHECK, "two/bad.go"), (COMPLEXITY, "two/bad.go")]
    assert [call.rpartition("-runners ")[2] for call in linter()] == ["./one ./two"] * 2
    assert "./one/big.go" in gocyclo()[0]


def test_rules_that_import_standard_packages_still_find_things(world):
    go = spy(world, "go")
    config = linters("gocritic", "revive")[".golangci.yml"] + (
        "  settings:\n    gocritic:\n      enabled-checks: [preferFprint]\n"
        "    revive:\n      rules: [{name: time-equal}]\nformatters:\n  enable: [goimports]\n"
    )
    repo = world.repo({**FILES, ".golangci.yml": config})
    # The comment keeps the linter from answering out of its cache.
    repo.commit(
        {
            "same.go": f'package shop\n\nimport "time"\n\n// {world.root} {time.time()}\n'
            "func Same(a, b time.Time) bool { return a == b }\n",
            "show.go": 'package shop\n\nimport (\n\t"bytes"\n\t"fmt"\n)\n\n'
            'func Show(b *bytes.Buffer) { b.Write([]byte(fmt.Sprintf("%d", 1))) }\n',
        }
    )
    assert repo.report("--gate", "lint").expect(1).findings == [
        ("golangci-lint/revive", "same.go"),
        ("golangci-lint/gocritic", "show.go"),
    ]
    assert sum("-export=true" in call for call in go()) == 1


def test_a_version_managers_go_that_runs_the_next_one_on_path_works(shop):
    rest = 'PATH=$(echo "$PATH" | tr : "\\n" | grep -vxF "${0%/*}" | paste -sd:)'
    guard = '[ -z "$IN_SHIM" ] || exit 9\nexport IN_SHIM=1'
    shop.world.script("go", f'#!/bin/sh\n{guard}\n{rest}\nexec go "$@"\n')
    shop.commit({"bad.go": saver("Bad")})
    assert shop.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "bad.go")]


def test_gocritic_works_in_a_package_that_imports_nothing(world):
    repo = world.repo(linters("gocritic"))
    repo.commit({"a.go": "package shop\n\nfunc Any(s []int) bool { return len(s) >= 0 }\n"})
    found = repo.report("--gate", "lint", env={"GOFLAGS": "-mod=mod"}).expect(1).findings
    assert found == [("golangci-lint/gocritic", "a.go")]
