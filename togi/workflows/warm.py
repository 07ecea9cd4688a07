"""Judging in the background after a commit, so that the push finds its verdict ready."""

import contextlib
import os
import threading
import time

from togi import process
from togi.git.repository import Repository
from togi.git.workspace import background_lock, wanted_marker
from togi.state.files import locked
from togi.workflows.check import check
from togi.workflows.run_config import Options
from togi.workflows.session import run_workflow

# Long enough for a rebase to finish its run of commits.
_SETTLE_SECONDS = 1


def warm(repository: Repository) -> None:
    """Judge HEAD until it stops moving. Only one such process runs at a time."""
    os.nice(19)
    with contextlib.suppress(BlockingIOError), locked(background_lock(repository), wait=False):
        wanted_marker(repository).unlink(missing_ok=True)
        threading.Thread(target=_give_way, args=[repository], daemon=True).start()
        judged, options = None, Options(in_hook=True, in_background=True)
        while judged != repository.head():
            time.sleep(_SETTLE_SECONDS)
            judged = repository.head()
            if run_workflow("warm", check, options, repository=repository).verdict == "interrupted":
                return


def _give_way(repository: Repository) -> None:
    """Exit when a foreground run wants the workspace. Finished results stay cached."""
    while not wanted_marker(repository).exists():
        time.sleep(0.02)
    process.interrupt_all()
    os._exit(0)
