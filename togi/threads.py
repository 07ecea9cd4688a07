"""Work in threads. Importing concurrent.futures would cost a tenth of a run that starts no tool."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Started(threading.Thread, Generic[T]):
    """A task that is already under way."""

    def __init__(self, task: Callable[[], T]) -> None:
        super().__init__()
        self._task = task
        self._failure: BaseException | None = None
        self.start()

    def run(self) -> None:
        try:
            self._value = self._task()
        except BaseException as failure:
            self._failure = failure

    def result(self) -> T:
        self.join()
        if self._failure:
            raise self._failure
        return self._value


def concurrently(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """Raises the first failure, once every task has ended."""
    started = [Started(task) for task in tasks]
    try:
        return [task.result() for task in started]
    finally:
        # After an interrupt too, so that no thread touches a workspace that has been given back.
        for task in started:
            task.join()


def each(items: Iterable[T], work: Callable[[T], None], *, side_by_side: bool) -> None:
    pending = iter(list(items))

    def worker() -> None:
        for item in pending:
            work(item)

    concurrently([worker] * (_processors() if side_by_side else 1))


def _processors() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1
