"""Agents' replies: shortening them, and finding their fenced blocks."""

import re
from collections.abc import Iterator

from togi.finding import digest

_FENCE = re.compile(
    r"(?ms)^[ \t]*(?P<bar>`{3,}+|~{3,}+)(?P<info>[^\n`]*)\n"
    r"(?P<body>.*?)(?:^[ \t]*(?P=bar)[`~]*[ \t\r]*$|\Z)"
)
_OPENER = re.compile(
    r"(?i)(?:[ \t]*(?:[-=*_]{3,}|#+ *(?:summary|overview|introduction)\b.*"
    r"|(?:sure|certainly|of course|okay|here is|here's|here are|let me|i'll|i will)\b.{0,200})?\n)*"
)
_CUT = "\n[...]\n"
_SLUG_LENGTH = 60


def truncate(text: str, limit: int) -> str:
    """Drop a chatty opening and then, if need be, the middle."""
    if len(text) > limit and (opening := _OPENER.match(text)):
        text = text[opening.end() :]
    if len(text) <= limit:
        return text
    return text[: int(limit * 0.6)] + _CUT + text[len(text) - int(limit * 0.35) :]


def fences(text: str) -> Iterator[tuple[str, str]]:
    """Each block's language and content."""
    for block in _FENCE.finditer(text):
        yield next(iter(block["info"].lower().split()), ""), block["body"]


def without_fences(text: str) -> str:
    return _FENCE.sub("", text)


def slug(name: str) -> str:
    """Safe as one part of a path or of a branch's name."""
    return "-".join(re.findall(r"[a-z0-9_]+", name.lower()))[:_SLUG_LENGTH] or digest(name)[:8]


def distinct_slug(name: str) -> str:
    """Like `slug`, and different for different names."""
    return name if slug(name) == name else f"{slug(name)}-{digest(name)[:6]}"
