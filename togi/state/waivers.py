"""A person's approvals of findings, as files."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from togi.errors import UsageError
from togi.state import cache
from togi.state.files import locked, write_whole
from togi.state.folders import own_waivers_path
from togi.state.schema import Closed, plain, read_toml, validate
from togi.state.settings import Layer, read_layer

FORMAT_VERSION = 1
REASON_LIMIT = 4096


@dataclass(frozen=True, kw_only=True)
class Waiver(Closed):
    fingerprint: str
    reason: str
    approved_at: datetime
    author: str = ""
    expires_at: datetime | None = None
    rule_id: str = ""
    file: str = ""
    # One for each occurrence as it was approved. With none, the fingerprint alone is matched.
    anchors: tuple[str, ...] = ()
    measure: int | None = None

    def __post_init__(self) -> None:
        if len(self.fingerprint) != 64 or self.fingerprint.strip("0123456789abcdef"):
            raise ValueError("a fingerprint is 64 lowercase hex digits")
        if not 0 < len(self.reason.strip().encode(errors="replace")) <= REASON_LIMIT:
            raise ValueError(f"a reason is 1 to {REASON_LIMIT} bytes")

    @property
    def expired(self) -> bool:
        # Not converted to another zone, where 9999-12-31 would overflow.
        end = self.expires_at
        return end is not None and end <= datetime.now(end.tzinfo)


@dataclass(frozen=True)
class _File(Closed):
    version: int = FORMAT_VERSION
    waiver: tuple[Waiver, ...] = ()


def parse(layer: Layer) -> tuple[Waiver, ...]:
    def read() -> tuple[Waiver, ...]:
        table = read_toml(layer.data, layer.source)
        if table.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise UsageError(f"{layer.source} has a version that this togi cannot read")
        return validate(_File, table, layer.source).waiver

    return cache.remembered(read, "waivers", layer.data)


def render(waivers: Sequence[Waiver]) -> str:
    """One table for each waiver, so that the text can be appended to a shared file."""
    import tomli_w

    return "".join(f"\n[[waiver]]\n{tomli_w.dumps(plain(waiver))}" for waiver in waivers)


class OwnWaivers:
    """The user's waivers for one repository."""

    def __init__(self, state: Path) -> None:
        self.path = own_waivers_path(state)

    def read(self) -> tuple[Waiver, ...]:
        return parse(read_layer(self.path)) if self.path.exists() else ()

    @contextlib.contextmanager
    def editing(self) -> Iterator[list[Waiver]]:
        with locked(self.path.with_suffix(".lock")):
            waivers = list(self.read())
            yield waivers
            text = f"version = {FORMAT_VERSION}\n{render(waivers)}"
            write_whole(self.path, text.encode(errors="replace"))
