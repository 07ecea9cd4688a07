"""What `go build -overlay` takes: other content for some files, which stay as they are."""

import json
from collections.abc import Iterable
from pathlib import Path

from togi.state.files import private_folder


def write_overlay(place: Path, root: Path, sources: Iterable[tuple[str, bytes]]) -> Path:
    """Copies for these paths of the checkout at `root` go in `place`/tree."""
    replaced = {}
    for path, source in sources:
        copy = place / "tree" / path
        private_folder(copy.parent)
        copy.write_bytes(source)
        replaced[str(root / path)] = str(copy)
    overlay = place / "overlay.json"
    overlay.write_text(json.dumps({"Replace": replaced}))
    return overlay
