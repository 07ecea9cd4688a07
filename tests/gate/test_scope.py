"""What is the branch's own."""

import pytest

from tests.support.shop import (
    BAD,
    COMPLEXITY,
    ERRCHECK,
    FILES,
    TYPECHECK,
    UNUSED,
    branchy,
    go_file,
    go_test,
    saver,
)
from tests.support.world import GO_MOD

PACKAGE = "package shop\n"


def marks(outcome):
    return {(f["entity"], f["mark"], f["blocking"]) for f in outcome.json["findings"]}


def test_a_clean_report_is_one_line(shop):
    shop.commit({"good.go": saver("Good", checked=True)})
    [line] = shop.togi("run", "--report-only").expect(0).stdout.splitlines()
    assert line.startswith("togi: merge-ready: feat against origin/main")
    assert line.endswith("no tests ran")


@pytest.mark.parametrize(
    "setting",
    ["diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.external=false", "color.ui=always",
     "diff.renames=false", "core.autocrlf=true", "attributes"],
)  # fmt: skip
def test_git_settings_do_not_change_the_report(shop, setting):
    shop.git("mv", "old.go", "moved é.go")
    shop.replace("moved é.go", "\treturn nil", '\tos.Chdir("x")\n\treturn nil')
    if setting == "attributes":
        shop.write({".gitattributes": "*.go -diff\n"})
    shop.commit()
    if setting != "attributes":
        shop.git("config", "--global", *setting.split("="))
    [finding] = shop.report("--gate", "lint").expect(1).json["findings"]
    assert (finding["file"], finding["line"], finding["mark"]) == ("moved é.go", 7, "new")


def test_moving_and_formatting_touch_nothing(world):
    excused = saver("Excused", comment="   //nolint:errcheck").replace("\t", "  ")
    repo = world.repo(
        {
            **FILES,
            "excused.go": excused,
            "big.go": PACKAGE + branchy("Big", 17) + branchy("Small", 2),
        }
    )
    repo.run("gofmt", "-w", "excused.go").expect(0)
    moved = saver("Old").replace("os.Remove(path)", "os.Remove(\n\t\tpath, // why\n\t)") + branchy(
        "Big", 17
    )
    repo.commit({"old.go": None, "big.go": PACKAGE + branchy("Small", 2), "all.go": moved})
    assert repo.report().expect(0).findings == []
    repo.replace("all.go", "\treturn n\n", "\treturn n + 1\n")
    repo.commit()
    assert marks(repo.report().expect(1)) == {("Big", "inherited", True)}


def test_moving_code_to_another_package_touches_nothing(world):
    repo = world.repo({**FILES, "big.go": PACKAGE + branchy("Big", 17)})
    repo.commit(
        {
            "old.go": None,
            "big.go": None,
            "lib/all.go": saver("Old", package="lib") + branchy("Big", 17),
        }
    )
    assert repo.report().expect(0).findings == []


def test_a_copy_is_new(shop):
    shop.commit({"lib/old.go": saver("Old", package="lib")})
    assert shop.report().expect(1).findings == [(ERRCHECK, "lib/old.go")]


def test_a_helper_that_the_branch_left_unused_is_reported(world):
    caller = PACKAGE + "\nfunc Call() int {\n\treturn helper()\n}\n"
    helpers = PACKAGE + "\nfunc helper() int { return 1 }\n\nfunc longUnused() {}\n"
    repo = world.repo({**FILES, "call.go": caller, "helper.go": helpers})
    repo.commit({"call.go": caller.replace("helper()", "1")})
    report = repo.report().expect(1)
    assert report.findings == [(UNUSED, "helper.go")]
    assert marks(report) == {("helper", "new", True)}


def test_a_helper_that_only_tests_use_is_not_unused(world):
    caller = (
        PACKAGE + "\nfunc Call() int {\n\treturn helper()\n}\n\nfunc helper() int { return 1 }\n"
    )
    repo = world.repo(
        {"call.go": caller, "call_test.go": go_test("TestHelper", "\tt.Log(helper())")}
    )
    repo.commit({"call.go": caller.replace("return helper()", "return 1")})
    repo.report().expect(0)


def test_a_function_is_touched_by_any_edit_inside_it(world):
    def source(limit, above, worse):
        parts = branchy("AtLimit", limit), branchy("Above", 17, above), branchy("Worse", worse)
        return PACKAGE + "".join(parts) + branchy("Neighbour", 20)

    repo = world.repo({"big.go": source(15, "\tn++\n", 16)})
    repo.commit({"big.go": source(16, "", 18)})

    def blocking(scope):
        report = repo.report("--gate", "complexity", "--scope", scope).expect(1)
        assert {m[:2] for m in marks(report)} == {
            ("AtLimit", "new"),
            ("Above", "inherited"),
            ("Worse", "worse"),
        }
        return {name for name, _, blocks in marks(report) if blocks}

    assert blocking("entity") == {"AtLimit", "Above", "Worse"}
    assert blocking("worse") == {"AtLimit", "Worse"}
    assert blocking("new") == {"AtLimit"}


