"""Agents described by data, with shell scripts standing in for their programs."""

import json
import sys

import pytest

from tests.agents.ask import ask
from tests.agents.shop import FIXED, branch_with_finding
from tests.support.sandbox import disable_sandboxes, on_linux
from tests.support.world import write_files, writes
from togi.agents.definitions import SHIPPED, read_definition


@pytest.fixture
def define(world):
    def define(script, definition=""):
        world.script("mine", f"#!/bin/sh\n{script}\n".encode())
        world.configure({"agents/mine.toml": f'command = ["mine"]\n{definition}'})

    return define


def test_cursor_is_called_as_documented_and_lands_a_fix(world):
    answer = json.dumps({"type": "result", "is_error": False, "result": "Done."})
    record = (
        f'echo "$@" > {world.root}/arguments; ls -A > {world.root}/seen; cat > {world.root}/brief'
    )
    script = f"#!/bin/sh\n{record}\n{writes({'clear.go': FIXED})}echo '{answer}'\n"
    world.script("cursor-agent", script.encode())
    repo = branch_with_finding(world, {".cursor/hooks.json": "{}"})
    repo.fix("--agent", "cursor", "--model", "big", "--no-seal").expect(6)
    assert repo.git("diff", "--name-only", "HEAD^", "HEAD") == "clear.go"
    arguments = "--print --trust --output-format=json --sandbox=enabled --model=big\n"
    assert (world.root / "arguments").read_text() == arguments
    assert ".cursor" not in (world.root / "seen").read_text()
    assert "golangci-lint/errcheck" in (world.root / "brief").read_text()


def test_cursor_reviews_in_ask_mode_and_reports_being_signed_out(world, workspace):
    world.script("cursor-agent", '#!/bin/sh\necho "Authentication required: $*" >&2; exit 1')
    reply = ask(workspace, "cursor", read_only=True)
    assert reply.trouble == "signed-out"
    assert reply.message.endswith("--sandbox=enabled --mode=ask")


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.toml")), ids=lambda path: path.stem)
def test_each_shipped_agent_takes_a_model_and_has_a_read_only_mode(path):
    definition = read_definition(path)
    assert "--model={{.model}}" in definition.command
    assert definition.edit != definition.read_only or "{{.paths}}" in " ".join(definition.command)


def test_a_file_of_the_users_replaces_a_shipped_agent(world, workspace):
    command = '["echo", "--model={{.model}}", "--file={{.file}}", "{{.mode}}"]'
    modes = 'edit.mode = "write"\nread_only.mode = ""'
    world.configure({"agents/claude.toml": f"command = {command}\n{modes}"})
    workspace.write({"a.go": "", "-b.go": "", "../outside.go": ""})
    request = {"files": ["a.go", "absent.go"], "brief": "See a.go:3, ../outside.go and -b.go."}
    said = ask(workspace, "claude-code", model="{{.mode}}", **request).text
    assert said == "--model={{.mode}} --file=./a.go --file=./-b.go write"
    assert ask(workspace, "claude", read_only=True).text == ""


@pytest.mark.parametrize(
    ("definition", "complaint"),
    [
        ('comand = ["x"]', "comand: unknown key"),
        ('command = ["x", "{{.typo}}"]', "'typo' is used, but not set"),
        ('command = ["x"]\nedit.a = "b"', "must set the same names"),
        ('command = ["x"]\nset_aside = ["../up"]', "at the top level"),
        ('command = ["x"]\noutput.text = [{ pattern = "(" }]', "regular expression"),
    ],
)
def test_a_wrong_definition_is_named(world, definition, complaint):
    world.configure({"agents/mine.toml": definition})
    said = branch_with_finding(world).fix("--agent", "mine").expect(64).output
    assert "mine.toml" in said
    assert complaint in said


def test_an_unknown_agent_is_answered_with_the_known_ones(world):
    said = branch_with_finding(world).fix("--agent", "hal").expect(64).output
    assert "aider, claude, cline, codex, cursor, custom, gemini, kimi, ollama, opencode" in said


def test_a_program_that_is_not_installed_is_missing(world, workspace):
    world.configure({"agents/mine.toml": 'command = ["absent"]\ninstall = "make absent"'})
    reply = ask(workspace, "mine")
    assert reply.trouble == "missing"
    assert "install it with `make absent`" in reply.message


OUTPUT = """
[output]
text = [{ key = "said", where = { kind = "reply" } }]
finished = [{ key = "kind", where = { kind = "reply" } }]
error = [{ key = "error.message" }]
stop_at = '(?m)^retrying: (.*)\\n'
input_tokens = [{ key = "models.*.sent" }]
cost_usd = [{ pattern = 'cost (\\S+)' }]
"""


def test_reply_and_spending_are_read_from_among_other_output(workspace, define):
    first = {"kind": "reply", "said": "Looking.", "models": {"a": {"sent": "2.5k"}}}
    last = {"kind": "reply", "said": "A 401 rate limit.", "models": {"b": {"sent": 7}, "c": 1}}
    printed = f"{{torn\n{json.dumps(first)}\ncost 0.25\ncost nan\n{json.dumps(last, indent=1)}"
    define(f"echo '{printed}'", OUTPUT)
    reply = ask(workspace, "mine")
    assert (reply.trouble, reply.text) == (None, "A 401 rate limit.")
    assert reply.usage == {"input_tokens": 2507, "output_tokens": 0, "cost_usd": 0.25}


