"""What happens in a run, one event at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class Event:
    """`type` reads `subject:verb`. `message` is the line that a person sees, if there is one."""

    type: str
    message: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    time: str = field(default_factory=timestamp)


Listener = Callable[[Event], None]
