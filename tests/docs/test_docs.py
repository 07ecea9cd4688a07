"""The manual is current: its reference, the options in its prose, its links and its settings."""

import re
import sys

import click
import pytest

from tests.docs.pages import DOCS, PAGES, blocks
from tests.support.tools import PROJECT
from togi.cli import main, run

ENTRY_POINTS = {
    "togi": main.command,
    "togi-fix": run.run,
    "togi-pre-push": run.pre_push,
    "togi-staged": run.staged,
}


def test_the_command_reference_is_current_and_every_command_has_an_example(world):
    printed = world.run(sys.executable, PROJECT / "scripts" / "reference").expect(0).stdout
    assert printed == (DOCS / "commands.md").read_text()
    assert [
        page.split("\n")[0] for page in printed.split("\n## ")[1:] if "Example:" not in page
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_that_the_prose_names_exists(page):
    for line in re.findall(r"`(togi(?:-fix|-pre-push|-staged)? [^`\n#|>]*)", page.read_text()):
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


def test_the_settings_and_the_gate_that_the_docs_show_load(shop):
    manifest, binding = blocks(DOCS / "gates.md", "toml")[:2]
    [config] = blocks(DOCS / "settings.md", "toml")
    shop.world.configure(
        {
            "config.toml": config,
            "gates/todo/gate.toml": manifest,
            "gates/todo/go/binding.toml": binding,
        }
    )
    shop.commit({"todo.go": "package shop\n\n// TODO: more tea\n"})
    assert shop.report("--gate", "todo").expect(1).findings == [("todo/left", "todo.go")]
