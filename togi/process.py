"""The one place that starts child processes."""

import contextlib
import fnmatch
import os
import select
import selectors
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from togi.errors import ToolError, ToolTimeout

OUTPUT_LIMIT = 256 * 1024 * 1024
EXIT_NOT_FOUND = 127
_SECONDS_TO_STOP = 2

# What `git rev-parse --local-env-vars` lists, and two more that change what git reads or prints.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_CONFIG_COUNT",
        "GIT_CONFIG_PARAMETERS",
        "GIT_DIFF_OPTS",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_INTERNAL_SUPER_PREFIX",
        "GIT_NAMESPACE",
        "GIT_NO_REPLACE_OBJECTS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_REPLACE_REF_BASE",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)

Stop = Literal["deadline", "output", "watcher"]
Watcher = Callable[[bytes], bool]

_running: dict[int, Callable[[], None]] = {}  # how to end each child
_interrupted = threading.Event()
_folder_locks: dict[Path, int] = {}


class Result(NamedTuple):
    argv: tuple[str, ...]
    code: int
    stdout: bytes
    stderr: bytes
    seconds: float
    stopped: Stop | None = None

    @property
    def ok(self) -> bool:
        return self.code == 0 and self.stopped is None

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def error_text(self) -> str:
        return self.stderr.decode(errors="replace")

    def failure(self) -> ToolError:
        """The error to raise when this result is not the one that was wanted."""
        program = os.path.basename(self.argv[0])
        if self.stopped == "deadline":
            return ToolTimeout(f"{program} timed out after {self.seconds:.0f}s")
        if self.stopped == "output":
            return ToolError(f"{program} printed more than its output limit")
        said = (self.error_text.strip() or self.text.strip())[-2000:]
        command = shlex.join([program, *self.argv[1:4]])
        return ToolError(f"`{command}` exited {self.code}" + (f": {said}" if said else ""))

    def check(self) -> "Result":
        if not self.ok:
            raise self.failure()
        return self


def environment(**extra: str) -> dict[str, str]:
    """Our environment, without the variables that would aim a child's git at the user's repo."""
    return {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES} | extra


def variables_named(patterns: Sequence[str]) -> dict[str, str]:
    """The part of `environment` that these names choose. A name may hold `*`."""
    return {
        name: value
        for name, value in environment().items()
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)
    }


@contextlib.contextmanager
def lock_inherited(folder: Path, descriptor: int) -> Iterator[None]:
    """Children started in `folder` hold its lock too, so one that outlives us keeps it taken."""
    _folder_locks[folder] = descriptor
    try:
        yield
    finally:
        del _folder_locks[folder]


def run(
    argv: Sequence[str | Path],
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    watch: Watcher | None = None,
    output_limit: int = OUTPUT_LIMIT,
    finish: bool = False,
    ask_to_stop: bool = False,
) -> Result:
    """Run a program in its own process group, and leave nothing of that group behind.

    `watch` sees each piece of output and returns True to stop the program.
    With `finish`, an interrupt lets the program end by itself.
    With `ask_to_stop`, it gets SIGTERM and a moment to end its own children before it is killed.
    """
    words = tuple(map(str, argv))
    stop_if_interrupted()
    started = time.monotonic()
    try:
        child = subprocess.Popen(
            words,
            cwd=cwd,
            env={**(environment() if env is None else env), "PWD": str(cwd)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            pass_fds=[fd for top, fd in _folder_locks.copy().items() if cwd.is_relative_to(top)],
        )
    except OSError as error:
        return not_started(words, error.strerror)

    def end() -> None:
        if ask_to_stop:
            child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_SECONDS_TO_STOP)
        _kill_group(child.pid)

    with child:
        if not finish:
            _running[child.pid] = end
        try:
            stdout, stderr, stopped = _exchange(
                child, stdin, started + timeout, watch, output_limit
            )
        except KeyboardInterrupt:
            if finish:
                child.wait(timeout)
            raise
        finally:
            end()
            _running.pop(child.pid, None)
    stop_if_interrupted()
    return Result(words, child.returncode, stdout, stderr, time.monotonic() - started, stopped)


def not_started(argv: tuple[str, ...], why: str | None) -> Result:
    return Result(argv, EXIT_NOT_FOUND, b"", f"cannot start {argv[0]}: {why}".encode(), 0)


def run_attached(
    argv: Sequence[str], *, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> int:
    """Run a command on the user's terminal, where it may prompt."""
    return subprocess.call(argv, cwd=cwd, env=env)


def detach_self(arguments: Sequence[str], *, cwd: Path) -> None:
    """Start another togi that outlives this one, and holds none of its streams."""
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    argv = [sys.executable, "-P", "-m", "togi", *arguments]
    subprocess.Popen(argv, cwd=cwd, env=environment(), start_new_session=True, **streams)


def capture_attached(
    argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], stdin: bytes
) -> Result:
    """Like `run`, for a program that may need the terminal, as a signing key's prompt does."""
    started = time.monotonic()
    done = subprocess.run(argv, cwd=cwd, env=env, input=stdin, capture_output=True)
    return Result(
        tuple(argv), done.returncode, done.stdout, done.stderr, time.monotonic() - started
    )


def converse(argv: Sequence[str], *, cwd: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Start a program that answers requests until its input closes."""
    return subprocess.Popen(
        argv,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def interrupt_all() -> None:
    """End every child, and make the threads that wait for them raise KeyboardInterrupt."""
    _interrupted.set()
    for end in _running.copy().values():
        end()


def stop_if_interrupted() -> None:
    """For work in a thread, which signals do not reach."""
    if _interrupted.is_set():
        raise KeyboardInterrupt


def _kill_group(group: int) -> None:
    # macOS answers EPERM for a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _exchange(
    child: subprocess.Popen[bytes], stdin: bytes, deadline: float, watch: Watcher | None, limit: int
) -> tuple[bytes, bytes, Stop | None]:
    # `communicate` would wait for a daemon that holds the pipes, and read without bound.
    assert child.stdin and child.stdout and child.stderr  # noqa: PT018
    out, err, unsent = bytearray(), bytearray(), memoryview(stdin)
    stopped: Stop | None = None
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdin, selectors.EVENT_WRITE)
        selector.register(child.stdout, selectors.EVENT_READ, out)
        selector.register(child.stderr, selectors.EVENT_READ, err)
        while stopped is None:
            exited = child.poll() is not None
            pause = 0.05 if selector.get_map() else 0.0005
            ready = selector.select(0 if exited else pause)
            if exited and not ready:
                break
            for key, _ in ready:
                if key.data is None:
                    unsent = _send(key.fd, unsent)
                    if not unsent:
                        selector.unregister(child.stdin)
                        child.stdin.close()
                elif piece := os.read(key.fd, 1 << 16):
                    key.data.extend(piece)
                    stopped = "watcher" if watch and watch(piece) else stopped
                else:
                    selector.unregister(key.fileobj)
            if len(out) + len(err) > limit:
                stopped = "output"
            elif exited:
                _kill_group(child.pid)
            elif time.monotonic() > deadline:
                stopped = "deadline"
    return bytes(out), bytes(err), stopped


def _send(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent[: select.PIPE_BUF]) :]
    except BrokenPipeError:
        return unsent[:0]
