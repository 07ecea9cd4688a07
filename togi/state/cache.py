"""Results keyed by everything that they depend on. Any entry may vanish at any time."""

import contextlib
import functools
import os
import pickle
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import togi
from togi.finding import digest
from togi.state.files import write_whole
from togi.state.folders import cache_folder

T = TypeVar("T")

SIZE_LIMIT = 256 * 1024 * 1024
_DAY = 86400


def load(*key: object) -> Any:
    """The stored value, or None."""
    path = _entry(key)
    try:
        value = pickle.loads(zlib.decompress(path.read_bytes()))
        path.touch()
    except (OSError, zlib.error):
        return None
    return value


def store(value: object, *key: object) -> None:
    # A cache that cannot be written costs time and nothing else.
    with contextlib.suppress(OSError):
        write_whole(_entry(key), zlib.compress(pickle.dumps(value), 1), durable=False)


def remembered(compute: Callable[[], T], *key: object) -> T:
    value: T | None = load(*key)
    if value is None:
        value = compute()
        store(value, *key)
    return value


def file_identity(path: str | Path) -> tuple[str, int, int]:
    """A key part that changes when the file is replaced."""
    status = os.stat(path)
    return os.path.realpath(path), status.st_size, status.st_mtime_ns


def due_daily(chore: str) -> bool:
    """True once a day."""
    today = int(time.time() // _DAY)
    if load("chore", chore) == today:
        return False
    store(today, "chore", chore)
    return True


def trim() -> None:
    """Drop the entries used longest ago until the rest fit the limit."""
    with contextlib.suppress(FileNotFoundError):
        entries = [(entry.stat(), entry.path) for entry in os.scandir(_folder())]
        kept = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            kept += max(status.st_size, 4096)
            if kept > SIZE_LIMIT:
                os.unlink(path)


def _folder() -> Path:
    return cache_folder() / "results"


def _entry(key: tuple[object, ...]) -> Path:
    return _folder() / digest(_code_identity(), repr(key))


@functools.cache
def _code_identity() -> str:
    # The version alone is not enough: pre-commit installs any revision under the same one.
    checksum, top = 0, os.path.dirname(togi.__file__)
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(set(subfolders) - (_NOT_JUDGING if folder == top else _COMPILED))
        for name in sorted(names):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:
                checksum = zlib.crc32(file.read(), checksum)
    return f"{togi.__version__}-{checksum}"


_COMPILED = {"__pycache__"}
_NOT_JUDGING = {*_COMPILED, "agents", "cli", "dashboard", "gates", "hooks", "report", "workflows"}
