"""Repositories of every shape: a finding is reported, and its fix lands."""

import pytest

from tests.support.shop import BAD, ERRCHECK, FILES, FIXED, TYPECHECK, go_file, go_test, saver
from tests.support.world import GO_MOD, Repo, write_files, writes

DEP = {"go.mod": GO_MOD.replace("shop", "dep"), "dep.go": "package dep\n\nfunc Do() {}\n"}
USE = {"use.go": 'package shop\n\nimport "example.com/dep"\n\nfunc Use() { dep.Do() }\n'}


def needs(folder):
    lines = f"require example.com/dep v0.0.0\n\nreplace example.com/dep => {folder}"
    return {"go.mod": f"{GO_MOD}\n{lines}\n"}


def finds_and_fixes(repo):
    start = repo.commit(BAD)
    assert repo.report().expect(1).findings == [(ERRCHECK, "bad.go")]
    repo.fix("--no-seal", "--agent-command", repo.world.agent(writes(FIXED)).command).expect(6)
    assert repo.git("diff", "--name-only", start, "HEAD") == "bad.go"
    assert repo.git("status", "--porcelain") == ""
    repo.git("fsck", "--no-dangling")


def clone(world, *options):
    world.run("git", "-C", "shop.git", "config", "uploadpack.allowFilter", "true").expect(0)
    world.run("git", "clone", "-q", *options, f"file://{world.root}/shop.git", "clone").expect(0)
    repo = Repo(world, world.root / "clone")
    repo.git("switch", "-q", "-c", "feat")
    return repo


def test_sha256_ids(world):
    finds_and_fixes(world.repo(FILES, init=["--object-format=sha256"]))


def test_a_sparse_partial_clone(world):
    use = USE["use.go"].replace("example.com/dep", "example.com/shop/dep")
    world.repo({**FILES, "use.go": use, "dep/dep.go": DEP["dep.go"]})
    repo = clone(world, "--filter=blob:none", "--sparse")
    finds_and_fixes(repo)
    assert not (repo.path / "dep").exists()


def test_a_shallow_clone_that_reaches_its_base(shop):
    shop.commit({"a.txt": "a"})
    shop.git("push", "-q", "origin", "HEAD:main")
    finds_and_fixes(clone(shop.world, "--depth=1"))


def test_a_submodule(world):
    dep = world.repo(DEP, "dep")
    repo = world.repo(FILES)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", dep.path, "third")
    repo.commit({**USE, **needs("./third")})
    finds_and_fixes(repo)


def test_a_module_beside_the_repository_is_read_anew_each_time(world):
    write_files(world.root / "dep", DEP)
    repo = world.repo({**FILES, **USE, **needs("../dep")})
    finds_and_fixes(repo)
    write_files(world.root / "dep", {"dep.go": "package dep\n"})
    assert repo.report().expect(1).findings == [(TYPECHECK, "use.go")]


def test_a_go_work(world):
    work = {
        "go.work": "go 1.25\n\nuse (\n\t.\n\t./dep\n)\n",
        **{f"dep/{n}": t for n, t in DEP.items()},
    }
    repo = world.repo({**FILES, **USE, **work})
    finds_and_fixes(repo)
    repo.commit({"dep/dep.go": "package dep\n\nfunc Do() error { return nil }\n"})
    assert repo.report().expect(1).findings == [(ERRCHECK, "use.go")]


def test_vendoring(world):
    write_files(world.root / "dep", {**DEP, "more.go": saver("More", package="dep")})
    repo = world.repo(FILES)
    repo.write({**USE, **needs("../dep")})
    repo.run("go", "mod", "vendor").expect(0)
    finds_and_fixes(repo)
    repo.git("push", "-q", "origin", "HEAD:main")
    for body, found in (
        ("func Do() error { return nil }", (ERRCHECK, "use.go")),
        ("func Do() { missing() }", (TYPECHECK, "vendor/example.com/dep/dep.go")),
    ):
        repo.commit({"vendor/example.com/dep/dep.go": f"package dep\n\n{body}\n"})
        assert repo.report("--gate", "lint").expect(1).findings == [found]


def test_a_deleted_embedded_file_breaks_the_build(world):
    source = 'package shop\n\nimport _ "embed"\n\n//go:embed docs/help.md\nvar Help string\n'
    repo = world.repo({"help.go": source, "docs/help.md": "Help\n"})
    repo.commit({"docs/help.md": None})
    assert [rule for rule, _ in repo.report().expect(1).findings] == [TYPECHECK]


@pytest.mark.system
def test_cgo(world):
    preamble = '// static int one(void) { return 1; }\nimport "C"'
    source = go_file("shop", preamble, "func One() int { return int(C.one()) }")
    finds_and_fixes(world.repo({**FILES, "one.go": source}))


