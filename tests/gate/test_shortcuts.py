"""What the linter is spared must cost no finding."""

import time

import pytest

from tests.support.shop import (
    ERRCHECK,
    FILES,
    TYPECHECK,
    UNUSED,
    go_file,
    go_test,
    linters,
    saver,
    spy,
)
from tests.support.world import GO_MOD, write_files

CHECKS = "".join(
    f'\tif Add({n}, 0) != {n} {{\n\t\tt.Error(strings.ToUpper("wrong"))\n\t}}\n' for n in range(400)
)
HELPERS = """package shop

import "testing"

func shared(t *testing.T) { t.Log("shared") }

func once() int { return 1 }

func logf(t *testing.T, format string, args ...any) { t.Logf(format, args...) }
"""
SUITE = {
    **FILES,
    "big_test.go": go_test("TestBig", f'{CHECKS}\tshared(t)\n\tlogf(t, "x")', imports=["strings"]),
    "helpers_test.go": HELPERS,
    "small_test.go": go_test("TestSmall", "\tif once() != 1 {\n\t\tt.Fail()\n\t}"),
}


@pytest.fixture
def repo(world):
    return world.repo(SUITE)


def linted(repo, code):
    """The findings, and the size of the big test file in each run of the linter."""
    sizes = repo.world.root / "sizes"
    spy(repo.world, "golangci-lint", f"[ $1 = run ] && cat big_test.go | wc -c >> {sizes}")
    repo.commit()
    findings = repo.report("--gate", "lint").expect(code).findings
    return findings, [int(size) for size in sizes.read_text().split()]


def test_tests_are_left_out_when_only_a_body_changed(repo):
    repo.write({"bad.go": saver("Bad")})
    assert linted(repo, 1) == ([(ERRCHECK, "bad.go")], [0])


def test_untouched_tests_are_left_out_and_helpers_still_inform_the_linter(repo):
    repo.replace("small_test.go", "t.Fail()", 'logf(t, "%d", "text")')
    findings, sizes = linted(repo, 1)
    assert findings == [("golangci-lint/govet", "small_test.go")]
    assert sizes[0] == 0


def test_a_helper_that_only_other_tests_use_is_not_unused(repo):
    repo.replace("small_test.go", "t.Fail()", "t.FailNow()")
    findings, sizes = linted(repo, 0)
    assert (findings, len(sizes)) == ([], 1)


def test_a_helper_that_the_change_left_unused_is_found(repo):
    repo.replace("small_test.go", "once()", "Add(1, 0)")
    assert linted(repo, 1)[0] == [(UNUSED, "helpers_test.go")]


def test_a_changed_helper_brings_back_its_users(repo):
    repo.replace("helpers_test.go", "shared(t *testing.T)", "shared(t *testing.T, n int)")
    assert linted(repo, 1)[0] == [(TYPECHECK, "big_test.go")]


def test_a_new_name_that_a_test_already_declares_is_found(repo):
    repo.write({"once.go": "package shop\n\nfunc once() int { return 2 }\n\nvar X = once()\n"})
    assert {rule for rule, _ in linted(repo, 1)[0]} == {TYPECHECK}


def test_a_new_dependency_does_not_empty_the_linters_cache(world):
    asked = world.root / "asked"
    spy(
        world,
        "golangci-lint",
        f'[ $1 = run ] && cat "$(go env -json GOMOD | cut -d\\" -f4)" > {asked}',
    )
    repo = world.repo({"dep/go.mod": GO_MOD.replace("shop", "dep")})
    needs = "\nrequire example.com/dep v0.0.0\n\nreplace example.com/dep => ./dep\n"
    repo.commit({"go.mod": GO_MOD + needs, "bad.go": saver("Bad")})
    assert repo.report().expect(1).findings == [(ERRCHECK, "bad.go")]
    assert asked.read_text().partition("\n//")[0] == "go 1.25\nmodule example.com/shop\n"


def test_a_finding_that_a_removed_directive_uncovers_is_new(world):
    source = saver("Old").replace("func Old", "//nolint:errcheck // why\nfunc Old")
    repo = world.repo({"old.go": source})
    repo.commit({"old.go": saver("Old")})
    assert repo.report().expect(1).findings == [(ERRCHECK, "old.go")]


def test_a_finding_that_a_neighbours_new_signature_causes_is_new(world):
    repo = world.repo(
        {"a.go": "package shop\n\nfunc do() {}\n", "b.go": "package shop\n\nfunc B() { do() }\n"}
    )
    repo.commit({"a.go": "package shop\n\nfunc do() error { return nil }\n"})
    assert repo.report().expect(1).findings == [(ERRCHECK, "b.go")]


