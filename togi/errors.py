"""Failures that reach the user as one message and an exit code."""

EXIT_USAGE = 64
EXIT_BUG = 70
EXIT_INTERRUPTED = 130


class TogiError(Exception):
    """The message names the cause and, where there is one, the cure."""

    exit_code: int


class UsageError(TogiError):
    """Wrong arguments or settings."""

    exit_code = EXIT_USAGE


class Blocked(TogiError):
    """Going on would put the user's work at risk."""

    exit_code = 2


class RailHit(TogiError):
    """A limit on time, attempts or spending ran out."""

    exit_code = 3


class ToolError(TogiError):
    """A tool or an agent could not do its job."""

    exit_code = 4


class ToolTimeout(ToolError):
    """A tool was stopped at its deadline."""
