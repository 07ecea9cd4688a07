"""What tests can reach while mutants are on."""

import socket

from tests.seal.shop import EDGE, FREE, WEAK, branch, counts, go, notes, seal
from tests.support.sandbox import disable_sandboxes, needs_sandbox, on_linux

NOSY = """
    func TestHome(t *testing.T) { need(t, second(os.Stat(os.Getenv("HOME")+"/.gitconfig"))) }

    func TestHost(t *testing.T) { need(t, second(net.Dial("tcp", "127.0.0.1:%d"))) }

    func TestLoopback(t *testing.T) { need(t, second(net.Listen("tcp", "127.0.0.1:0"))) }

    func TestTemporary(t *testing.T) { need(t, os.WriteFile(t.TempDir()+"/a", nil, 0o600)) }

    func TestVariable(t *testing.T) {
        if os.Getenv("SHOP_TOKEN") == "" {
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


@needs_sandbox
def test_tests_that_need_the_outside_are_named(world):
    with socket.create_server(("127.0.0.1", 0)) as server:
        nosy = go(NOSY % server.getsockname()[1], "net", "os", "testing")
        repo = branch(world, {"free.go": FREE, "edge_test.go": EDGE, "nosy_test.go": nosy})
        result = seal(repo, env={"SHOP_TOKEN": "dummy"}).expect(0)
    assert result.json["seal"]["sandboxed"]
    *named, cure = notes(result).splitlines()
    assert "[sandbox_allow]" in cure
    assert named == [
        "tests in . that fail only in the sandbox: TestHome, TestHost",
        "tests in . that skip only in the sandbox: TestVariable",
    ]


@on_linux
def test_without_a_sandbox_the_seal_is_skipped_unless_the_user_does_without(world):
    disable_sandboxes(world)
    repo = branch(world, {"free.go": FREE, "free_test.go": WEAK})
    skipped = seal(repo).expect(6).json["seal"]
    assert skipped["status"] == "skipped"
    assert "no namespaces" in skipped["reason"]

    world.configure({"config.toml": 'sandbox = "off"\n'})
    unconfined = seal(repo).expect(6)
    assert counts(unconfined) == {"killed": 1, "survived": 1}
    assert not unconfined.json["seal"]["sandboxed"]