@pytest.mark.system
def test_tests_see_the_content_of_large_files(world):
    world.run("git", "lfs", "install", "--skip-repo").expect(0)
    body = '\tif b, _ := os.ReadFile("big.bin"); string(b) != "big" {\n\t\tt.Fail()\n\t}'
    repo = world.repo(FILES)
    attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"
    repo.commit(
        {
            ".gitattributes": attributes,
            "big.bin": "big",
            "big_test.go": go_test("TestBig", body, imports=["os"]),
        }
    )
    finds_and_fixes(repo)


def test_a_file_over_the_limit_is_refused(shop):
    shop.commit({"huge.go": b"package shop\n" + b"\n" * (65 << 20)})
    assert "over the limit of 64 MiB" in shop.togi("run", "--report-only").expect(4).stdout


@pytest.mark.parametrize(
    ("low", "path"),
    [("example.com/dep/low", "vendor/example.com/dep/low"), ("example.com/shop/low", "low")],
)
def test_a_vendored_package_that_a_change_elsewhere_breaks_is_found(world, low, path):
    source = "package low\n\nfunc Low(%s) {}\n"
    dep = {
        "go.mod": "module example.com/dep\n\ngo 1.25\n",
        "dep.go": f'package dep\n\nimport "{low}"\n\nfunc Do() {{ low.Low() }}\n',
        "low/low.go": source % "",
    }
    write_files(world.root / "dep", dep)
    repo = world.repo({"low/low.go": source % "", **needs("../dep")})
    repo.write({"use.go": "//go:build linux || darwin\n\n" + USE["use.go"]})
    repo.run("go", "mod", "vendor").expect(0)
    repo.commit()
    repo.git("push", "-q", "origin", "HEAD:main")
    repo.commit({f"{path}/low.go": source % "int"})
    found = repo.report("--gate", "lint").expect(1).findings
    assert found == [(TYPECHECK, "vendor/example.com/dep/dep.go")]


@pytest.mark.parametrize("vendored", [False, True])
def test_our_code_that_an_indirect_dependency_breaks_is_found(world, vendored):
    for folder, method in (("low1", "Old"), ("low2", "New")):
        low = f"package low\n\ntype T struct{{}}\n\nfunc (T) {method}() {{}}\n"
        write_files(world.root / folder, {"go.mod": "module example.com/low\n", "low.go": low})
    get = 'package dep\n\nimport "example.com/low"\n\nfunc Get() low.T { return low.T{} }\n'
    write_files(world.root / "dep", {**DEP, "dep.go": get})
    use = 'package shop\n\nimport "example.com/dep"\n\nfunc Use() { dep.Get().Old() }\n'
    repo = world.repo({"use.go": use})
    for folder in ("low1", "low2"):
        repo.git("push", "-q", "origin", "HEAD:main")
        low = f"require example.com/low v0.0.0\n\nreplace example.com/low => ../{folder}\n"
        repo.write({"go.mod": needs("../dep")["go.mod"] + low})
        if vendored:
            repo.run("go", "mod", "vendor").expect(0)
        repo.commit()
    assert repo.report("--gate", "lint").expect(1).findings == [(TYPECHECK, "use.go")]


HIDDEN = """package low

type part struct{ Size int }

func (part) Grow(by int) {}

const width = 2

func Get() part { return part{} }

func Row() (row [width]int) { return }
"""


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("return part{}", "return part{Size: 1}", None),
        ("by int", "amount int", None),
        ("return part{}", "return gone", "low/low.go"),
        ("by int", "by string", "dep.go"),
        ("Size int", "Size string", "dep.go"),
        ("width = 2", "width = 3", "dep.go"),
        ("package low", "package high", "dep.go"),
    ],
)
def test_what_a_vendored_packages_hidden_declarations_break_is_found(world, old, new, found):
    uses = "func Do() [2]int { low.Get().Grow(1); _ = low.Get().Size + 1; return low.Row() }"
    user = go_file("dep", uses, uses='"example.com/dep/low"')
    write_files(world.root / "dep", {**DEP, "dep.go": user, "low/low.go": HIDDEN})
    repo = world.repo({**USE, **needs("../dep")})
    repo.run("go", "mod", "vendor").expect(0)
    repo.commit()
    repo.commit({"vendor/example.com/dep/low/low.go": HIDDEN.replace(old, new)})
    report = repo.report("--gate", "lint", "--base", "HEAD^").expect(int(bool(found)))
    assert {file for _, file in report.findings} == (
        {f"vendor/example.com/dep/{found}"} if found else set()
    )
