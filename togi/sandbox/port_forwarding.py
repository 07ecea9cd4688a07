"""Joining ports of bubblewrap's private loopback to the same ports of the machine's.

The half inside opens the listening sockets and hands them to the half outside, which relays.
"""

import contextlib
import os
import socket
import subprocess
import sys
import threading

_CHANNEL = "TOGI_PORT_CHANNEL"


def main(side: str, ports: str, *argv: str) -> None:
    numbers = [int(port) for port in ports.split(",")]
    if side == "inside":
        _hand_over_listeners(numbers)
        os.execv(argv[0], argv)
    ours, theirs = socket.socketpair()
    with theirs:
        env = {**os.environ, _CHANNEL: str(theirs.fileno())}
        child = subprocess.Popen(argv, env=env, pass_fds=[theirs.fileno()])
    _, listeners, _, _ = socket.recv_fds(ours, 1, len(numbers))
    for port, listener in zip(numbers, listeners, strict=False):  # none if bubblewrap failed
        threading.Thread(target=_serve, args=(listener, port), daemon=True).start()
    sys.exit(child.wait())


def _hand_over_listeners(ports: list[int]) -> None:
    listeners = [socket.create_server(("127.0.0.1", port)).detach() for port in ports]
    with socket.socket(fileno=int(os.environ.pop(_CHANNEL))) as channel:
        socket.send_fds(channel, [b"."], listeners)


def _serve(descriptor: int, port: int) -> None:
    listener = socket.socket(fileno=descriptor)
    while True:
        threading.Thread(target=_relay, args=(listener.accept()[0], port), daemon=True).start()


def _relay(client: socket.socket, port: int) -> None:
    with (
        contextlib.suppress(OSError),
        client,
        socket.create_connection(("localhost", port)) as server,
    ):
        answers = threading.Thread(target=_copy, args=(server, client), daemon=True)
        answers.start()
        _copy(client, server)
        answers.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while piece := source.recv(1 << 16):
            target.sendall(piece)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)
