"""What `go build -overlay` takes: other content for some files, which stay as they are."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from togi.state.files import write_whole


def write_overlay(place: Path, root: Path, copies: Iterable[tuple[str, Path]]) -> Path:
    """For these paths of the checkout at `root`, one to a line."""
    overlay = place / "overlay.json"
    replaced = {f"{root}/{path}": str(copy) for path, copy in copies}
    overlay.write_text(json.dumps({"Replace": replaced}, indent=0))
    return overlay


def overlay_sources(place: Path, root: Path, sources: Mapping[str, bytes]) -> Path:
    """Like `write_overlay`, for content that is in no file yet. It goes under `place`/tree."""
    copies = {path: place / "tree" / path for path in sources}
    for path, copy in copies.items():
        write_whole(copy, sources[path], durable=False)
    return write_overlay(place, root, copies.items())