def test_a_helper_whose_last_user_was_deleted_is_found(repo):
    repo.write({"small_test.go": None})
    assert linted(repo, 1)[0] == [(UNUSED, "helpers_test.go")]


def test_a_test_that_is_only_named_loses_its_body_and_its_imports(world):
    documented = SUITE["big_test.go"].replace(
        "func TestBig", "/* See strings.ToUpper. */\nfunc big"
    )
    repo = world.repo(
        {**SUITE, "big_test.go": documented, "all_test.go": go_test("TestAll", '\tt.Run("a", big)')}
    )
    repo.replace("all_test.go", 't.Run("a", big)', 't.Run("a", big)\n\tt.Log("done")')
    findings, [size] = linted(repo, 0)
    assert findings == []
    assert 0 < size < 200


def test_new_code_that_nothing_uses_is_found(repo):
    repo.write({"spare.go": "package shop\n\nfunc spare() {}\n"})
    assert linted(repo, 1)[0] == [(UNUSED, "spare.go")]


@pytest.mark.parametrize(("version", "runs"), [("1.25.1", 0), ("1.24", 1)])
def test_only_another_language_version_lints_everything(world, version, runs):
    linter = spy(world, "golangci-lint")
    repo = world.repo({"add.go": FILES["add.go"]})
    repo.commit({"go.mod": GO_MOD.replace("1.25", version)})
    repo.report("--gate", "lint").expect(0)
    assert len(linter()) == runs


@pytest.mark.parametrize("file", ["add.go", "add_test.go"])
def test_a_broken_build_is_found_when_the_linters_read_only_syntax(world, file):
    repo = world.repo({**FILES, **linters("misspell")})
    for value, found in (("gone", [(TYPECHECK, file)]), ("1", [])):
        repo.commit({file: f"{FILES[file]}\nvar X = {value}\n"})
        assert repo.report("--gate", "lint").expect(len(found)).findings == found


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


@pytest.mark.parametrize(
    "added",
    [
        "func Missing() int",
        "func Wide() any {\n\treturn make(chan [1 << 17]byte)\n}",
        "//go:noinline\nvar Misplaced = 1",
        "func Pipe() any {\n\treturn make(chan Large)\n}",
        "func Vast() any {\n\treturn new([1 << 33]Large)\n}",
        "type Loop interface{ Next() interface{ Loop } }",
    ],
)
@pytest.mark.parametrize("file", ["add.go", "add_test.go"])
def test_what_only_the_compiler_refuses_is_found(world, added, file):
    repo = world.repo({**FILES, "large.go": "package shop\n\ntype Large [1 << 18]byte\n"})
    repo.commit({file: f"{FILES[file]}\n{added}\n"})
    [(rule, _)] = repo.report("--gate", "lint").expect(1).findings
    assert rule == TYPECHECK


def test_a_function_whose_assembly_is_gone_is_found(world):
    repo = world.repo({"fast.go": "package shop\n\nfunc Fast()\n", "fast.s": "// To come.\n"})
    repo.commit({"fast.s": None})
    assert repo.report("--gate", "lint").expect(1).findings == [(TYPECHECK, "fast.go")]


@pytest.mark.parametrize(("body", "found"), [("return nil", []), ("return gone", [TYPECHECK])])
def test_a_package_that_nothing_imports_is_checked_without_the_compiler(world, body, found):
    first = world.root / "first"
    spy(world, "go", f'[ "$3" != -overlay ] || [ -f {first} ] || cp "$4" {first}')
    repo = world.repo(FILES)
    repo.commit({"new.go": f"package shop\n\nfunc New() error {{\n\t{body}\n}}\n"})
    findings = repo.report("--gate", "lint").expect(len(found)).findings
    assert findings == [(rule, "new.go") for rule in found]
    assert first.read_text().count("bare.light") == len(["add.go", "new.go", "old.go"])


def test_a_package_that_a_dependency_imports_back_is_compiled(world):
    back = go_file(
        "dep", "func Twice() int { return low.Get().(int) }", uses='"example.com/shop/low"'
    )
    write_files(world.root / "dep", {"go.mod": GO_MOD.replace("shop", "dep"), "dep.go": back})
    needs = "\nrequire example.com/dep v0.0.0\n\nreplace example.com/dep => ../dep\n"
    repo = world.repo({"go.mod": GO_MOD + needs, "low/low.go": LAYERS["low/low.go"]})
    use = go_file("shop", "func Use() int { return dep.Twice() }", uses='"example.com/dep"')
    repo.commit({"use.go": use, "low/bad.go": saver("Bad", package="low")})
    assert repo.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "low/bad.go")]


