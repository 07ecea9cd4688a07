"""What happens in a run, one event at a time."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Event(NamedTuple):
    """`type` reads `subject:verb`. `message` is the line that a person sees, if there is one."""

    type: str
    message: str
    data: dict[str, Any]
    time: str


Listener = Callable[[Event], None]
