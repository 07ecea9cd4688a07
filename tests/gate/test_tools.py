"""The shipped gates' tools: their versions, caches and locks."""

import fcntl
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.shop import BAD, ERRCHECK, FILES, branchy, go_test, saver, spy
from tests.support.tools import TOOLS
from tests.support.world import GO_MOD

ELSEWHERE = {"FromLinter": "a", "Text": "b", "Pos": {"Filename": "/other/bad.go", "Line": 1}}


def gate(report, name):
    return next(gate for gate in report.json["gates"] if gate["gate"] == name)


def reports_version(world, version, more=""):
    line = f"golangci-lint has version {version} built with go1.26.0"
    return spy(world, "golangci-lint", f"[ $1 = version ] && exec echo '{line}'\n{more}")


@pytest.mark.parametrize("version", ["(devel)", "2.0.0-20260101000000-0123456789ab"])
def test_a_build_with_no_version_is_used_with_a_notice(shop, version):
    # Only to spare the test a cold cache: such a build is given one of its own.
    reports_version(
        shop.world, version, f"export GOLANGCI_LINT_CACHE={shop.world.env['GOLANGCI_LINT_CACHE']}"
    )
    shop.commit(BAD)
    assert "is unknown" in gate(shop.report().expect(1), "lint")["warnings"][0]


def test_a_linter_whose_cache_mixes_checkouts_gets_a_cache_of_its_own(world):
    seen = world.root / "seen"
    reports_version(world, "2.12.2", f"echo $GOLANGCI_LINT_CACHE > {seen}")
    repo = world.repo({})
    bad = "package shop\n\nfunc fail() error { return nil }\n\nfunc Bad() { fail() }\n"
    repo.commit({"bad.go": bad})
    other = shutil.copytree(repo.path, world.root / "other")
    world.run(TOOLS / "golangci-lint", "run", "--allow-parallel-runners", cwd=other).expect(1)
    (other / "bad.go").write_text(bad.replace("fail() }", "fail() } //nolint"))
    assert repo.report().expect(1).findings == [(ERRCHECK, "bad.go")]
    assert seen.read_text().startswith(str(world.cache / "workspaces"))
    shutil.rmtree(other)
    shutil.rmtree(world.cache / "results")
    assert repo.report().expect(1).findings == [(ERRCHECK, "bad.go")]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (json.dumps({"Issues": [ELSEWHERE]}), "/other/bad.go, which is not in the commit"),
        ('{"Issues": [], "Report": {"Error": "it broke"}}', "it broke"),
        ('{"Issues": []}', "exited 1"),
        ('{"Issues": [{', "cannot read the output"),
        ("", "wrote no report"),
    ],
)  # fmt: skip
def test_a_linter_that_misbehaves_is_errored_and_its_sibling_still_reports(shop, report, cause):
    writes = f"printf %s '{report}' > ${{a#*=}}; exit 1"
    write = f"for a; do case $a in --output.json.path=*) {writes};; esac; done"
    linter = spy(shop.world, "golangci-lint", write)
    shop.commit({"bad.go": saver("Bad") + branchy("Big", 16)})
    for runs in (1, 2):
        outcome = shop.report().expect(4)
        assert cause in gate(outcome, "lint")["error"]
        assert gate(outcome, "complexity")["status"] == "findings"
        assert len(linter()) == runs


def test_a_go_line_above_the_linters_is_errored_naming_both(shop):
    shop.commit({**BAD, "go.mod": GO_MOD.replace("1.25", "1.99")})
    error = gate(shop.report().expect(4), "lint")["error"]
    assert "1.99" in error
    assert shop.run("go", "env", "GOVERSION", cwd="/").stdout[2:6] in error


def test_a_tool_outside_its_pin_is_errored_when_building_is_off(shop):
    reports_version(shop.world, "1.64.8")
    shop.world.configure({"config.toml": "install_tools = false"})
    shop.commit(BAD)
    error = gate(shop.report().expect(4), "lint")["error"]
    assert "is 1.64.8, outside >=2.12.2 <3.0.0; run `go install github.com/golangci" in error


