"""A filter for the system calls that Landlock does not cover.

Each is refused, or is held until the supervisor has answered it.
"""

import ctypes
import errno
import fcntl
import os
import signal
import socket
import struct
from collections.abc import Iterable

from togi.sandbox.landlock import kernel

_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x45, 0x06
_ALLOW, _ASK, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_DENY, _ABSENT = _FAIL | errno.EACCES, _FAIL | errno.ENOSYS
_NEWEST_KNOWN_CALL = 462  # later ones include further ways to change a file's attributes
_SET_FILTER, _WITH_LISTENER, _IGNORE_SIGNALS_ONCE_RECEIVED = 1, 1 << 3, 1 << 5
_RECEIVE, _SEND, _ADD_DESCRIPTOR, _IS_VALID = 0xC0502100, 0xC0182101, 0x40182103, 0x40082102
_CONTINUE = _AT_NUMBER = 1
_MSG_FASTOPEN = 0x20000000

ATTRIBUTE_CALLS = (
    "chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "utimensat",
)  # fmt: skip
SIGNAL_CALLS = ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
# Programs fall back to other calls, or do without.
_ABSENT_CALLS = (
    "add_key", "fchmodat2", "futimesat", "io_uring_setup", "keyctl", "mq_open", "mq_unlink",
    "msgctl", "msgget", "msgrcv", "msgsnd", "pidfd_send_signal", "request_key", "semctl", "semget",
    "semop", "semtimedop", "shmat", "shmctl", "shmget", "utime", "utimes",
)  # fmt: skip
_EXTENDED_ATTRIBUTE_CALLS = (
    "setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr",
)  # fmt: skip
_SET_OWNER_COMMANDS = (8, 15)  # F_SETOWN and F_SETOWN_EX aim signals at another process
# FIOSETOWN, SIOCSPGRP, TIOCSTI, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR and FS_IOC_ENABLE_VERITY
_DENIED_IOCTLS = (0x8901, 0x8902, 0x5412, 0x40086602, 0x401C5820, 0x40806685)
_NAMES = {number: name for name, number in kernel.NUMBERS.items()}

Code = list[bytes]


def install(*, network: bool) -> int:
    """Filter this process and its children. Returns the descriptor that their requests reach."""
    code = b"".join(_program(network))
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    flags = _WITH_LISTENER | _IGNORE_SIGNALS_ONCE_RECEIVED
    return kernel.call("seccomp", _SET_FILTER, flags, program)


def _program(network: bool) -> Code:
    rules = dict.fromkeys((*ATTRIBUTE_CALLS, *SIGNAL_CALLS), _answer(_ASK))
    rules |= dict.fromkeys(_ABSENT_CALLS, _answer(_ABSENT))
    rules |= dict.fromkeys(_EXTENDED_ATTRIBUTE_CALLS, _answer(_FAIL | errno.EOPNOTSUPP))
    # Go interrupts its own threads with this all the time, and other programs ignore it.
    rules["tgkill"] = _by_argument(2, [signal.SIGURG], _ALLOW, otherwise=_ASK)
    rules["fcntl"] = _by_argument(1, _SET_OWNER_COMMANDS, _DENY, otherwise=_ALLOW)
    rules["ioctl"] = _by_argument(1, _DENIED_IOCTLS, _DENY, otherwise=_ALLOW)
    rules["prlimit64"] = _by_argument(0, [0], _ALLOW, otherwise=_DENY)
    rules |= _socket_rules(network)
    code = [_step(_LOAD, 4), _step(_IF_EQUAL, kernel.ARCHITECTURES[kernel.MACHINE], yes=1)]
    code += [*_answer(_ABSENT), _step(_LOAD, 0), _step(_IF_ABOVE, _NEWEST_KNOWN_CALL, no=1)]
    code += _answer(_ABSENT)
    for name in sorted(rules.keys() & kernel.NUMBERS.keys()):
        code += _when(kernel.NUMBERS[name], rules[name])
    return code + _answer(_ALLOW)


def _socket_rules(network: bool) -> dict[str, Code]:
    # A datagram names its receiver as it is sent, where no filter can see.
    streams = [_argument(1), _step(_AND, 0xF), *_when(socket.SOCK_STREAM, _answer(_ALLOW))]
    streams += [*_when(socket.SOCK_SEQPACKET, _answer(_ALLOW)), *_answer(_DENY)]
    internet = _answer(_ALLOW if network else _ASK)
    families = {
        socket.AF_INET: internet,
        socket.AF_INET6: internet,
        socket.AF_NETLINK: _by_argument(2, [socket.NETLINK_ROUTE], _ALLOW, otherwise=_DENY),
        # With the network open, `connect` is not supervised, and could reach any Unix socket.
        socket.AF_UNIX: _answer(_DENY) if network else streams,
    }
    by_family = [step for family, code in families.items() for step in _when(family, code)]
    rules = {"socket": [_argument(0), *by_family, *_answer(_DENY)], "socketpair": streams}
    if not network:
        rules["connect"] = _answer(_ASK)
        for name, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
            connects = [_argument(flags), _step(_IF_ANY_BIT, _MSG_FASTOPEN, no=1)]
            rules[name] = [*connects, *_answer(_DENY), *_answer(_ALLOW)]
    return rules


def _step(operation: int, value: int, *, yes: int = 0, no: int = 0) -> bytes:
    """One BPF instruction. `yes` and `no` are how many a comparison skips."""
    return struct.pack("HBBI", operation, yes, no, value)


def _answer(action: int) -> Code:
    return [_step(_RETURN, action)]


def _argument(index: int) -> bytes:
    return _step(_LOAD, 16 + 8 * index)


def _when(value: int, code: Code) -> Code:
    return [_step(_IF_EQUAL, value, no=len(code)), *code]


def _by_argument(index: int, values: Iterable[int], action: int, *, otherwise: int) -> Code:
    matches = [step for value in values for step in _when(value, _answer(action))]
    return [_argument(index), *matches, *_answer(otherwise)]


class HeldCall:
    """A system call that waits for the supervisor's answer."""

    def __init__(self, listener: int) -> None:
        self._listener, received = listener, bytearray(80)
        fcntl.ioctl(listener, _RECEIVE, received)
        self._id, self.thread, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", received)
        self.name = _NAMES[number]
        self.arguments: list[int] = arguments

    def integer(self, index: int) -> int:
        return ctypes.c_int(self.arguments[index]).value

    def memory(self, index: int, size: int) -> bytes:
        """A copy of what an argument points to. Act on the copy, since the caller can change it."""
        descriptor = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            fcntl.ioctl(self._listener, _IS_VALID, struct.pack("Q", self._id))
            return os.pread(descriptor, size, self.arguments[index])
        finally:
            os.close(descriptor)

    def give(self, descriptor: int, flags: int, *, replacing: int | None = None) -> int:
        """Copy one of our descriptors into the caller. Returns its number there."""
        where = (0, descriptor, 0) if replacing is None else (_AT_NUMBER, descriptor, replacing)
        request = bytearray(struct.pack("QIIII", self._id, *where, flags & os.O_CLOEXEC))
        return int(fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, request))

    def finish(self, result: int | None, error: int = 0) -> None:
        """With no result, the kernel goes on with the call itself."""
        answer = struct.pack("QqiI", self._id, result or 0, -error, _CONTINUE * (result is None))
        fcntl.ioctl(self._listener, _SEND, answer)
