"""The page, in headless Chromium."""

import os
import pty
import subprocess

import pytest
from playwright.sync_api import expect

from tests.cycle.project import Project
from tests.cycle.test_cycles import CART, CART_TEST, UNCHECKED
from tests.support.world import writes

pytestmark = pytest.mark.system
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_demo_shows_a_keep_a_retry_and_a_discard_live(world, page):
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["togi", "demo", "--cycle"], env=world.env, **streams) as demo:
        try:
            page.goto(demo.stdout.readline().split()[-1])
            expect(page.locator("#connection")).to_have_text("live")
            os.write(keyboard, b"\n")
            expect(page.locator("#runs")).to_contain_text("running")
            expect(page.locator("#runs")).to_contain_text("completed", timeout=300_000)
            expect(page.locator("td.status")).to_have_text(["discard", "keep", "keep"])
            expect(page.locator("#feed")).to_contain_text("QA approved after retry 1")
            expect(page.locator("#chart rect")).to_have_count(3)
            expect(page.locator("article", has_text="coder")).to_contain_text("0.70")

            page.click("#runs button")
            refused = page.locator(".attempt").nth(1)
            expect(refused).to_contain_text("TestShipping failed")
            refused.get_by_text("Diff").click()
            expect(refused.locator(".diff")).to_contain_text("if total > 5000")
        finally:
            os.write(keyboard, b"\n\n")
            demo.communicate()
            os.close(keyboard)
            os.close(terminal)
    assert demo.returncode == 0


def test_a_fix_run_shows_its_findings_falling(world, serve, page):
    project = Project(world, {"cart.go": CART, "cart_test.go": CART_TEST})
    project.repo.commit({"clear.go": UNCHECKED % ""})
    project.repo.report().expect(1)
    handled = 'if err := os.Remove("cart"); err != nil {\n\t\tprintln(err.Error())\n\t}'
    agent = world.agent(
        writes({"clear.go": (UNCHECKED % "").replace('os.Remove("cart")', handled)})
    )
    project.repo.fix("--agent-command", agent.command, "--no-seal")

    page.goto(serve(project))
    page.locator("#runs button", has_text="check").click()
    expect(page.locator(".finding")).to_contain_text("clear.go:7")
    page.click("#close-run")
    page.locator("#runs button", has_text="fix").click()
    expect(page.locator("#run rect title")).to_have_text(["1 blocking", "0 blocking"])
    expect(page.locator(".attempt .badge")).to_have_text("kept")


def test_ten_thousand_rows_are_paged_and_sorted(project, serve, page):
    project.seed("coder", [7] * 5000 + [0.5, 10] + [7] * 4998)
    page.goto(serve(project))

    expect(page.locator("#pager")).to_contain_text("of 10,000")
    expect(page.locator("td.cycle")).to_have_count(15)
    expect(page.locator("#chart rect")).to_have_count(60)
    page.click("#page-Next")
    expect(page.locator("td.cycle").first).to_have_text("9985")
    page.click("#sort-score")
    expect(page.locator("td.score").first).to_have_text("0.5")
    page.click("#sort-score")
    expect(page.locator("td.score").first).to_have_text("10.0")


def test_what_agents_and_specs_say_stays_text(project, serve, page):
    project.spec("notes", f'---\nname: "{MARKUP}"\n---\nText')
    project.script(coder=[f"echo '{MARKUP}' > notes.txt"], reviewer=[f"echo '{MARKUP}'; echo 2/10"])
    project.seed(MARKUP, [5])
    project.run()

    page.goto(serve(project))
    page.click("#runs button")
    page.get_by_text("Diff", exact=True).click()

    for part in ("#feed", "#agents", "#results", "#specs", ".attempt details >> nth=0", ".diff"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_specs_are_edited_checked_and_never_written_over(project, serve, page):
    def save(text):
        page.fill("#spec-text", text)
        page.click("#save-spec")

    page.goto(serve(project))
    page.click("#specs button")
    expect(page.locator("#spec-text")).to_have_value("Add a line to the notes.")
    save("---\ndifficulty: 7\n---\nHarder.")
    expect(page.locator("#spec-problem")).to_contain_text("difficulty")
    save("Add two lines.")
    expect(page.locator("#editor")).to_be_hidden()
    assert project.repo.read("specs/notes.md") == "Add two lines."

    page.click("#specs button")
    expect(page.locator("#editor")).to_be_visible()
    project.spec("notes", "Edited elsewhere.")
    save("Add three lines.")
    expect(page.locator("#spec-problem")).to_contain_text("has changed")
    assert project.repo.read("specs/notes.md") == "Edited elsewhere."

    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#close-spec")
    page.click("#new-spec")
    page.fill("#spec-id", "second")
    save("More.")
    page.locator("#specs button", has_text="second").click()
    page.click("#delete-spec")
    expect(page.locator("#specs button")).to_have_count(1)
    assert os.listdir(project.repo.path / "specs") == ["notes.md"]