def test_a_missing_tool_is_built_once(shop):
    shop.world.env["PATH"] = shop.world.env["PATH"].replace(f"{TOOLS}:", "")
    for complexity, builds in ((16, True), (17, False)):
        shop.commit({"big.go": "package shop\n" + branchy("Big", complexity)})
        outcome = shop.report("--gate", "complexity").expect(1)
        assert ("building github.com/fzipp/gocyclo" in outcome.stderr) == builds


def test_two_repositories_are_judged_while_another_linter_holds_the_lock(world):
    repos = [world.repo(FILES, name) for name in ("one", "two")]
    for repo in repos:
        repo.commit({f"{repo.path.name}.go": saver("Bad")})
    world.env["TMPDIR"] = str(world.root)
    with open(world.root / "golangci-lint.lock", "w") as lock, ThreadPoolExecutor() as pool:
        fcntl.flock(lock, fcntl.LOCK_EX)
        found = list(pool.map(lambda repo: repo.report().findings, repos))
    assert found == [[(ERRCHECK, "one.go")], [(ERRCHECK, "two.go")]]


def test_vet_and_staticcheck_are_opt_in(shop):
    source = "package lib\n\nfunc Same(a int) bool {\n\ta = a\n\treturn a == a\n}\n"
    shop.commit({"lib/lib.go": source})
    report = shop.report("--gate", "vet", "--gate", "staticcheck").expect(1)
    found = {(f["rule_id"], f["line"]) for f in report.json["findings"]}
    assert {("vet/report", 4), ("staticcheck/SA4000", 5)} <= found
    assert [g["gate"] for g in shop.report().json["gates"]] == ["complexity", "integrity", "lint"]


def test_the_test_gate_runs_the_tests_of_dependents(world):
    user = go_test(
        "TestUse",
        '\tif shop.Add(2, 2) != 4 {\n\t\tt.Error("wrong sum")\n\t}',
        "user",
        ["example.com/shop"],
    )
    unrelated = go_test("TestOther", '\tt.Error("always")', "other")
    repo = world.repo(
        {"add.go": FILES["add.go"], "user/user_test.go": user, "other/a_test.go": unrelated}
    )
    repo.replace("add.go", "a + b", "a - b")
    repo.commit()
    [finding] = repo.report("--gate", "test").expect(1).json["findings"]
    assert (finding["file"], finding["line"]) == ("user/user_test.go", 8)
    assert finding["message"] == "TestUse failed: user_test.go:10: wrong sum"


@pytest.mark.parametrize(("constraint", "code"), [("ignore", 0), ("!ignore", 1)])
def test_a_generator_does_not_make_its_folder_a_dependent(world, constraint, code):
    generator = f'//go:build {constraint}\n\npackage main\n\nimport _ "example.com/shop"\n'
    failing = go_test("TestOther", '\tt.Error("always")', "main")
    repo = world.repo(
        {"add.go": FILES["add.go"], "other/gen.go": generator, "other/a_test.go": failing}
    )
    repo.replace("add.go", "a + b", "b + a")
    repo.commit()
    assert len(repo.report("--gate", "test").expect(code).findings) == code


def test_exclusions_that_only_other_packages_need_draw_no_note(world):
    exclusions = "{warn-unused: true, paths: [examples], rules: [{linters: [errcheck], text: x}]}"
    repo = world.repo({".golangci.yml": f'version: "2"\nlinters: {{exclusions: {exclusions}}}\n'})
    repo.commit({"good.go": saver("Good", checked=True)})
    assert gate(repo.report().expect(0), "lint")["warnings"] == []


@pytest.mark.parametrize("folder", ["", "sub/"])
@pytest.mark.parametrize(("gap", "lines"), [("  ", [8]), (" ", [])])
def test_an_old_formatting_fault_does_not_hide_a_new_one_below_it(world, folder, gap, lines):
    path, old = f"{folder}a b.go", "package shop\n\nvar  Old = 1\n\n// Kept.\nvar Kept = 2\n"
    config = 'version: "2"\nformatters:\n  enable: [gofmt]\n'
    repo = world.repo(
        {".golangci.yml": config, "sub/go.mod": "module example.com/sub\n", path: old}
    )
    repo.commit({path: f"{old}\nvar{gap}New = 3\n"})
    found = repo.report("--gate", "lint").expect(len(lines)).json["findings"]
    assert [(f["rule_id"], f["line"]) for f in found] == [("golangci-lint/gofmt", n) for n in lines]
