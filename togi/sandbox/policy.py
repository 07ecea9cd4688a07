"""What a confined program may reach."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import togi

_SYSTEM = (
    "/bin", "/etc", "/gnu", "/home/linuxbrew", "/lib", "/lib32", "/lib64", "/nix", "/opt",
    "/run/current-system", "/sbin", "/snap", "/sys", "/usr",
    "/Applications", "/Library", "/System", "/private/var/db", "/private/var/select",
)  # fmt: skip
# Their permissions do not stop root, who often runs togi in a container.
_SYSTEM_SECRETS = ("/etc/gshadow", "/etc/shadow", "/etc/ssh", "/etc/ssl/private")
# Containers often keep their projects here, among the system's folders.
_PROJECTS = ("/usr/local/src", "/usr/src")


class Policy(NamedTuple):
    """Anything that is not named is out of reach, but for the system's own folders."""

    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    hidden: Sequence[Path] = ()  # even inside a readable folder; deeper paths are still let in
    ports: Sequence[int] = ()  # TCP ports of this machine's loopback
    network: bool = False

    def reading(self, *paths: Path) -> "Policy":
        return self._replace(readable=[*self.readable, *paths])

    def writing(self, *paths: Path) -> "Policy":
        return self._replace(writable=[*self.writable, *paths])

    def resolved(self) -> "Policy":
        """With the system's folders added, links followed, and missing paths left out."""
        # resolv.conf is often a link into /run.
        system = map(Path, (*_SYSTEM, "/etc/resolv.conf"))
        readable, writable = _real([*system, *self.readable]), _real(self.writable)
        readable = [p for p in readable if not any(map(p.is_relative_to, writable))]
        hidden = [
            path
            for path in _real([*map(Path, (*_SYSTEM_SECRETS, *_PROJECTS)), *self.hidden])
            if any(folder in path.parents for folder in readable) and path not in readable
        ]
        return self._replace(readable=readable, writable=writable, hidden=hidden)

    def links(self) -> dict[str, str]:
        """The symbolic links on the way to its paths, each with its target."""
        found: dict[str, str] = {}
        pending = [*_SYSTEM, "/etc/resolv.conf", *map(str, (*self.readable, *self.writable))]
        seen = set()
        while pending:
            if (path := pending.pop()) in seen:
                continue
            seen.add(path)
            folder, name = os.path.split(path)
            pending.append(folder)
            if os.path.islink(path):
                real_folder, target = os.path.realpath(folder), os.readlink(path)
                found[os.path.join(real_folder, name)] = target
                pending.append(os.path.normpath(os.path.join(real_folder, target)))
        return found


def python_command(module: str, *arguments: str) -> list[str]:
    """Runs `main` of one of togi's modules, in a Python that ignores the folder and variables."""
    # The package is named outright, since a sandbox does not show the folder that holds it.
    package = f"sys.modules['togi'] = togi = type(sys)('togi'); togi.__path__ = {togi.__path__[:1]}"
    code = f"import sys; {package}; from {module} import main; main(*sys.argv[1:])"
    return [os.path.realpath(sys.executable), "-I", "-S", "-c", code, *arguments]


def python_files() -> list[Path]:
    """What `python_command` needs to read inside a sandbox."""
    libraries = {Path(prefix, sys.platlibdir) for prefix in (sys.base_prefix, sys.base_exec_prefix)}
    package = Path(togi.__path__[0])
    return [Path(sys.executable).resolve(), *libraries, package]


def _real(paths: Iterable[Path]) -> list[Path]:
    return [
        Path(path) for path in sorted({os.path.realpath(p) for p in paths if os.path.exists(p)})
    ]
