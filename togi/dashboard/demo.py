"""`togi demo --cycle`: the real engine on a scratch repository, with the dashboard watching."""

import contextlib
import os
import sys

from togi.dashboard import require_extra
from togi.dashboard.page_data import PageData
from togi.errors import UsageError
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.report.terminal import say
from togi.workflows.cycle import demo
from togi.workflows.cycle.config import read_config
from togi.workflows.cycle.records import Records
from togi.workflows.demo.scratch import Scratch, scratch_world

_SECONDS_A_STEP = 1.0


def demonstrate() -> int:
    watched = sys.stdin is not None and sys.stdin.isatty()
    with scratch_world() as scratch, contextlib.ExitStack() as held:
        demo.prepare_repository(scratch, _SECONDS_A_STEP if watched else 0)
        try:
            say(f"togi: the dashboard is at {_serve(scratch, held)}", "bold")
        except UsageError as error:
            say(f"togi: {error}; the cycles run without it", "yellow")
            watched = False
        _wait(watched, "Open it, then press Enter to start")
        say("Three cycles: a keep, a retry after a failing test, and a discard.", "bold")
        code = scratch.run("togi", "cycle", "run", "-n", str(demo.CYCLES))
        code = code or scratch.run("togi", "cycle", "status")
        _wait(watched, "Press Enter to close the dashboard and remove the scratch repository")
    return code


def _serve(scratch: Scratch, held: contextlib.ExitStack) -> str:
    require_extra()
    from togi.dashboard.server import serving

    held.enter_context(contextlib.chdir(scratch.repository))
    # The demo ends with this process, so its state can stand in for the user's until then.
    os.environ["XDG_STATE_HOME"] = scratch.env["XDG_STATE_HOME"]
    state = state_of(Repository.find(scratch.repository, scratch.env))
    return held.enter_context(serving(PageData("shop", Records(state, read_config(None))), 0))


def _wait(watched: bool, prompt: str) -> None:
    if watched:
        say(prompt, "bold")
        sys.stdin.readline()
