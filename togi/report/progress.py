"""Showing a run's events as they happen, on standard error."""

import shlex
import sys
import threading
from typing import TYPE_CHECKING

from togi.events import Event
from togi.report.terminal import is_terminal, safe, say

if TYPE_CHECKING:
    from rich.status import Status

_ROUTINE = ("suite:start", "prepare:start")


class Progress:
    """Routine steps show only once they have lasted: as a spinner, or as one plain line."""

    def __init__(self, *, verbose: bool = False) -> None:
        self._verbose = verbose
        self._terminal = is_terminal(sys.stderr)
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None
        self._spinner: Status | None = None
        self._doing: dict[str, str] = {}

    def __call__(self, event: Event) -> None:
        with self._lock:
            if event.type == "gate:start":
                self._doing[event.data["gate"]] = event.message
                self._wait()
            elif event.type == "gate:finish":
                self._doing.pop(event.data["gate"], None)
            elif event.type in _ROUTINE:
                self._doing[""] = event.message
                self._wait()
            elif event.type == "gate:command" and self._verbose:
                say(f"togi: {shlex.join(event.data['argv'])}", err=True)
            elif event.message or event.type in ("run:finish", "findings:count", "suite:finish"):
                self.close()
                if event.message:
                    say(f"togi: {event.message}", "dim", err=True)
                if self._terminal and event.type in ("attempt:start", "tool:build"):
                    self._doing = {"": "waiting"}
                    self._wait()

    def close(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._spinner:
                self._spinner.stop()
            self._timer, self._spinner, self._doing = None, None, {}

    def _wait(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(1 if self._terminal else 10, self._show)
        self._timer.daemon = True
        self._timer.start()

    def _show(self) -> None:
        with self._lock:
            doing = safe(", ".join(self._doing.values()))
            if doing and not self._terminal:
                say(f"togi: {doing}", err=True)
            elif doing:
                from rich.console import Console
                from rich.text import Text

                self._spinner = self._spinner or Console(stderr=True).status("")
                self._spinner.update(Text(doing))
                self._spinner.start()
