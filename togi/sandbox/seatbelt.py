"""The sandbox for macOS: a profile for `sandbox-exec`."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from togi import process
from togi.sandbox.policy import Policy

_BASE = """\
(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))"""
_NETWORK = """\
(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.SecurityServer") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.networkd") (global-name "com.apple.ocspd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.SystemConfiguration.configd"))"""
_LOOPBACK = """\
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote tcp "localhost:*"))"""


def command(argv: Sequence[str], policy: Policy) -> list[str]:
    closed = set() if policy.network else _listening_ports() - set(policy.ports)
    return ["/usr/bin/sandbox-exec", "-p", profile(policy, sorted(closed)), *argv]


def profile(policy: Policy, closed_ports: Sequence[int]) -> str:
    """The loopback is the machine's own, so the ports that already have a server are closed."""
    network = [_NETWORK if policy.network else _LOOPBACK]
    network += [f'(deny network-outbound (remote tcp "localhost:{n}"))' for n in closed_ports]
    return "\n".join([_BASE, *network, *_file_rules(policy.resolved())])


def _file_rules(policy: Policy) -> Iterator[str]:
    """The last rule that matches wins, so deeper paths come later."""
    rules = dict.fromkeys(policy.readable, "allow file-read*")
    rules |= dict.fromkeys(policy.hidden, "deny file-read-data")
    rules |= dict.fromkeys(policy.writable, "allow file-read* file-write* network*")
    for path in sorted(rules, key=lambda path: len(path.parts)):
        yield f"({rules[path]} (subpath {_quoted(path)}))"
    for folder in filter(Path.is_dir, policy.writable):  # or it could be swapped for a link
        yield f"(deny file-write-unlink (literal {_quoted(folder)}))"
    # The whole of the data volume, home folders included, also appears under /System.
    yield '(deny file-read-data (subpath "/System/Volumes/Data"))'


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def _listening_ports() -> set[int]:
    argv = ["/usr/sbin/netstat", "-an", "-p", "tcp"]
    listing = process.run(argv, cwd=Path("/"), timeout=30).check().text
    return {int(port) for port in re.findall(r"\.(\d+)\s+\S+\s+LISTEN", listing)}
