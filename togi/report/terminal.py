"""Writing to a terminal or a pipe. Text from files, tools and agents stays text."""

import os
import re
import sys
from typing import TextIO

# Control characters, the marks that reorder text, and what stands for undecodable bytes.
_UNPRINTABLE = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
# What GitHub Actions and Azure Pipelines obey when it shows up in a log.
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(#)(?=#(?:vso)?\[)")
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}


def safe(text: str) -> str:
    """One line that a terminal or a CI log shows and does not obey."""
    if not text.isprintable():
        text = re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)
    return _CI_COMMAND.sub(lambda found: f"{found[0]}\\", text)


def is_terminal(stream: TextIO) -> bool:
    # pre-commit gives its hooks a pseudo-terminal, but shows their output only at the end.
    return stream.isatty() and os.environ.get("TERM") != "dumb" and "PRE_COMMIT" not in os.environ


def say_check(state: str, subject: str, detail: str) -> None:
    """A row of a checklist, wrapped to fit the terminal."""
    import shutil
    import textwrap

    lead = f"{state:8}{subject:17} "
    room = (
        max(shutil.get_terminal_size().columns - len(lead), 20) if sys.stdout.isatty() else 10_000
    )
    for line in textwrap.wrap(detail, room, break_long_words=False, break_on_hyphens=False) or [""]:
        say(lead + line, {"ok": "green", "problem": "red"}.get(state))
        lead = " " * len(lead)


def say(text: str = "", style: str | None = None, *, err: bool = False) -> None:
    """Print text, with each line after the first indented."""
    stream = sys.stderr if err else sys.stdout
    shown = "\n    ".join(map(safe, text.split("\n")))
    if style and stream.isatty() and not os.environ.get("NO_COLOR"):
        shown = f"\x1b[{_STYLES[style]}m{shown}\x1b[0m"
    print(shown, file=stream, flush=True)
