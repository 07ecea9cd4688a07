"""Lending entries of Go's shared build cache to a sandbox, which can neither list nor change it.

An entry's key is a hash of everything that went into it, so a program can ask only for what it
could have built itself.
"""

import contextlib
import os
import re
import shutil
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

_KEY = re.compile(rb"[0-9a-f]{64}\n")


@contextlib.contextmanager
def lending(shared: Path, lent: Path, unix_socket: Path | None) -> Iterator[str]:
    """Put each entry that is asked for into `lent`. Yields the socket's path, or else a port."""
    family = socket.AF_UNIX if unix_socket else socket.AF_INET
    address = str(unix_socket) if unix_socket else ("127.0.0.1", 0)
    with socket.create_server(address, family=family) as server:
        threading.Thread(target=_accept, args=(server, shared, lent), daemon=True).start()
        try:
            yield str(unix_socket or server.getsockname()[1])
        finally:
            with contextlib.suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)  # on Linux, closing it would not end `accept`


def _accept(server: socket.socket, shared: Path, lent: Path) -> None:
    with contextlib.suppress(OSError):
        while True:
            client = server.accept()[0]
            threading.Thread(target=_answer, args=(client, shared, lent), daemon=True).start()


def _answer(client: socket.socket, shared: Path, lent: Path) -> None:
    """One line for each key: the entry as Go wrote it, or nothing."""
    with contextlib.suppress(OSError), client, client.makefile("rb") as keys:
        while _KEY.fullmatch(key := keys.readline(65)):
            client.sendall(_lend(key[:64].decode(), shared, lent).encode() + b"\n")


def _lend(key: str, shared: Path, lent: Path) -> str:
    try:
        with open(f"{shared}/{key[:2]}/{key}-a") as index:
            _, _, output, size, _ = entry = index.read().split()
        source, target = f"{shared}/{output[:2]}/{output}-d", f"{lent}/{output}"
        if os.stat(source).st_size != int(size) or os.path.isdir(source):
            return ""
        if not os.path.exists(target):
            _link_or_copy(source, target)
        # Later runs read this, and need not ask. A link's text appears whole or not at all.
        with contextlib.suppress(FileExistsError):
            os.symlink(" ".join(entry), f"{lent}/{key}.entry")
    except (OSError, ValueError):
        return ""
    return " ".join(entry)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        os.replace(shutil.copyfile(source, f"{target}.{threading.get_ident()}"), target)
