"""Confining a program with bubblewrap."""

import functools
import shutil
from collections.abc import Sequence
from pathlib import Path

from togi import process


def wrap(
    argv: Sequence[str | Path],
    *,
    writable: Sequence[Path] = (),
    readable: Sequence[Path] = (),
    hidden: Sequence[Path] = (),
    network: bool = False,
) -> list[str]:
    """The command that runs `argv` with the whole machine read-only, but for `writable`.

    Each `hidden` folder is replaced by an empty one. Deeper paths win over the folders that hold
    them. Without `network` the program has a loopback of its own and nothing else. It runs in the
    folder that it is started in.
    """
    mounts = [(path.resolve(), ["--tmpfs"]) for path in hidden if path.is_dir()]
    mounts += [(path, ["--ro-bind-try", str(path)]) for path in map(Path.resolve, readable)]
    mounts += [(path, ["--bind-try", str(path)]) for path in map(Path.resolve, writable)]
    words = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    for path, option in sorted(mounts, key=lambda mount: len(mount[0].parts)):
        words += [*option, str(path)]
    words += ["--unshare-all", *(["--share-net"] if network else [])]
    words += ["--cap-drop", "ALL", "--die-with-parent"]
    return [*words, "--", *map(str, argv)]


@functools.cache
def why_unavailable() -> str | None:
    """Why there is no sandbox on this machine, or None when there is one."""
    if shutil.which("bwrap") is None:
        return "bubblewrap (bwrap) is not installed"
    trial = process.run(wrap(["true"]), cwd=Path("/"), timeout=30)
    return None if trial.ok else f"bubblewrap does not work here: {trial.error_text.strip()}"
