"""Choosing which sandbox togi finds."""

import os
import sys

import pytest

from togi.sandbox import backends

needs_sandbox = pytest.mark.skipif(
    not os.environ.get("CI") and backends.why_unavailable() is not None,
    reason="no sandbox works here",
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it disables Linux's sandboxes")

_BROKEN_BUBBLEWRAP = "#!/bin/sh\necho no namespaces >&2\nexit 1\n"
# Runs a command on what looks like a kernel without Landlock: its first call fails with ENOSYS.
_WITHOUT_LANDLOCK = """\
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50026), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_long
assert prctl(38, word(1), word(0), word(0), word(0)) == 0
assert prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
program = os.path.join(os.path.dirname(sys.executable), os.path.basename(sys.argv[0]))
os.execv(program, [program, *sys.argv[1:]])
"""


@pytest.fixture(params=backends.CANDIDATES, ids=lambda sandbox: sandbox.name)
def sandbox(request, world):
    """Runs a test once in each sandbox, and gives its name."""
    if fault := backends.probe(request.param):
        pytest.skip(fault)
    if request.param is backends.LANDLOCK:
        world.script("bwrap", _BROKEN_BUBBLEWRAP)
    return request.param.name


def disable_sandboxes(world):
    world.script("bwrap", _BROKEN_BUBBLEWRAP)
    for command in ("togi", "togi-fix"):
        world.script(command, f"#!{sys.executable} -P\n{_WITHOUT_LANDLOCK}")
