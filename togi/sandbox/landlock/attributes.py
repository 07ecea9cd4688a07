"""Changing a file's mode, owner or times for a confined program, if it may write that file."""

import contextlib
import errno
import os
from collections.abc import Iterator, Sequence

from togi.sandbox.landlock import kernel
from togi.sandbox.landlock.files import is_within
from togi.sandbox.landlock.seccomp import HeldCall

CURRENT_FOLDER, _NO_FOLLOW, _PATH_LIMIT = -100, 0x100, 4096
# Which argument holds the descriptor, the path, the first new value and the flags.
_LAYOUTS = {
    "chmod": (None, 0, 1, None),
    "chown": (None, 0, 1, None),
    "lchown": (None, 0, 1, None),
    "fchmod": (0, None, 1, None),
    "fchown": (0, None, 1, None),
    "fchmodat": (0, 1, 2, None),
    "fchownat": (0, 1, 2, 4),
    "utimensat": (0, 1, 2, 3),
}


def change(call: HeldCall, writable: Sequence[str]) -> int:
    folder_at, path_at, value_at, flags_at = _LAYOUTS[call.name]
    folder = CURRENT_FOLDER if folder_at is None else call.integer(folder_at)
    path = b""
    if path_at is not None and call.arguments[path_at]:
        path = call.memory(path_at, _PATH_LIMIT).partition(b"\0")[0]
    no_follow = call.name == "lchown" or (flags_at and call.integer(flags_at) & _NO_FOLLOW)
    flags = os.O_NOFOLLOW if no_follow and path else 0
    with opened_within(writable, call.thread, folder, os.fsdecode(path), flags) as file:
        if "chmod" in call.name:
            os.chmod(file, call.integer(value_at) & 0o7777)
        elif "chown" in call.name:
            os.chown(file, call.integer(value_at), call.integer(value_at + 1))
        else:
            times = call.memory(value_at, 32).ljust(32) if call.arguments[value_at] else None
            kernel.call("utimensat", CURRENT_FOLDER, file.encode(), times, 0)
    return 0


@contextlib.contextmanager
def opened_within(
    folders: Sequence[str], thread: int, start: int, path: str, flags: int = 0
) -> Iterator[str]:
    """A name for the file that a thread means, which stays that file whatever is renamed."""
    base = f"/proc/{thread}/" + ("cwd" if start == CURRENT_FOLDER else f"fd/{start}")
    if path.startswith("/proc/self/"):
        path = path.replace("self", str(thread), 1)
    descriptor = os.open(os.path.join(base, path) if path else base, os.O_PATH | flags)
    try:
        name = f"/proc/self/fd/{descriptor}"
        if not is_within(os.readlink(name), folders):
            raise kernel.refusal(errno.EACCES)
        yield name
    finally:
        os.close(descriptor)