def test_when_only_old_findings_block_the_report_names_the_setting(shop):
    shop.replace("old.go", "os.Remove(path)", 'os.Remove(path + "x")')
    shop.commit()
    assert "--scope worse" in shop.togi("run", "--report-only").expect(1).stdout
    assert marks(shop.report("--scope", "worse").expect(0)) == {("Old", "inherited", False)}


def test_an_old_point_finding_on_another_line_of_a_touched_function_is_not_ours(shop):
    shop.replace("old.go", "\treturn nil", "\treturn os.Chdir(path)")
    shop.commit()
    shop.report().expect(0)


def test_identical_findings_are_all_counted_whatever_the_configuration_filters(world):
    config = """
        version: "2"
        run: {issues-exit-code: 0, tests: false}
        issues: {max-same-issues: 1, max-issues-per-linter: 1, new-from-rev: HEAD, fix: true}
        output: {path-prefix: x, formats: {sarif: {path: lint.sarif}}}
    """
    repo = world.repo({**FILES, ".golangci.yml": config})
    for count in (60, 59):
        repo.commit(
            {"bad.go": saver("Bad").replace("\tos.Remove(path)\n", "\tos.Remove(path)\n" * count)}
        )
        report = repo.report(env={"GOLANGCI_DIFF_PROCESSOR_PATCH": "/dev/null"}).expect(1).json
        assert report["counts"]["occurrences"] == count
        assert len(report["findings"][0]["occurrences"]) == count - 1


def test_complexity_follows_the_repositorys_threshold_and_its_old_nolint(world):
    config = 'version: "2"\nlinters: {settings: {gocyclo: {min-complexity: 20}}}\n'
    excused = branchy("Excused", 25).replace("\nfunc", "\n//nolint:gocyclo // a table\nfunc")
    repo = world.repo({".golangci.yml": config, "big.go": PACKAGE + excused})
    edited = excused.replace("return n", "return -n")
    repo.commit({"big.go": PACKAGE + edited + branchy("Under", 20) + branchy("Over", 21)})
    assert marks(repo.report("--gate", "complexity").expect(1)) == {("Over", "new", True)}


def test_a_branch_cannot_loosen_the_configuration_that_judges_it(shop):
    shop.commit({**BAD, ".golangci.yml": 'version: "2"\nlinters: {disable: [errcheck]}\n'})
    shop.world.home.joinpath(".golangci.yml").write_text('version: "2"\nlinters: {default: none}\n')
    assert shop.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "bad.go")]


LIBRARY = """
    package lib

    type Store interface{ Get() int }

    type Point struct{ X, Y int }

    type File struct{}

    func (File) Flush() {}

    func Open() File { return File{} }

    func Use(Store) {}

    func Save(n int) {}
"""
LIB, MIDDLE = '"example.com/shop/lib"', '"example.com/shop/middle"'
USERS = {
    "calls/a.go": go_file("calls", "func A() { l.Save(1) }", uses=f"l {LIB}"),
    "literal/a.go": go_file("literal", "var Same = lib.Point{X: 1} == lib.Point{}", uses=LIB),
    "middle/a.go": go_file(
        "middle", "var Log = lib.Open()", "func Take(s lib.Store) { lib.Use(s) }", uses=LIB
    ),
    "far/a.go": go_file("far", "func A() { middle.Log.Flush() }", uses=MIDDLE),
    "impl/a.go": go_file(
        "impl",
        "type T struct{}",
        "func (T) Get() int { return 1 }",
        "func A() { middle.Take(T{}) }",
        uses=MIDDLE,
    ),
    "tested/a_test.go": go_test("TestA", "\tlib.Save(1)", "tested", ["example.com/shop/lib"]),
}
SAVERS = ["calls/a.go", "tested/a_test.go"]


@pytest.mark.parametrize(
    ("old", "new", "rule", "files"),
    [
        ("Save(n int) {}", "Save(n string) {}", TYPECHECK, SAVERS),
        ("Save(n int) {}", "Save(n int) error { return nil }", ERRCHECK, SAVERS),
        ("Flush() {}", "Flush() error { return nil }", ERRCHECK, ["far/a.go"]),
        ("Get() int }", "Get() int; Put() }", TYPECHECK, ["impl/a.go"]),
        ("X, Y int }", "X, Y int; Z []int }", TYPECHECK, ["literal/a.go"]),
        ("func Save", "// Deprecated: use Use.\nfunc Save", "golangci-lint/staticcheck", SAVERS),
    ],
)
def test_findings_that_a_change_causes_in_untouched_importers(world, old, new, rule, files):
    repo = world.repo({"lib/lib.go": LIBRARY, **USERS})
    repo.replace("lib/lib.go", old, new)
    repo.commit()
    assert repo.report("--gate", "lint").expect(1).findings == [(rule, file) for file in files]


