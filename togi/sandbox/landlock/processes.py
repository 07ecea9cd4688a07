"""The processes in the sandbox, which are the supervisor's descendants."""

import contextlib
import errno
import os
import signal

from togi.sandbox.landlock import kernel
from togi.sandbox.landlock.seccomp import HeldCall


def check_signal(call: HeldCall) -> None:
    """Refuse a signal for any process outside the sandbox."""
    target = call.integer(0)
    targets = [target]
    if call.name == "kill" and target <= 0:
        group = -target or _parent_and_group(call.thread)[1]
        targets = [pid for pid in _all() if _parent_and_group(pid)[1] == group]
    if not targets or not os.path.exists(f"/proc/{targets[0]}"):
        raise kernel.refusal(errno.ESRCH)
    if target == -1 or not all(map(_is_inside, targets)):
        raise kernel.refusal(errno.EPERM)


def end_all() -> None:
    """Orphans become our children, so this reaches daemons too."""
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in filter(_is_inside, _all()):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def _all() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def _is_inside(pid: int) -> bool:
    while pid := _parent_and_group(pid)[0]:
        if pid == os.getpid():
            return True
    return False


def _parent_and_group(pid: int) -> tuple[int, int]:
    """Zeros for a process that is gone."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as status:
            _, parent, group, *_ = status.read().rpartition(b")")[2].split()
    except (OSError, ValueError):
        return 0, 0
    return int(parent), int(group)
