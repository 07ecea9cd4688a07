"""A finding that a change causes in code that it did not touch is the branch's."""

import pytest

from tests.support.shop import (
    ERRCHECK,
    FILES,
    UNUSED,
    go_file,
    go_test,
    linters,
    saver,
    spy,
)
from tests.support.world import GO_MOD

LOW = '"example.com/shop/low"'
KIND = "type K int\n\nconst (\n\tA K = iota\n%s)"
SWITCH = "func G(k low.K) {\n\tswitch k {\n\tcase low.A:\n\t}\n}"
SHAPE = "//sumtype:decl\ntype S interface{ s() }\n\ntype A int\n\nfunc (A) s() {}\n"
LOCK = "type mutex struct{}\n\nfunc (*mutex) Lock()   {}\nfunc (*mutex) Unlock() {}\n\n"
SERVER = LOCK + "type stats struct{ %s }\n\ntype Server struct{ stats stats }"


@pytest.mark.parametrize(
    ("linter", "old", "new", "use"),
    [
        ("govet", SERVER % "", SERVER % "m mutex", "func G(s low.Server) {}"),
        ("exhaustive", KIND % "", KIND % "\tB\n", SWITCH),
        ("exhaustruct_v5", "type P struct{ X int }", "type P struct{ X, Y int }",
         "var V = low.P{X: 1}"),
        ("gochecksumtype", SHAPE, SHAPE + "\ntype B int\n\nfunc (B) s() {}",
         "func G(s low.S) {\n\tswitch s.(type) {\n\tcase low.A:\n\t}\n}"),
    ],
)  # fmt: skip
def test_a_finding_that_follows_from_another_packages_type(world, linter, old, new, use):
    files = {"low/low.go": go_file("low", old), "use.go": go_file("shop", use, uses=LOW)}
    repo = world.repo({**files, **linters(linter)})
    repo.commit({"low/low.go": go_file("low", new)})
    assert repo.report("--gate", "lint").expect(1).findings == [
        (f"golangci-lint/{linter}", "use.go")
    ]


def test_each_module_of_a_go_work_is_judged_by_its_own_linters(world):
    repo = world.repo(
        {
            "go.work": "go 1.25\n\nuse (\n\t.\n\t./svc\n)\n",
            "low/low.go": go_file("low", KIND % ""),
            "svc/go.mod": GO_MOD.replace("shop", "svc"),
            "svc/.golangci.yml": linters("exhaustive")[".golangci.yml"],
            "svc/a.go": go_file("svc", SWITCH, uses=LOW),
        }
    )
    repo.commit({"low/low.go": go_file("low", KIND % "\tB\n")})
    assert repo.report().expect(1).findings == [("golangci-lint/exhaustive", "svc/a.go")]


def test_a_package_that_becomes_deprecated(world):
    source = "// Package low is old.\n%s" + go_file("low")
    repo = world.repo({"low/low.go": source % "", "use.go": go_file("shop", uses=f"_ {LOW}")})
    repo.commit({"low/low.go": source % "//\n// Deprecated: do without.\n"})
    assert repo.report().expect(1).findings == [("golangci-lint/staticcheck", "use.go")]


def test_an_import_that_takes_the_name_of_another(world):
    source = go_file("low", "func Do() { x.Stdout.Close() }", "var Out = x.Stdout", uses="x %s")
    quiet = go_file("quiet", "type T int", "func (T) Close() {}", "var Stdout T")
    files = {
        "quiet/a.go": quiet,
        "use.go": go_file("shop", "func G() { low.Out.Close() }", uses=LOW),
    }
    repo = world.repo({**files, "low/low.go": source % '"example.com/shop/quiet"'})
    repo.commit({"low/low.go": source % '"os"'})
    assert repo.report().expect(1).findings == [(ERRCHECK, "low/low.go"), (ERRCHECK, "use.go")]


@pytest.mark.parametrize(
    "change",
    [
        {"use.go": None},
        {"use.go": None, "use_windows.go": go_file("shop", "func F() { helper() }")},
        {"use.go": go_file("shop", "func F() {}")},
    ],
)
def test_a_helper_that_is_left_unused(world, change):
    files = {
        "a.go": go_file("shop", "func helper() {}"),
        "a_test.go": go_test("TestX", "\tt.Log()"),
    }
    repo = world.repo({**files, "use.go": go_file("shop", "func F() { helper() }")})
    repo.commit(change)
    assert repo.report("--gate", "lint").expect(1).findings == [(UNUSED, "a.go")]


