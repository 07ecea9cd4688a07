"""The one place where exceptions become a message and an exit code."""

import contextlib
import gc
import io
import os
import signal
import sys
from typing import NoReturn

import click

import togi
from togi import process
from togi.errors import EXIT_BUG, EXIT_INTERRUPTED, EXIT_USAGE, TogiError, ToolError
from togi.report.terminal import say


def launch(command: click.Command, name: str) -> NoReturn:
    """Run a command. The number that it returns is the exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop == signal.SIGINT or signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _interrupt)
    try:
        code = command.main(prog_name=name, standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        code = EXIT_USAGE
    except (click.Abort, KeyboardInterrupt):
        code = _fail("interrupted", EXIT_INTERRUPTED)
    except TogiError as error:
        code = _fail(str(error), error.exit_code)
    except OSError as error:
        code = _fail(
            f"{error.strerror or error}: {error.filename or 'writing'}", ToolError.exit_code
        )
    except Exception as error:
        code = _fail(f"this is a bug in togi: {error!r}{_logged()}", EXIT_BUG)
    gc.freeze()  # nothing needs collecting on the way out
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
