"""Writing Markdown. Text from files, tools and agents stays text."""

import re
from collections.abc import Iterable, Sequence

from togi.report.terminal import safe


def inline(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&!#~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", safe(" ".join(text.split())))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *(map(inline, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def fenced(text: str) -> str:
    return code("\n".join(map(safe, text.strip().split("\n"))), "text")


def code(text: str, language: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"
