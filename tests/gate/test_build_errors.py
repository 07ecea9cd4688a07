"""Every build error that the head has and the base has not is reported."""

import pytest

from tests.support.shop import ERRCHECK, FILES, TYPECHECK, go_file, linters, saver
from tests.support.world import GO_MOD, write_files

LOW = '"example.com/shop/low"'
LAYERS = {
    "low/low.go": "package low\n\nfunc Get() any {\n\treturn 1\n}\n",
    "mid/mid.go": 'package mid\n\nimport "example.com/shop/low"\n\n'
    "func Get() any {\n\treturn low.Get()\n}\n",
    "top/top.go": 'package top\n\nimport "example.com/shop/mid"\n\n'
    "func Get() any {\n\treturn mid.Get()\n}\n",
}


def low(*declarations):
    return {"low/low.go": go_file("low", *declarations)}


def user(*declarations, file="use.go"):
    return {file: go_file("shop", *declarations, uses=LOW)}


def errors(repo, *options):
    findings = repo.report("--gate", "lint", *options).expect(1).findings
    assert {rule for rule, _ in findings} == {TYPECHECK}
    return sorted({file for _, file in findings})


ROW, WIDER = "type Row struct{ ID int }", "type Row struct{ ID, Age int }"


@pytest.mark.parametrize(
    ("old", "new", "use"),
    [
        ([ROW], [WIDER], "type U struct{ ID int }\n\nvar V = U(low.Row{})"),
        ([ROW, "type Rows []Row"], [WIDER, "type Rows []Row"], "var V = low.Rows{{2}}"),
        (["func Get() {}"], ["func Get(int) {}"], "func F() {\n\tlow.\n\t\tGet()\n}"),
        (["const (\n\tA = iota\n\tB\n)"], ["const (\n\tA = iota\n\tC\n\tB\n)"],
         "var V [1]int = [low.B]int{}"),
        (["var V = f()", "func f() int { return 1 }"], ["var V = f()", "func f() any { return 1 }"],
         "var N int = low.V"),
        (["func Keep[T any]() {}"], ["func Keep[T any]() { _ = make(chan T) }"],
         "func F() { low.Keep[[1 << 17]byte]() }"),
        ([ROW], ["type Row struct{ ID [1 << 17]byte }"], "var V = make(chan low.Row)"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("file", ["use.go", "use_test.go"])
def test_an_untouched_importer_that_stops_building(world, old, new, use, file):
    repo = world.repo({**low(*old), **user(use, file=file)})
    repo.commit(low(*new))
    assert errors(repo) in ([file], ["low/low.go"])


def test_an_importer_that_a_broken_base_was_hiding(world):
    repo = world.repo({**low("func F() { oops() }"), **user("func G() { low.F() }")})
    repo.commit(low("func F(int) {}"))
    assert errors(repo) == ["use.go"]


def test_a_new_error_among_many_old_ones_in_an_untouched_package(world):
    old = [f"var V{n} = missing{n}" for n in range(12)]
    repo = world.repo({**low("func F() {}"), **user(*old, "func G() { low.F() }")})
    repo.commit(low("func F(int) {}"))
    [finding] = repo.report("--gate", "lint").expect(1).json["findings"]
    assert finding["message"].startswith("not enough arguments")


@pytest.mark.parametrize("file", ["use.go", "low/low.go"])
def test_a_touched_package_that_an_old_error_hides_is_not_clean(world, file):
    repo = world.repo({**low("func F() { oops() }"), **user("func G() { low.F() }")})
    repo.commit({file: repo.read(file) + "\nfunc More() {}\n"})
    [finding] = repo.report("--gate", "lint").expect(1).json["findings"]
    assert (finding["file"], finding["mark"]) == ("low/low.go", "inherited")


def test_a_new_import_that_clashes_with_a_tests_name(world):
    repo = world.repo({"a.go": "package shop\n", "a_test.go": go_file("shop", "var errors = 1")})
    repo.commit({"a.go": go_file("shop", 'var E = errors.New("x")', uses='"errors"')})
    assert "a_test.go" in errors(repo)


def test_a_new_import_that_closes_a_cycle_with_another_packages_test(world):
    test = go_file("low", uses='_ "example.com/shop"')
    repo = world.repo({**low(), "low/low_test.go": test, "a.go": "package shop\n"})
    repo.commit({"a.go": go_file("shop", uses=f"_ {LOW}")})
    assert "import cycle" in repo.report("--gate", "lint").expect(1).stdout


def test_a_file_that_another_package_links_to(world):
    repo = world.repo({**low("func S() {}"), "twin/b.go": go_file("low", "func G() { S() }")})
    (repo.path / "twin/s.go").symlink_to("../low/low.go")
    repo.commit()
    repo.commit(low("func S(int) {}"))
    assert errors(repo, "--base", "HEAD^") == ["twin/b.go"]


def test_an_embedded_file_that_becomes_a_link(world):
    source = go_file("shop", "//go:embed v.md\nvar V string", uses='_ "embed"')
    repo = world.repo({"a.go": source, "v.md": "1", "VERSION": "1"})
    (repo.path / "v.md").unlink()
    (repo.path / "v.md").symlink_to("VERSION")
    repo.commit()
    assert errors(repo) == ["a.go"]


@pytest.mark.parametrize("folder", ["svc", "_examples/svc"])
def test_another_module_that_lacks_a_new_dependency(world, folder):
    up = "../" * len(folder.split("/"))
    needs = "\nrequire example.com/{0} v0.0.0\n\nreplace example.com/{0} => {1}\n".format
    repo = world.repo(
        {
            **low("func F() {}"),
            "lib/go.mod": GO_MOD.replace("shop", "lib"),
            "lib/lib.go": "package lib\n",
            f"{folder}/go.mod": GO_MOD.replace("shop", "svc") + needs("shop", up),
            **user("func G() { low.F() }", file=f"{folder}/a.go"),
        }
    )
    importing = go_file("low", "func F() {}", uses='_ "example.com/lib"')
    repo.commit({"go.mod": GO_MOD + needs("lib", "./lib"), "low/low.go": importing})
    assert errors(repo)


def test_another_module_that_was_broken_at_the_base_is_left_out(world):
    stale = "\nrequire example.com/shop v0.0.0\n\nreplace example.com/shop => ../\n"
    stale = GO_MOD.replace("shop", "old").replace("1.25", "1.21") + stale
    repo = world.repo({**low(ROW), "old/go.mod": stale, **user("var V low.Row", file="old/a.go")})
    repo.commit(low(WIDER))
    [gate] = repo.report("--gate", "lint").expect(0).json["gates"]
    assert "example.com/old" in gate["warnings"][0]


def test_code_that_builds_only_with_the_linters_tags(world):
    tagged = "//go:build extra\n\n" + go_file("shop", "func Extra() {}")
    config = 'version: "2"\nrun: {build-tags: [extra]}\n'
    repo = world.repo({".golangci.yml": config, "extra.go": tagged, "add.go": FILES["add.go"]})
    repo.commit({"a.go": go_file("shop", "func A() { Extra() }")})
    assert errors(repo) == ["a.go"]


def test_tests_are_compiled_where_the_linter_leaves_them_out(world):
    repo = world.repo({**FILES, ".golangci.yml": 'version: "2"\nrun: {tests: false}\n'})
    repo.commit({"only/bad_test.go": saver("Bad", package="only")})
    repo.report("--gate", "lint").expect(0)
    repo.commit({"add.go": FILES["add.go"].replace("a, b int", "a, b, c int")})
    assert errors(repo) == ["add_test.go"]


def test_code_that_the_prepare_command_makes_of_a_changed_file(world):
    world.configure({"config.toml": 'prepare_command = "cp low.txt low/made.go"'})
    files = {**low(), ".gitignore": "made.go", "low.txt": go_file("low", "func F() {}")}
    repo = world.repo({**files, **user("func G() { low.F() }")})
    repo.commit({"low.txt": go_file("low", "func F(int) {}")})
    assert errors(repo) == ["use.go"]


@pytest.mark.parametrize("file", ["add.go", "add_test.go"])
def test_a_broken_build_is_found_when_the_linters_read_only_syntax(world, file):
    repo = world.repo({**FILES, **linters("misspell")})
    for value, found in (("gone", [(TYPECHECK, file)]), ("1", [])):
        repo.commit({file: f"{FILES[file]}\nvar X = {value}\n"})
        assert repo.report("--gate", "lint").expect(len(found)).findings == found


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


@pytest.mark.parametrize(("value", "line"), [("make(chan [1 << 17]byte)", 3), ("missing", 4)])
def test_a_build_error_in_an_imported_package_is_placed_in_its_file(world, value, line):
    repo = world.repo(LAYERS)
    repo.replace("low/low.go", "return 1", f"return {value}")
    repo.replace("top/top.go", "mid.Get()", "[]any{mid.Get()}")
    repo.commit()
    [found] = repo.report("--gate", "lint").expect(1).json["findings"]
    assert (found["rule_id"], found["file"], found["line"]) == (TYPECHECK, "low/low.go", line)


MAIN = go_file("main", "func main() { low.F() }", uses=LOW)
LINKED = go_file("low", "//go:linkname F example.com/shop/far.Target\nfunc F()", uses="%s")
LINKED %= '(\n\t_ "unsafe"\n\n\t_ "example.com/shop/far"\n)'
ASSEMBLY = "TEXT ·%s(SB), 4, $0\n\tRET\n"


@pytest.mark.parametrize(
    ("before", "change"),
    [
        (low("func F() {}"), {"cmd/main.go": MAIN.replace("func main", "func Main")}),
        ({**low("func F()"), "low/f.s": ASSEMBLY % "F"}, {"low/f.s": ASSEMBLY % "G"}),
        ({"low/low.go": LINKED, "far/a.go": go_file("far", "func Target() {}")},
         {"far/a.go": go_file("far", "func Moved() {}")}),
    ],
)  # fmt: skip
def test_a_program_that_stops_linking(world, before, change):
    repo = world.repo({**before, "cmd/main.go": MAIN})
    repo.commit(change)
    assert errors(repo) == ["cmd/main.go"]
    repo.commit({"cmd/more.go": "package main\n"})
    repo.report("--gate", "lint", "--base", "HEAD^").expect(0)


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({"go.mod": f"{GO_MOD}\nignore ./x\n"}, {"go.mod": GO_MOD}),
        ({"x/go.mod": GO_MOD.replace("example.com/shop", "x")}, {"x/go.mod": None}),
    ],
)
def test_a_package_that_joins_the_module(world, before, change):
    joining = {"x/x.go": go_file("x", uses='_ "x/y"'), "x/y/y.go": "package y\n"}
    repo = world.repo({"add.go": FILES["add.go"], **joining, **before})
    repo.commit(change)
    assert errors(repo) == ["x/x.go"]


def test_a_module_that_cannot_be_downloaded_is_errored_and_no_finding(world):
    sums = (f"example.com/away v1.0.0{part} h1:{'A' * 43}=\n" for part in ("", "/go.mod"))
    repo = world.repo(
        {
            "go.mod": f"{GO_MOD}\nrequire example.com/away v1.0.0\n",
            "go.sum": "".join(sums),
            "a.go": go_file("shop", uses='_ "example.com/away"'),
        }
    )
    repo.commit({"add.go": FILES["add.go"]})
    [gate] = repo.report("--gate", "lint", env={"GOPROXY": "off"}).expect(4).json["gates"]
    assert gate["error"].startswith("`go mod download example.com/away`")