def test_a_test_that_a_new_body_in_its_package_makes_wrong(world):
    source = go_file("shop", "func Say(f string, a ...any) { %s }", uses='"fmt"')
    test = go_test("TestSay", '\tSay("%d", t.Name())')
    repo = world.repo({"say.go": source % "fmt.Println(f, a)", "say_test.go": test})
    repo.commit({"say.go": source % "fmt.Printf(f, a...)"})
    assert repo.report("--gate", "lint").expect(1).findings == [
        ("golangci-lint/govet", "say_test.go")
    ]


@pytest.mark.parametrize(
    ("old", "new", "linted"),
    [
        ("return 1", "return 2", "./low"),
        ("func Get", "func More() {}\n\nfunc Get", "./low"),
        ("type Row struct{}", "type Row struct{ N int }", "./low ./rows"),
    ],
)
def test_only_the_users_of_what_changed_are_linted(world, old, new, linted):
    repo = world.repo(
        {
            "low/low.go": go_file("low", "type Row struct{}", "func Get() int { return 1 }"),
            "calls/a.go": go_file("calls", "var V = low.Get()", uses=LOW),
            "rows/a.go": go_file("rows", "var V low.Row", uses=LOW),
        }
    )
    linter = spy(world, "golangci-lint")
    repo.replace("low/low.go", old, new)
    repo.commit()
    repo.report().expect(0)
    assert [call.rpartition("-runners ")[2] for call in linter()] == [linted]


@pytest.mark.parametrize(("lines", "runs"), [("go 1.25.1", 0), ("go 1.24", 1)])
def test_only_another_language_version_lints_everything(world, lines, runs):
    linter = spy(world, "golangci-lint")
    repo = world.repo({"add.go": FILES["add.go"]})
    repo.commit({"go.mod": GO_MOD.replace("go 1.25", lines)})
    repo.report("--gate", "lint").expect(0)
    assert len(linter()) == runs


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


def test_an_external_test_gets_what_an_internal_one_exports_for_it(world):
    repo = world.repo({**FILES, "export_test.go": "package shop\n\nvar Hidden = Old\n"})
    outside = go_test("TestOut", "\t%s", package="shop_test", imports=["example.com/shop"])
    for call, code in (("_ = shop.Hidden(t.Name())", 0), ("shop.Hidden(t.Name())", 1)):
        repo.commit({"out_test.go": outside % call})
        findings = repo.report("--gate", "lint").expect(code).findings
        assert findings == [(ERRCHECK, "out_test.go")] * code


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


def test_a_finding_that_a_line_directive_sends_to_no_file_is_put_in_its_place(world):
    source = go_file("shop", "func e() error { return nil }", "//line gen.go:100\nfunc F() { e() }")
    repo = world.repo({"a.go": source})
    repo.commit({"z.go": go_file("shop", "const N = 1")})
    repo.report("--gate", "lint").expect(0)
    repo.commit({"a.go": source + "\nfunc G() { e() }\n"})
    [finding] = repo.report("--gate", "lint").expect(1).json["findings"]
    assert (finding["file"], finding["snippet"]) == ("a.go", "func G() { e() }")


@pytest.mark.parametrize("folder", ["_old", "b/testdata/a"])
def test_code_that_moves_in_from_where_the_linter_never_looks_is_new(world, folder):
    repo = world.repo({"add.go": FILES["add.go"], f"{folder}/a.go": saver("A", package="a")})
    repo.commit({f"{folder}/a.go": None, "a/a.go": saver("A", package="a")})
    assert repo.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "a/a.go")]


def test_repairing_the_base_does_not_hide_what_the_branch_causes(world):
    broken = go_file("low", 'var V int = ""', "func F() {}")
    repo = world.repo(
        {"low/a.go": broken, "use.go": go_file("shop", "func G() { low.F() }", uses=LOW)}
    )
    repo.commit({"low/a.go": go_file("low", "func F() error { return nil }")})
    assert repo.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "use.go")]
