"""What `go build -overlay` takes: other content for some files, which stay as they are."""

import json
from collections.abc import Iterable
from pathlib import Path


def write_overlay(place: Path, root: Path, copies: Iterable[tuple[str, Path]]) -> Path:
    """For these paths of the checkout at `root`, one to a line."""
    overlay = place / "overlay.json"
    replaced = {f"{root}/{path}": str(copy) for path, copy in copies}
    overlay.write_text(json.dumps({"Replace": replaced}, indent=0))
    return overlay
