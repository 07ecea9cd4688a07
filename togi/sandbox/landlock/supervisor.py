"""Starts a confined program, answers the calls that its filter holds, and ends what it leaves."""

import contextlib
import errno
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Sequence

from togi.sandbox.landlock import attributes, files, kernel, processes, seccomp
from togi.sandbox.landlock.sockets import Sockets

_CANNOT_START = 126


def main(rules: str, *argv: str) -> None:
    policy = json.loads(rules)
    if kernel.MACHINE not in kernel.ARCHITECTURES:
        sys.exit(f"togi has no system call filter for {kernel.MACHINE}")
    kernel.drop_privileges()
    kernel.set_option(kernel.SET_CHILD_SUBREAPER, 1)
    kernel.set_option(kernel.SET_PARENT_DEATH_SIGNAL, signal.SIGTERM)
    signals = _signal_pipe()
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        try:
            files.restrict(policy["readable"], policy["writable"], policy["hidden"])
            socket.send_fds(theirs, [b"."], [seccomp.install(network=policy["network"])])
            _become(argv)
        except OSError as error:
            print(f"cannot start {argv[0]}: {error.strerror or error}", file=sys.stderr)
        finally:
            os._exit(_CANNOT_START)
    theirs.close()
    try:
        listeners = socket.recv_fds(ours, 1, 1)[1]
        code = _supervise(child, listeners, signals, policy["writable"], policy["ports"])
    finally:
        processes.end_all()
    os._exit(code if code >= 0 else 128 - code)


def _signal_pipe() -> int:
    """Gets the number of each signal that says that a child has ended, or that we must."""
    reader, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(writer)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    return reader


def _become(argv: Sequence[str]) -> None:
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(argv[0], list(argv))


def _supervise(
    child: int, listeners: list[int], signals: int, writable: list[str], ports: list[int]
) -> int:
    """Returns the child's exit code."""
    sockets, waiting = Sockets(writable, ports), select.poll()
    for descriptor in (signals, *listeners):
        waiting.register(descriptor, select.POLLIN)
    while True:
        for descriptor, event in waiting.poll():
            if descriptor == signals:
                if signal.SIGTERM in os.read(signals, 4096):
                    return -signal.SIGTERM
                if (code := _reap(child)) is not None:
                    return code
            elif event & select.POLLIN:
                with contextlib.suppress(OSError):  # the caller was killed meanwhile
                    _answer(seccomp.HeldCall(descriptor), sockets, writable)
            else:
                waiting.unregister(descriptor)


def _reap(child: int) -> int | None:
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == child:
            return os.waitstatus_to_exitcode(ended[1])
    return None


def _answer(call: seccomp.HeldCall, sockets: Sockets, writable: list[str]) -> None:
    result = None
    try:
        if call.name in seccomp.SIGNAL_CALLS:
            processes.check_signal(call)
        elif call.name in seccomp.ATTRIBUTE_CALLS:
            result = attributes.change(call, writable)
        else:
            result = sockets.create(call) if call.name == "socket" else sockets.connect(call)
    except (OSError, OverflowError, ValueError) as error:
        call.finish(0, getattr(error, "errno", None) or errno.EINVAL)
    else:
        call.finish(result)
