"""The Ollama adapter, against a scripted server."""

import socket

import pytest

from tests.agents.ask import ask
from tests.agents.model_server import RECEIVED, SENT, Call, ModelServer, Refusal
from tests.agents.shop import CLEAR, FIXED, NEW, OLD, branch_with_finding
from tests.support.world import write_files
from togi.agents.ollama import MAX_TURNS, server_address


@pytest.fixture
def server(world):
    with ModelServer() as server:
        world.env["OLLAMA_HOST"] = server.url.removeprefix("http://")
        yield server


def tool_answers(server):
    return [m["content"] for m in server.requests[-1]["messages"] if m["role"] == "tool"]


def test_the_model_reads_edits_and_lands_a_fix(world, server):
    server.play(
        Call("list_files", {}),
        Call("search", {"text": "os.Remove"}),
        Call("read_file", {"path": "clear.go"}),
        Call("edit_file", {"path": "clear.go", "old_text": OLD, "new_text": NEW}),
        "Done.",
    )
    repo = branch_with_finding(world)
    repo.fix("--agent", "ollama", "--model", "big", "--no-seal").expect(6)
    assert repo.read("clear.go") == FIXED
    assert server.requests[0]["model"] == "big"
    listing = "clear.go\ngo.mod\nshop.go\nshop_test.go\n"
    assert tool_answers(server)[:3] == [listing, "clear.go:6: os.Remove(path)\n", CLEAR]


def test_tools_stay_inside_the_workspace_and_explain_each_refusal(world, workspace, server):
    write_files(world.home, {"secret.go": "secret"})
    workspace.write({".git": "gitdir: elsewhere", "twice.go": "a a"})
    (workspace.path / "out").symlink_to(world.home)
    (workspace.path / "link.go").symlink_to(world.home / "secret.go")
    refused = [
        ("write_file", {"path": "../x", "content": ""}, "outside the repository"),
        ("write_file", {"path": "out/x", "content": ""}, "outside the repository"),
        ("read_file", {"path": str(world.home / "secret.go")}, "outside the repository"),
        ("delete_file", {"path": ".git"}, "belongs to git"),
        ("search", {"text": "secret"}, "no match"),
        ("edit_file", {"path": "twice.go", "old_text": "a", "new_text": "b"}, "occurs 2 times"),
        ("read_file", {"path": "absent"}, "No such file"),
        ("read_file", {"path": 7}, "needs path"),
        ("shell", {}, "there is no tool"),
    ]
    server.play(*(Call(tool, arguments) for tool, arguments, _ in refused), "I give up.")
    assert ask(workspace, "ollama").text == "I give up."
    for (_, _, reason), answer in zip(refused, tool_answers(server), strict=True):
        assert reason in answer


def test_read_only_offers_no_way_to_write(workspace, server):
    server.play(Call("write_file", {"path": "a.go", "content": ""}), "Fine.")
    reply = ask(workspace, "ollama", read_only=True)
    offered = [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert offered == ["list_files", "read_file", "search"]
    assert not list(workspace.path.iterdir())
    assert reply.usage == {"input_tokens": 2 * SENT, "output_tokens": 2 * RECEIVED, "cost_usd": 0}


def test_a_long_file_is_read_in_pieces_and_the_context_holds_a_long_brief(workspace, server):
    workspace.write({"long.go": ("x" * 99 + "\n") * 240 + "last\n"})
    read = {"path": "long.go"}
    server.play(Call("read_file", read), Call("read_file", read | {"first_line": "241"}), "Done.")
    ask(workspace, "ollama", brief="word " * 50_000)
    first, second = tool_answers(server)
    assert first.endswith("Go on at first_line=241.")
    assert second == "last\n"
    assert server.requests[0]["options"]["num_ctx"] == 131_072
    assert server.requests[0]["truncate"] is False


def test_a_model_that_never_stops_is_stopped_with_its_edits_kept(workspace, server):
    server.play(Call("write_file", {"path": "new/a.go", "content": "package a\n"}))
    assert ask(workspace, "ollama").trouble is None
    assert len(server.requests) == MAX_TURNS
    assert workspace.read("new/a.go") == "package a\n"


@pytest.mark.parametrize(
    ("answer", "trouble", "message"),
    [
        (Refusal(401, "go away"), "signed-out", "go away"),
        (Refusal(429, "later"), "rate-limited", "later"),
        (b"<html>", "failed", "not valid JSON"),
        (b"{}", "failed", "message: Field required"),
    ],
)
def test_a_failure_keeps_its_message_and_what_was_spent(
    workspace, server, answer, trouble, message
):
    server.play(Call("list_files", {}), answer)
    reply = ask(workspace, "ollama")
    assert (reply.trouble, reply.usage["input_tokens"]) == (trouble, SENT)
    assert message in reply.message


def test_a_server_that_is_absent_or_silent(world, workspace):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        world.env["OLLAMA_HOST"] = f"127.0.0.1:{port.getsockname()[1]}"
        absent = ask(workspace, "ollama")
        port.listen()
        silent = ask(workspace, "ollama", timeout=0.2)
    assert (absent.trouble, silent.trouble) == ("missing", "timed-out")
    assert "ollama serve" in absent.message


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("[::1]", "http://[::1]:11434"),
        ("https://models.example/ollama/", "https://models.example:443/ollama"),
    ],
)
def test_forms_of_the_address(monkeypatch, given, address):
    monkeypatch.setenv("OLLAMA_HOST", given)
    assert server_address().geturl() == address
