"""Sockets for a confined program, which reach its own servers and the ports that were let in."""

import errno
import os
import socket
from collections.abc import Sequence

from togi.sandbox.landlock import kernel
from togi.sandbox.landlock.attributes import CURRENT_FOLDER, opened_within
from togi.sandbox.landlock.seccomp import HeldCall

_LISTENING = "0A"
_KINDS = {b"UNIX": socket.SOCK_SEQPACKET}  # by the kernel's name; the others are streams


class Sockets:
    def __init__(self, writable: Sequence[str], ports: Sequence[int]) -> None:
        self._writable, self._ports = writable, ports
        self._made: set[int] = set()  # the inode of each TCP socket that the program asked for

    def create(self, call: HeldCall) -> int:
        family, flags, protocol = map(call.integer, range(3))
        if flags & 0xF != socket.SOCK_STREAM or protocol not in (0, socket.IPPROTO_TCP):
            raise kernel.refusal(errno.EPROTONOSUPPORT if protocol else errno.EACCES)
        with _socket(family, socket.SOCK_STREAM) as made:
            made.setblocking(not flags & socket.SOCK_NONBLOCK)
            self._made.add(os.fstat(made.fileno()).st_ino)
            return call.give(made.fileno(), flags)

    def connect(self, call: HeldCall) -> int:
        """We connect a new socket and swap it in, so the address cannot change once checked."""
        address = call.memory(1, min(call.integer(2), 128))
        family = int.from_bytes(address[:2], "little")
        if family == socket.AF_UNIX:
            path = os.fsdecode(address[2:].partition(b"\0")[0])
            if not path:  # an abstract name, which could be any program's
                raise kernel.refusal(errno.EACCES)
            protocol = os.getxattr(
                f"/proc/{call.thread}/fd/{call.integer(0)}", "system.sockprotoname"
            )
            kind = _KINDS.get(protocol.rstrip(b"\0"), socket.SOCK_STREAM)
            with opened_within(self._writable, call.thread, CURRENT_FOLDER, path) as name:
                return _swap_in(call, family, kind, address[:2] + name.encode())
        if family not in (socket.AF_INET, socket.AF_INET6) or not _is_loopback(family, address):
            raise kernel.refusal(errno.ENETUNREACH)
        port = int.from_bytes(address[2:4], "big")
        if port not in self._ports and not set() < _listeners(port) <= self._made:
            raise kernel.refusal(errno.ECONNREFUSED)
        return _swap_in(call, family, socket.SOCK_STREAM, address)


def _socket(family: int, kind: int) -> socket.socket:
    made = socket.socket(family, kind)
    if family != socket.AF_UNIX:
        # Only a privileged process can undo this, so even a server on 0.0.0.0 stays local.
        made.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    return made


def _swap_in(call: HeldCall, family: int, kind: int, address: bytes) -> int:
    with open(f"/proc/{call.thread}/fdinfo/{call.integer(0)}") as about:
        flags = int(about.read().partition("flags:")[2].split()[0], 8)
    with _socket(family, kind) as made:
        made.setblocking(False)  # a server that does not accept must not hold up the supervisor
        try:
            kernel.call("connect", made.fileno(), address, len(address))
        except BlockingIOError as error:
            if error.errno != errno.EINPROGRESS:
                raise
        made.setblocking(not flags & os.O_NONBLOCK)
        call.give(made.fileno(), flags, replacing=call.integer(0))
    return 0


def _is_loopback(family: int, address: bytes) -> bool:
    host = address[4:8] if family == socket.AF_INET else address[8:24]
    host = host.removeprefix(bytes(10) + b"\xff\xff")  # IPv4, written as IPv6
    return not any(host) or host == bytes(15) + b"\1" or (len(host) == 4 and host[0] == 127)


def _listeners(port: int) -> set[int]:
    """The inode of each socket on this machine that listens on a port."""
    found = set()
    for table in filter(os.path.exists, ("/proc/net/tcp", "/proc/net/tcp6")):
        with open(table) as rows:
            next(rows)
            for row in map(str.split, rows):
                if row[3] != _LISTENING:  # those come first
                    break
                if int(row[1].rpartition(":")[2], 16) == port:
                    found.add(int(row[9]))
    return found
