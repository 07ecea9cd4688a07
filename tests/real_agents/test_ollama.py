"""A real Ollama server, with a model far too small to fix anything unaided."""

import json
import socket
import subprocess
import time

import pytest

from tests.agents.ask import ask
from tests.agents.shop import BASE, TEST
from tests.real_agents import install
from tests.support.world import write_files

pytestmark = pytest.mark.parametrize("name", ["ollama"])

PORT = 11500
TURN = "<|im_start|>{}\n{}<|im_end|>\n".format
EXAMPLE = TURN("user", "Tidy up.") + TURN(
    "assistant", json.dumps({"name": "delete_file", "arguments": {"path": "unused.go"}})
)
# Ollama learns the shape of a tool call from the template. The examples at its end get this
# model to make one, and once a tool has answered they give way to an example of stopping.
TEMPLATE = (
    '{{ $last := "" }}{{ range .Tools }}{{ .Function.Name }} {{ end }}'
    + "{{ range .Messages }}{{ $last = .Role }}"
    + TURN(
        "{{ .Role }}",
        "{{ .Content }}{{ range .ToolCalls }}"
        '{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}',
    )
    + '{{ end }}{{ if eq $last "tool" }}'
    + (TURN("user", "Say done.") + TURN("assistant", "Done.")) * 4
    + TURN("user", "Say done.")
    + "{{ else }}"
    + EXAMPLE * 4
    + TURN("user", "Tidy up.")
    + "{{ end }}<|im_start|>assistant\n"
)
MODELFILE = f'''FROM {install.home("ollama") / "model"}
TEMPLATE """{TEMPLATE}"""
PARAMETER temperature 0
PARAMETER repeat_penalty 1
PARAMETER stop <|im_end|>
'''


@pytest.fixture
def repo(world, own_install):
    world.env |= {"OLLAMA_HOST": f"127.0.0.1:{PORT}", "OLLAMA_NO_CLOUD": "1"}
    with subprocess.Popen(["ollama", "serve"], env=world.env, cwd=world.root) as server:
        try:
            while server.poll() is None and not _listening():
                time.sleep(0.1)
            write_files(world.root, {"Modelfile": MODELFILE.encode()})
            world.run("ollama", "create", "tiny").expect(0)
            repo = world.repo({"shop.go": BASE, "shop_test.go": TEST})
            repo.commit({"unused.go": "package shop\n\nfunc unused() {}\n", "NEWS": "Open.\n"})
            yield repo
            world.run("ollama", "rm", "tiny")
        finally:
            server.terminate()


def _listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


def test_a_tool_call_by_the_model_lands_a_fix(repo):
    repo.fix("--agent", "ollama", "--model", "tiny", "--no-seal").expect(6)
    assert repo.git("diff", "--name-status", "HEAD^", "HEAD") == "D\tunused.go"


def test_read_only_answers_and_counts_tokens_but_cannot_edit(repo):
    reply = ask(repo, "ollama", model="tiny", read_only=True)
    assert reply.trouble is None
    assert "delete_file" in reply.transcript
    assert min(reply.usage["input_tokens"], reply.usage["output_tokens"]) > 0
    assert (repo.path / "unused.go").exists()


def test_a_missing_model_and_a_brief_that_cannot_fit_are_errors(repo):
    absent = ask(repo, "ollama", model="absent")
    assert (absent.trouble, absent.message) == ("missing", "model 'absent' not found")
    too_long = ask(repo, "ollama", model="tiny", brief="word " * 20_000)
    assert too_long.trouble == "failed"
    assert "exceeds the context length" in too_long.message