def test_an_external_test_gets_what_an_internal_one_exports_for_it(world):
    repo = world.repo({**FILES, "export_test.go": "package shop\n\nvar Hidden = Old\n"})
    outside = go_test("TestOut", "\t%s", package="shop_test", imports=["example.com/shop"])
    for call, code in (("_ = shop.Hidden(t.Name())", 0), ("shop.Hidden(t.Name())", 1)):
        repo.commit({"out_test.go": outside % call})
        findings = repo.report("--gate", "lint").expect(code).findings
        assert findings == [(ERRCHECK, "out_test.go")] * code


@pytest.mark.parametrize(
    ("before", "code", "test"),
    [
        ("", "var X = helper", "var helper = 1"),
        ("var X = helper\n\nvar helper = 1", "var X = helper", "var helper = 1"),
        ("", "type T int\n\nvar X error = T(0)", 'func (T) Error() string { return "" }'),
    ],
)
def test_code_that_builds_only_with_its_tests_is_found(world, before, code, test):
    repo = world.repo({"a.go": go_file("shop", before)})
    repo.commit({"a.go": go_file("shop", code), "a_test.go": go_file("shop", test)})
    assert repo.report("--gate", "lint").expect(1).findings == [(TYPECHECK, "a.go")]


def test_a_renamed_parameter_brings_in_no_importer(world):
    linter = spy(world, "golangci-lint")
    source = "package low\n\nfunc Get(%s ...int) any {\n\treturn %s\n}\n"
    repo = world.repo({**LAYERS, "low/low.go": source % ("a", "a")})
    repo.commit({"low/low.go": source % ("sizes", "sizes")})
    repo.report("--gate", "lint").expect(0)
    assert [call.rpartition("-runners ")[2] for call in linter()] == ["./low"]


@pytest.mark.parametrize(
    "odd",
    [
        "func Pair() []int { return []int{\n\t1, 2}\n}",
        "func panic() {}\n\nfunc Calm() {\n\tpanic()\n}",
    ],
)
def test_code_that_cannot_be_lightened_is_compiled_as_it_is(world, odd):
    repo = world.repo({**FILES, "odd.go": f"package shop\n\n{odd}\n"})
    repo.commit({"bad.go": saver("Bad")})
    assert repo.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "bad.go")]


def test_the_linter_sees_the_real_body_of_a_function_that_the_compiler_is_spared(world):
    wrapper = (
        'package shop\n\nimport "fmt"\n\nfunc Say(f string, a ...any) {\n\tfmt.Printf(f, a...)\n}\n'
    )
    repo = world.repo({"say.go": wrapper})
    repo.commit({"use.go": 'package shop\n\nfunc Use() {\n\tSay("%d", "text")\n}\n'})
    assert repo.report("--gate", "lint").expect(1).findings == [("golangci-lint/govet", "use.go")]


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


@pytest.mark.parametrize(("listed", "found"), [("fresh", []), ("", [(UNUSED, "cases_test.go")])])
def test_a_new_case_that_a_distant_test_reaches_needs_no_second_run(world, listed, found):
    cases = (
        'package shop\n\nimport "testing"\n\nfunc cases() []func(*testing.T) {\n\treturn %s\n}\n'
    )
    runner = "\nfunc all(t *testing.T) {\n\tfor _, c := range cases() {\n\t\tc(t)\n\t}\n}\n"
    far = go_test("TestAll", "\tall(t)") + runner
    repo = world.repo({**SUITE, "cases_test.go": cases % "nil", "far_test.go": far})
    fresh = '\nfunc fresh(t *testing.T) { t.Log("fresh") }\n'
    repo.write({"cases_test.go": cases % f"[]func(*testing.T){{{listed}}}" + fresh})
    findings, sizes = linted(repo, len(found))
    assert (findings, sizes[0], len(sizes)) == (found, 0, 1 + len(found))


def test_a_new_name_that_a_hidden_test_imports_is_found(repo):
    repo.write({"clash.go": "package shop\n\nvar strings = 1\n\nvar X = strings\n"})
    assert {rule for rule, _ in linted(repo, 1)[0]} == {TYPECHECK}


LAYERS = {
    "low/low.go": "package low\n\nfunc Get() any {\n\treturn 1\n}\n",
    "mid/mid.go": 'package mid\n\nimport "example.com/shop/low"\n\n'
    "func Get() any {\n\treturn low.Get()\n}\n",
    "top/top.go": 'package top\n\nimport "example.com/shop/mid"\n\n'
    "func Get() any {\n\treturn mid.Get()\n}\n",
}


