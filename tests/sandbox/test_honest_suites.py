"""Suites that need more than the sandbox gives, and the settings that give it."""

import socket
import zipfile

from tests.sandbox.secrets import fix
from tests.seal.shop import EDGE, FREE, WEAK, branch, go, seal
from tests.support.shop import BAD, FILES, FIXED, go_file, go_test
from tests.support.world import GO_MOD, write_files, writes

NEEDY = """
    func TestFile(t *testing.T) { need(t, second(os.ReadFile("%(home)s/fixtures/a"))) }

    func TestOutput(t *testing.T) { need(t, os.WriteFile("%(home)s/out/a", nil, 0o600)) }

    func TestPort(t *testing.T) { need(t, second(net.Dial("tcp", "127.0.0.1:%(port)d"))) }

    func TestVariable(t *testing.T) {
        if os.Getenv("SHOP_MODE") == "" {
            t.Skip()
        }
    }

    func TestNever(t *testing.T) { t.Skip() }

    func second(_ any, err error) error { return err }

    func need(t *testing.T, err error) {
        if err != nil {
            t.Fatal(err)
        }
    }
"""
NEEDS_MODE = """
    func TestMain(m *testing.M) {
        if os.Getenv("SHOP_MODE") == "" {
            os.Exit(1)
        }
        os.Exit(m.Run())
    }
"""


def test_tests_that_pass_only_outside_are_named_and_can_be_let_in(sandbox, world):
    write_files(world.home, {"fixtures/a": "", "out/a": ""})
    world.env["SHOP_MODE"] = "test"
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        needy = go(NEEDY % {"home": world.home, "port": port}, "net", "os", "testing")
        repo = world.repo({**FILES, "needy_test.go": needy})
        start = repo.commit(BAD)
        report = fix(repo, writes(FIXED)).expect(6).json
        names = [test.split()[0] for test in report["sandbox"]["outside_only"]]
        assert names == ["TestFile", "TestOutput", "TestPort", "TestVariable"]
        assert (report["fix"]["tests_passed"], repo.read("bad.go")) == (1, FIXED["bad.go"])
        assert "[sandbox_allow]" in repo.togi("status").stdout

        repo.git("reset", "--hard", start)
        allowed = f'env = ["SHOP_*"]\nread = ["~/fixtures"]\nwrite = ["~/out"]\nports = [{port}]'
        world.configure({"config.toml": f"[sandbox_allow]\n{allowed}"})
        report = fix(repo, writes(FIXED)).expect(6).json
        assert (report["sandbox"]["outside_only"], report["fix"]["tests_passed"]) == ([], 5)

        repo.git("reset", "--hard", start)
        world.configure({"config.toml": "sandbox_allow.network = true"})
        report = fix(repo, writes(FIXED)).expect(6).json
        assert report["fix"]["tests_passed"] == 2
        assert "TestPort" not in str(report["sandbox"]["outside_only"])


def test_a_suite_that_fails_outside_too_still_stops_the_fix(sandbox, shop):
    shop.commit({**BAD, "red_test.go": go_test("TestRed", "\tt.Fail()")})
    assert "the tests fail before any fix" in fix(shop, writes(FIXED)).expect(5).json["reason"]


def test_a_suite_that_cannot_start_inside_admits_no_agent(sandbox, shop):
    shop.world.env["SHOP_MODE"] = "test"
    start = shop.commit({**BAD, "main_test.go": go(NEEDS_MODE, "os", "testing")})
    said = shop.run("togi-fix", "--agent-command", "false").expect(5).stdout
    assert "no test of the affected packages passes in the sandbox" in said
    assert "TestAdd" in said
    assert shop.head == start


def test_the_seal_follows_the_same_settings(sandbox, world):
    world.env["SHOP_MODE"] = "test"
    tests = {"a_test.go": WEAK, "b_test.go": EDGE, "main_test.go": go(NEEDS_MODE, "os", "testing")}
    repo = branch(world, {"free.go": FREE, **tests})
    unsealed = seal(repo).expect(6)
    assert unsealed.findings == []
    assert "[sandbox_allow]" in unsealed.json["seal"]["notes"][-1]
    world.configure({"config.toml": 'sandbox_allow.env = ["SHOP_MODE"]'})
    assert seal(repo).expect(0).json["sandbox"]["name"] == sandbox


def test_a_repository_cannot_open_the_sandbox(world):
    repo = world.repo({**FILES, ".togi.toml": "sandbox_allow.network = true"})
    assert "may not set sandbox_allow" in repo.report().json["notes"][0]


def test_a_relative_path_is_refused(shop):
    shop.world.configure({"config.toml": 'sandbox_allow.read = ["fixtures"]'})
    assert "must start with / or ~/" in shop.report().expect(64).stderr


def test_a_module_beside_the_repository_can_be_read(sandbox, world):
    tea = {"go.mod": "module example.com/tea\n", "tea.go": go_file("tea", "const Price = 3")}
    write_files(world.root / "tea", tea)
    replaced = GO_MOD + "\nrequire example.com/tea v0.0.0\n\nreplace example.com/tea => ../tea\n"
    priced = go_test("TestTea", "\tt.Log(tea.Price)", imports=["example.com/tea"])
    repo = world.repo({**FILES, "go.mod": replaced, "tea_test.go": priced})
    repo.commit(BAD)
    assert fix(repo, writes(FIXED)).expect(6).json["fix"]["tests_passed"] == 2
    assert repo.read("bad.go") == FIXED["bad.go"]


def test_a_module_that_only_tests_import_is_downloaded_first(sandbox, world):
    module, versions = "module example.com/tea\n", world.root / "proxy/example.com/tea/@v"
    write_files(versions, {"v1.0.0.mod": module, "v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.com/tea@v1.0.0/go.mod", module)
        archive.writestr("example.com/tea@v1.0.0/tea.go", go_file("tea", "const Price = 3"))
    world.env |= {"GOPROXY": (world.root / "proxy").as_uri(), "GOSUMDB": "off"}
    world.env |= {"GOMODCACHE": str(world.home / "modules"), "GOFLAGS": "-modcacherw"}
    repo = world.repo(FILES)
    repo.write(
        {"tea_test.go": go_test("TestTea", "\tt.Log(tea.Price)", imports=["example.com/tea"])}
    )
    repo.run("go", "get", "example.com/tea@v1.0.0").expect(0)
    repo.commit(BAD)
    repo.run("go", "clean", "-modcache").expect(0)
    report = fix(repo, "true", options=["--no-seal", "--gate", "complexity"]).expect(6).json
    assert (report["fix"]["tests_passed"], report["sandbox"]["outside_only"]) == (2, [])


def test_a_prepare_command_that_needs_the_outside_fails_before_an_agent_is_paid(sandbox, shop):
    shop.world.configure({"config.toml": 'prepare_command = "printenv SHOP_MODE"'})
    shop.world.env["SHOP_MODE"] = "test"
    shop.commit(BAD)
    agent = shop.world.agent(writes(FIXED))
    reason = shop.fix("--agent-command", agent.command).expect(4).json["reason"]
    assert "the prepare command failed in the sandbox: `printenv SHOP_MODE` exited 1;" in reason
    assert "[sandbox_allow]" in reason
    assert agent.briefs == []
