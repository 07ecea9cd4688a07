"""The docs show commands that work."""

import re
import shlex
import sys

import click
import pytest

from tests.support.shop import BAD, FILES, saver
from tests.support.tools import PROJECT
from tests.support.world import SCRIPTS, writes
from togi.cli import main, run

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
ENTRY_POINTS = {
    "togi": main.command,
    "togi-fix": run.run,
    "togi-pre-push": run.pre_push,
    "togi-staged": run.staged,
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def test_the_command_reference_is_current_and_every_command_has_an_example(world):
    printed = world.run(sys.executable, PROJECT / "scripts" / "reference").expect(0).stdout
    assert printed == (PROJECT / "docs" / "commands.md").read_text()
    assert [
        page.split("\n")[0] for page in printed.split("\n## ")[1:] if "Example:" not in page
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_that_a_page_shows_exists(page):
    text = page.read_text()
    shown = re.findall(
        r"(?m)(?:`|^(?:\$ )?|Example: )(togi(?:-fix|-pre-push|-staged)? [^`\n#|>]*)", text
    )
    fenced = "".join(re.findall(r"(?ms)^```(?:sh|console)\n.*?^```", text))
    for line in (line for line in shown if f"`{line}" in text or line in fenced):
        program, *words = line.split()
        command = ENTRY_POINTS[program]
        while (
            isinstance(command, click.Group) and words and words[0].isalpha() and words[0].islower()
        ):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {"--help", *(name for option in command.params for name in option.opts)}
        unquoted = re.sub(r"""(["']).*?(\1|$)""", "", " ".join(words))
        assert command is run.push or set(re.findall(r"--[a-z-]+", unquoted)) <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_session_runs(world):
    repo = world.repo(FILES)
    repo.commit(BAD)
    agent = world.agent(writes({"bad.go": saver("Bad", checked=True)}))
    # A script stands in for the paid agent that the README names.
    session = blocks(PAGES[0], "sh")[1].replace(
        "--agent codex", f"--agent-command {shlex.quote(agent.command)}"
    )
    repo.git("config", "push.default", "current")
    codes = [repo.run("sh", "-c", line).code for line in session.splitlines()]
    assert codes == [0, 1, 6, 0]


def test_the_settings_and_the_gate_that_the_docs_show_load(shop):
    manifest, binding = blocks(PROJECT / "docs" / "gates.md", "toml")[:2]
    [config] = blocks(PROJECT / "docs" / "settings.md", "toml")
    shop.world.configure(
        {
            "config.toml": config,
            "gates/todo/gate.toml": manifest,
            "gates/todo/go/binding.toml": binding,
        }
    )
    shop.commit({"todo.go": "package shop\n\n// TODO: more tea\n"})
    assert shop.report("--gate", "todo").expect(1).findings == [("todo/left", "todo.go")]


def test_the_demo_stops_a_push_refuses_a_cheat_and_ends_merge_ready(world):
    output = world.run("sh", "-c", f"{SCRIPTS}/togi demo 2>&1").expect(0).stdout
    story = [
        "agent is a script",
        "togi: findings",
        "attempt 1: refused",
        "new-suppression",
        "landed",
        "seal: sealed",
        "togi: merge-ready",
    ]
    assert re.search(".*".join(story), output, re.DOTALL), output