def test_an_untouched_test_that_stops_compiling_is_reported(shop):
    shop.replace("add.go", "a, b int", "a, b, c int")
    shop.commit()
    report = shop.report().expect(1)
    assert report.findings == [(TYPECHECK, "add_test.go")]
    assert (
        "build error"
        in shop.togi("waive", report.json["findings"][0]["fingerprint"], "--reason", "x")
        .expect(64)
        .stderr
    )


@pytest.mark.parametrize("root_module", [True, False])
def test_every_touched_module_is_linted_and_tested(world, root_module):
    first = "" if root_module else "api/"
    repo = world.repo(
        {"go.mod": None, f"{first}go.mod": GO_MOD, "svc/go.mod": GO_MOD.replace("shop", "svc")}
    )
    failing = go_test("TestFails", '\tt.Error("no")')
    repo.commit(
        {
            f"{folder}{name}": text
            for folder in (first, "svc/")
            for name, text in (("bad.go", saver("Bad")), ("bad_test.go", failing))
        }
    )
    assert repo.report("--gate", "lint", "--gate", "test").expect(1).findings == [
        (ERRCHECK, f"{first}bad.go"),
        ("togi/test-failed", f"{first}bad_test.go"),
        (ERRCHECK, "svc/bad.go"),
        ("togi/test-failed", "svc/bad_test.go"),
    ]


def test_files_for_other_platforms_and_tags_are_listed_as_not_analysed(shop):
    tagged = saver("Tagged", header="//go:build extra\n\n")
    shop.commit(
        {
            "tagged.go": tagged,
            "win/a_windows.go": saver("Win", package="win"),
            "_old/a.go": saver("Old"),
        }
    )
    report = shop.report("--gate", "lint").expect(0).json
    assert [item["file"] for item in report["not_analysed"]] == [
        "_old/a.go",
        "tagged.go",
        "win/a_windows.go",
    ]
    shop.world.configure({"config.toml": 'build_tags = ["extra"]'})
    assert shop.report("--gate", "lint").expect(1).findings == [(ERRCHECK, "tagged.go")]


def test_tagging_a_failing_test_out_is_blocked(world):
    failing = go_test("TestAdd", '\tif Add(1, 2) != 4 {\n\t\tt.Error("wrong sum")\n\t}')
    repo = world.repo({**FILES, "add_test.go": failing})
    repo.commit({"add_test.go": "//go:build never\n\n" + failing})
    assert repo.report("--gate", "integrity").expect(2).findings[0][1] == "add_test.go"


def test_generated_files_must_compile_and_yield_nothing_else(world):
    header = "// Code generated by hand-crank. DO NOT EDIT.\n\n"
    repo = world.repo(
        {
            **FILES,
            "gen/gen.go": header + "package gen\n\nfunc Gen(path string) error { return nil }\n",
        }
    )
    repo.commit({"gen/gen.go": saver("Gen", package="gen", header=header) + branchy("Big", 20)})
    repo.report().expect(0)
    repo.replace("gen/gen.go", "return nil", "return missing")
    repo.commit()
    assert repo.report().expect(1).findings == [(TYPECHECK, "gen/gen.go")]


@pytest.mark.parametrize(
    "saved",
    [lambda s: b"\xef\xbb\xbf" + s, lambda s: s.replace(b"\n", b"\r\n"), bytes.rstrip],
    ids=["bom", "crlf", "no-final-newline"],
)
def test_source_as_people_save_it(shop, saved):
    shop.commit(
        {"bad.go": saved((saver("Bad") + branchy("Big", 16) + "\ntype Last struct{}\n").encode())}
    )
    report = shop.report().expect(1)
    assert report.findings == [(ERRCHECK, "bad.go"), (COMPLEXITY, "bad.go")]
    assert [f["snippet"] for f in report.json["findings"]] == [
        "\tos.Remove(path)",
        "func Big(n int) int {",
    ]


def test_an_importer_that_never_built_here_does_not_block(world):
    broken = USERS["calls/a.go"].replace("calls", "broken") + "\nvar X = needsALibrary\n"
    repo = world.repo(
        {"lib/lib.go": LIBRARY, "calls/a.go": USERS["calls/a.go"], "broken/a.go": broken}
    )
    repo.replace("lib/lib.go", "Save(n int) {}", "Save(n int) error { return nil }")
    repo.commit()
    report = repo.report("--gate", "lint").expect(1)
    assert report.findings == [(ERRCHECK, "calls/a.go")]
    assert "shop/broken was left out" in report.json["gates"][0]["warnings"][0]
