"""Classifying an agent's failures."""

import re

from togi.agents.contract import AgentError, Reply, Trouble
from togi.process import EXIT_NOT_FOUND, Result

MESSAGE_LIMIT = 2000

_STATUSES: dict[str, Trouble] = {
    "auth": "signed-out",
    "401": "signed-out",
    "403": "signed-out",
    "429": "rate-limited",
    "503": "rate-limited",
    "529": "rate-limited",
}
# Rate limits come first, because their messages often name the API key as well.
_WORDINGS: dict[Trouble, str] = {
    "rate-limited": r"\b(429|529)\b|rate.?limit|too many requests|usage limit|overloaded"
    r"|quota|resource.exhausted",
    "signed-out": r"\b401\b|unauthori[sz]ed|authenticat|auth.(method|error)|api.?key"
    r"|\b(log|sign)(ged|ed)?.?in\b",
}


def diagnose(message: str, status: str = "") -> Trouble:
    """What an error message means. Never give this the model's own words."""
    if status in _STATUSES:
        return _STATUSES[status]
    matching = (kind for kind, words in _WORDINGS.items() if re.search(words, message, re.I))
    return next(matching, "failed")


def last_output(result: Result) -> str:
    said = result.error_text.strip() or result.text.strip()
    return said[-MESSAGE_LIMIT:] or f"it printed nothing and exited {result.code}"


def check_ran(name: str, result: Result, reply: Reply) -> None:
    """Raise unless the program started, and ended within its limits."""
    if result.code == EXIT_NOT_FOUND and not result.seconds:
        raise AgentError("missing", result.error_text, reply)
    if result.stopped == "deadline":
        raise AgentError("timed-out", f"{name} timed out after {result.seconds:.0f}s", reply)
    if result.stopped == "output":
        raise AgentError("failed", f"{name} printed more than its output limit", reply)