@pytest.mark.parametrize(("value", "line"), [("make(chan [1 << 17]byte)", 3), ("missing", 4)])
def test_a_build_error_in_an_imported_package_is_placed_in_its_file(world, value, line):
    repo = world.repo(LAYERS)
    repo.replace("low/low.go", "return 1", f"return {value}")
    repo.replace("top/top.go", "mid.Get()", "[]any{mid.Get()}")
    repo.commit()
    [found] = repo.report("--gate", "lint").expect(1).json["findings"]
    assert (found["rule_id"], found["file"], found["line"]) == (TYPECHECK, "low/low.go", line)


def test_an_imported_package_that_cannot_be_lightened_is_compiled_as_it_is(world):
    odd = "package low\n\nfunc panic() {}\n\nfunc Calm() {\n\tpanic()\n}\n"
    repo = world.repo({**LAYERS, "low/odd.go": odd})
    repo.commit({"top/bad.go": saver("Bad").replace("package shop", "package top")})
    assert repo.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "top/bad.go")]


def test_go_source_in_a_constant_reaches_the_linter_as_it_is(world):
    template = "package low\n\nconst Format = `\nfunc f() {\n`\n\nconst Size = len(Format)\n"
    repo = world.repo({**LAYERS, "low/format.go": template})
    exact = 'package top\n\nimport "example.com/shop/low"\n\nvar X [12]int = [low.Size]int{}\n'
    repo.commit({"top/exact.go": exact})
    repo.report("--gate", "lint").expect(0)


def test_the_listing_that_starts_early_is_the_one_that_the_linter_gets(world):
    go = spy(world, "go")
    repo = world.repo(LAYERS)
    for runs, package in enumerate(("top", "mid"), 1):
        bad = saver("Bad").replace("package shop", f"package {package}")
        repo.commit({f"{package}/bad.go": bad})
        found = repo.report("--gate", "lint", "--base", "HEAD^").expect(1).findings
        assert found == [(ERRCHECK, f"{package}/bad.go")]
        assert sum("-export=true" in call for call in go()) == runs


def test_a_linter_that_never_asks_for_the_early_listing_is_not_waited_for(world):
    broken = world.root / "broken"
    spy(world, "golangci-lint", f"[ -f {broken} ] && echo out of order >&2 && exit 3")
    repo = world.repo(LAYERS)
    repo.commit({"a.go": saver("A")})
    repo.report("--gate", "lint").expect(1)
    broken.touch()
    repo.commit({"b.go": saver("B")})
    [gate] = repo.report("--gate", "lint").expect(4).json["gates"]
    assert gate["error"].startswith("`golangci-lint run")
    assert gate["error"].endswith("exited 3: out of order")


@pytest.mark.parametrize(
    ("edited", "rule"),
    [("\tA = 1 // recieve\n", "misspell"), ("\tA = 1\n\tLonger = 2\n", "gofmt")],
)
def test_a_finding_beside_an_unchanged_declaration_is_not_taken_for_an_old_one(world, edited, rule):
    config = linters("misspell")[".golangci.yml"] + "formatters:\n  enable: [gofmt]\n"
    source = "package shop\n\nconst (\n%s)\n"
    repo = world.repo({".golangci.yml": config, "a.go": source % "\tA = 1\n"})
    repo.commit({"a.go": source % edited})
    assert repo.report("--gate", "lint").expect(1).findings == [(f"golangci-lint/{rule}", "a.go")]


def test_an_old_formatting_fault_that_comes_into_view_is_not_the_branchs(world):
    config = linters("govet")[".golangci.yml"] + "formatters:\n  enable: [gofmt]\n"
    source = "package shop\n\nfunc A() {\n\t%s\n}\n\nfunc B() {\n\tprintln( 2)\n}\n"
    repo = world.repo({".golangci.yml": config, "a.go": source % "println( 1)"})
    repo.commit({"a.go": source % "println(3)"})
    repo.report("--gate", "lint").expect(0)


def test_the_linter_sees_the_real_body_of_an_imported_function(world):
    wrapper = (
        'package low\n\nimport "fmt"\n\nfunc Say(f string, a ...any) {\n\tfmt.Printf(f, a...)\n}\n'
    )
    repo = world.repo({"low/say.go": wrapper})
    use = 'package shop\n\nimport "example.com/shop/low"\n\nfunc Use() { low.Say("%d", "text") }\n'
    repo.commit({"use.go": use})
    assert repo.report("--gate", "lint").expect(1).findings == [("golangci-lint/govet", "use.go")]
