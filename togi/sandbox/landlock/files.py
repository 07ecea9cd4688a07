"""Landlock's rules: which files a process and its children may read and write."""

import os
import struct
from collections.abc import Iterator, Sequence

from togi.sandbox.landlock import kernel

_LEAST_VERSION = 3  # the first that can stop a file from being truncated
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 14
_EVERYTHING = (1 << 15) - 1
_READ = _EXECUTE | _READ_FILE | _READ_FOLDER
_OF_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_DEVICES = ("/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero")
_ASK_VERSION = _PATH_RULE = 1


def restrict(readable: Sequence[str], writable: Sequence[str], hidden: Sequence[str]) -> None:
    """Landlock also keeps the process from tracing any outside, or reading its environment."""
    if kernel.call("landlock_create_ruleset", None, 0, _ASK_VERSION) < _LEAST_VERSION:
        raise OSError("it needs Linux 6.2 or later")
    ruleset = kernel.call("landlock_create_ruleset", struct.pack("Q", _EVERYTHING), 8, 0)
    for top in (*readable, "/proc"):
        for path in _around(top, hidden):
            _allow(ruleset, path, _READ)
    for path in (*writable, *_DEVICES):
        _allow(ruleset, path, _EVERYTHING)
    kernel.call("landlock_restrict_self", ruleset, 0)
    os.close(ruleset)


def is_within(path: str, folders: Sequence[str]) -> bool:
    return any(path == top or path.startswith(top.rstrip("/") + "/") for top in folders)


def _around(path: str, hidden: Sequence[str]) -> Iterator[str]:
    """Rules can only allow, so a folder that holds a hidden path is allowed entry by entry."""
    if path in hidden:
        return
    if not any(is_within(inner, [path]) for inner in hidden):
        yield path
    elif os.access(path, os.R_OK):
        for entry in os.scandir(path):
            if not entry.is_symlink():
                yield from _around(entry.path, hidden)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except (FileNotFoundError, PermissionError):
        return
    rights &= _EVERYTHING if os.path.isdir(path) else _OF_A_FILE
    kernel.call("landlock_add_rule", ruleset, _PATH_RULE, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)
