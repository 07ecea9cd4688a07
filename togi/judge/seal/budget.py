"""The time and the memory that a run of mutants may use."""

import contextlib
import threading
import time
from collections.abc import Iterator

import psutil

from togi.go.mutants import switch as mutant_switch

_LEAST_MEMORY_LIMIT = 1 << 30
_GLANCE_SECONDS = 0.2


class OutOfTime(Exception):
    """The budget ran out."""


class Budget:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline

    def left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise OutOfTime
        return seconds


@contextlib.contextmanager
def memory_guarded() -> Iterator[None]:
    """Ends any mutant of ours that outgrows both 1 GiB and four times the real code's peak."""
    # A resource limit will not do: Go's runtime reserves far more than it uses.
    done = threading.Event()

    def watch() -> None:
        limit = _LEAST_MEMORY_LIMIT
        while not done.wait(_GLANCE_SECONDS):
            for child in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    size, variables = child.memory_info().rss, child.environ()
                    if mutant_switch.VISITS_FILE in variables:
                        limit = max(limit, 4 * size)
                    elif mutant_switch.CHOSEN in variables and size > limit:
                        child.kill()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
