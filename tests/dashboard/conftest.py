import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cycle.project import Project

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def project(world):
    return Project(world)


@pytest.fixture
def serve():
    """Starts `togi dashboard` in a project, and returns the address that it prints."""
    with contextlib.ExitStack() as stack:

        def start(project):
            server = stack.enter_context(project.start("dashboard", "--port", 0))
            stack.callback(server.terminate)
            return server.stdout.readline().split()[-1]

        yield start


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need chromium on PATH"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
