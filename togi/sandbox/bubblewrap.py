"""The sandbox for Linux with namespaces."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from togi.sandbox.policy import Policy, python_command, python_files

_FORWARDING = "togi.sandbox.port_forwarding"


def command(argv: Sequence[str], policy: Policy) -> list[str]:
    """The program gets a root that holds only the policy's paths, and a loopback of its own."""
    if policy.network or not policy.ports:
        return _bwrap(argv, policy)
    ports = ",".join(map(str, policy.ports))
    inside = python_command(_FORWARDING, "inside", ports, *argv)
    return python_command(
        _FORWARDING, "outside", ports, *_bwrap(inside, policy.reading(*python_files()))
    )


def _bwrap(argv: Sequence[str], policy: Policy) -> list[str]:
    real = policy.resolved()
    mounts = {path: ["--ro-bind", str(path)] for path in real.readable}
    mounts |= {p: ["--tmpfs"] if p.is_dir() else ["--ro-bind", "/dev/null"] for p in real.hidden}
    mounts |= {path: ["--ro-bind", "/dev/null"] for path in _sockets_to_close(real)}
    mounts |= {path: ["--bind", str(path)] for path in real.writable}
    words = [shutil.which("bwrap") or "bwrap", "--tmpfs", "/tmp"]
    for path in sorted(mounts, key=lambda path: len(path.parts)):
        words += [*mounts[path], str(path)]
    for link, target in policy.links().items():
        holder = next((folder for folder in Path(link).parents if folder in mounts), None)
        if holder is None or holder in real.hidden:
            words += ["--symlink", target, link]
    words += ["--dev", "/dev", "--proc", "/proc", "--remount-ro", "/"]
    words += ["--unshare-all", *(["--share-net"] if policy.network else [])]
    return [*words, "--cap-drop", "ALL", "--die-with-parent", "--", *argv]


def _sockets_to_close(policy: Policy) -> list[Path]:
    """A read-only mount does not keep a program from connecting to a Unix socket in it."""
    rows = os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()
    named = {row[row.index(" /") + 1 :] for row in rows if " /" in row}
    sockets = {Path(os.path.realpath(name)) for name in named if os.path.exists(name)}

    def is_in_sight(path: Path) -> bool:
        holders = (
            p
            for p in (path, *path.parents)
            if p in (*policy.readable, *policy.writable, *policy.hidden)
        )
        return next(holders, None) in policy.readable

    return list(filter(is_in_sight, sockets))
