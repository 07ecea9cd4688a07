"""Go's GOCACHEPROG inside a sandbox: it borrows from the shared cache, and writes to its own."""

import binascii
import json
import os
import socket
import sys
import time


def main(address: str, lent: str, own: str) -> None:
    cache = _Cache(address, lent, own)
    lines = filter(bytes.strip, sys.stdin.buffer)
    _reply({"ID": 0, "KnownCommands": ["get", "put", "close"]})
    for request in map(json.loads, lines):
        answer: dict[str, object] = {}
        if request["Command"] == "get":
            answer = cache.get(_hex(request["ActionID"]))
        elif request["Command"] == "put":
            body = binascii.a2b_base64(next(lines)) if request.get("BodySize") else b""
            answer = cache.put(_hex(request["ActionID"]), _hex(request["OutputID"]), body)
        _reply({"ID": request["ID"], **answer})


class _Cache:
    def __init__(self, address: str, lent: str, own: str) -> None:
        self._lent, self._own = lent, own
        is_port = address.isdecimal()
        lender = socket.socket(socket.AF_INET if is_port else socket.AF_UNIX)
        lender.connect(("127.0.0.1", int(address)) if is_port else address)
        self._lender = lender.makefile("rw")

    def get(self, key: str) -> dict[str, object]:
        folder, entry = self._find(key)
        if not entry.strip():
            return {"Miss": True}
        _, _, output, size, nanoseconds = entry.split()
        return {
            "OutputID": binascii.b2a_base64(bytes.fromhex(output), newline=False).decode(),
            "Size": int(size),
            "Time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(int(nanoseconds) // 10**9)),
            "DiskPath": f"{folder}/{output}",
        }

    def put(self, key: str, output: str, body: bytes) -> dict[str, object]:
        draft = f"{self._own}/{os.urandom(8).hex()}.draft"
        with open(draft, "wb") as file:
            file.write(body)
        os.replace(draft, f"{self._own}/{output}")
        os.symlink(f"v1 {key} {output} {len(body)} {time.time_ns()}", draft)
        os.replace(draft, f"{self._own}/{key}.entry")
        return {"DiskPath": f"{self._own}/{output}"}

    def _find(self, key: str) -> tuple[str, str]:
        """The folder that holds an entry's content, and the entry, which is a link's text."""
        for folder in (self._own, self._lent):
            if os.path.islink(link := f"{folder}/{key}.entry"):
                return folder, os.readlink(link)
        print(key, file=self._lender, flush=True)
        return self._lent, self._lender.readline()


def _hex(encoded: str) -> str:
    return binascii.a2b_base64(encoded).hex()


def _reply(answer: dict[str, object]) -> None:
    print(json.dumps(answer), flush=True)