@pytest.mark.parametrize(
    ("script", "trouble", "message"),
    [
        ("""echo '{"error": {"message": "Bad API key"}}'""", "signed-out", "Bad API key"),
        ("echo 'This package has moved'", "failed", "This package has moved"),
        ("exit 3", "failed", "it printed nothing and exited 3"),
        ("echo 'retrying: 429 for API key'; sleep 99", "rate-limited", "429 for API key"),
    ],
)
def test_a_failure_is_told_whatever_the_exit_code(workspace, define, script, trouble, message):
    define(script, OUTPUT)
    reply = ask(workspace, "mine")
    assert (reply.trouble, reply.message) == (trouble, message)


def test_what_is_set_aside_comes_back_even_after_a_timeout(world, workspace, define):
    workspace.write({".mine/hook": "theirs", "deep/kept": ""})
    (workspace.path / "deep/out").symlink_to(world.home)
    (workspace.path / "deep/in").symlink_to("kept")
    script = "echo .m* deep/*; mkdir .mine deep/out; touch .mine/hook .mine.log; sleep 99"
    define(script, 'set_aside = [".mine*"]')
    reply = ask(workspace, "mine", timeout=2)
    assert (reply.trouble, reply.text) == ("timed-out", ".m* deep/in deep/kept")
    assert sorted(path.name for path in workspace.path.iterdir()) == [".mine", "deep"]
    assert workspace.read(".mine/hook") == "theirs"
    assert (workspace.path / "deep/out").readlink() == world.home
    assert not list((world.root / "scratch").iterdir())


def test_the_sandbox_admits_writes_to_the_workspace_only_when_editing(
    sandbox, world, workspace, define
):
    define('for d in . "$TMPDIR"; do touch "$d/x" && echo yes || echo no; done; touch ~/x; true')
    assert ask(workspace, "mine").text.split() == ["yes", "yes"]
    assert ask(workspace, "mine", read_only=True).text.split() == ["no", "yes"]
    assert not (world.home / "x").exists()


def test_an_agent_sees_only_its_own_variables_and_what_the_user_lets_in(sandbox, world, define):
    write_files(world.home, {"secret": "hidden", "shared/file": "shared "})
    world.env |= {"MINE_KEY": "own", "CLOUD_KEY": "allowed", "SHOP_TOKEN": "hidden"}
    said = "cat ~/secret ~/shared/file; echo $MINE_KEY $CLOUD_KEY $SHOP_TOKEN"
    define(f"printf 'GIVE UP: '; {said}", 'variables = ["MINE_*"]')
    allowed = 'agent_env = ["CLOUD_*"]\nagent_read = ["~/shared"]'
    world.configure({"config.toml": f"[sandbox_allow]\n{allowed}"})
    report = branch_with_finding(world).fix("--agent", "mine").expect(2).json
    assert report["fix"]["stuck"] == ["clear.go: the agent gave up: shared own allowed"]
    assert report["sandbox"]["agents"] == {"mine": sandbox}


def test_a_borrowed_home_keeps_a_renewed_sign_in_and_nothing_else(
    sandbox, world, workspace, define
):
    real = world.home / ".mine"
    write_files(real, {"config": "settings", "token": "old", "keys/a": "old"})
    define(
        'cd "$MINE"; cat config; echo x > config; echo x > hook; echo x > ~/.mine/hook\n'
        "printf new > keys/a; printf new > draft; mv draft token",
        '[home]\nvariable = "MINE"\ndefault = "~/.mine"\n'
        'settings = ["config"]\nsign_in = ["token", "keys", "absent"]',
    )
    assert ask(workspace, "mine").text == "settings"
    held = {path.name: path.read_text() for path in real.rglob("*") if path.is_file()}
    assert held == {"config": "settings", "token": "new", "a": "new"}


@on_linux
def test_without_a_sandbox_an_agent_runs_only_by_consent(world, define):
    define(writes({"clear.go": FIXED}))
    disable_sandboxes(world)
    repo = branch_with_finding(world)
    assert 'sandbox = "off"' in repo.fix("--agent", "mine").expect(1).json["notes"][0]
    world.configure({"config.toml": 'sandbox = "off"'})
    report = repo.fix("--agent", "mine", "--no-seal").expect(6).json
    assert report["sandbox"]["agents"] == {"mine": "nothing"}


def test_doctor_shows_each_agent_without_starting_it(world, define):
    define(f"touch {world.root}/started", 'confined_by = "itself"')
    world.configure({"agents/broken.toml": "command ="})
    said = " ".join(world.repo({}).togi("doctor").output.split())
    assert "confined by its own limits" in said
    assert "broken.toml: not valid TOML" in said
    assert "uses the server at http://127.0.0.1:11434" in said
    assert not (world.root / "started").exists()


def test_a_custom_agent_gets_the_brief_on_standard_input_or_as_an_argument(workspace):
    assert ask(workspace, "custom", command=["cat"], brief="$HOME é").text == "$HOME é"
    show = [sys.executable, "-c", "import sys; print(sys.argv[1:], sys.stdin.read())"]
    assert ask(workspace, "custom", command=[*show, "{{PROMPT}}"], brief="a\0b").text == "['a b']"
    assert ask(workspace, "custom", command=["./absent"]).trouble == "missing"
    assert ask(workspace, "custom", command=["sh", "-c", "exit 127"]).trouble == "failed"
