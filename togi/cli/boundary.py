"""The one place where exceptions become a message and an exit code."""

import contextlib
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

import togi
from togi import process
from togi.errors import EXIT_BUG, EXIT_INTERRUPTED, EXIT_USAGE, TogiError, ToolError
from togi.report.terminal import say

if TYPE_CHECKING:
    import click

cleanup = contextlib.ExitStack()  # unwound before any error is shown


def load_command(place: str) -> "click.Command":
    """`place` is a module of this package and a name in it, as in "run:push"."""
    module, _, name = place.partition(":")
    command: click.Command = getattr(importlib.import_module(f"togi.cli.{module}"), name)
    return command


def launch(place: str, name: str) -> NoReturn:
    """Parse the arguments, and run a command."""

    def parse_and_run() -> int:
        import click

        try:
            return load_command(place).main(prog_name=name, standalone_mode=False) or 0
        except click.ClickException as error:
            error.show()
            return EXIT_USAGE
        except click.Abort:
            raise KeyboardInterrupt from None

    run_to_exit(parse_and_run)


def run_to_exit(work: Callable[[], int]) -> NoReturn:
    """The number that `work` returns is the exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop == signal.SIGINT or signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _interrupt)
    try:
        with cleanup:
            code = work()
    except KeyboardInterrupt:
        code = _fail("interrupted", EXIT_INTERRUPTED)
    except TogiError as error:
        code = _fail(str(error), error.exit_code)
    except OSError as error:
        code = _fail(
            f"{error.strerror or error}: {error.filename or 'writing'}", ToolError.exit_code
        )
    except Exception as error:
        code = _fail(f"this is a bug in togi: {error!r}{_logged()}", EXIT_BUG)
    if threading.active_count() == 1:
        # Skip the interpreter's shutdown, which is 5% of a run that starts no tool.
        with contextlib.suppress(OSError):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(code)
    sys.exit(code)


def _interrupt(*_: object) -> None:
    process.interrupt_all()
    raise KeyboardInterrupt


def _fail(message: str, code: int) -> int:
    with contextlib.suppress(OSError):
        say(f"togi: {message}", "red", err=True)
    return code


def _logged() -> str:
    import traceback

    from togi.state.files import write_whole
    from togi.state.folders import state_folder

    log = state_folder() / "crash.log"
    text = f"togi {togi.__version__}, Python {sys.version}, {os.uname().sysname}\n"
    try:
        write_whole(log, (text + traceback.format_exc()).encode(errors="replace"))
    except OSError:
        return ""
    return f"; the details are in {log}"
