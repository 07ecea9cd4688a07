"""Reading the reply, the spending and the failure out of what an agent's program printed."""

import contextlib
import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from togi.state.schema import Closed
from togi.verdict import Usage

_MULTIPLES = {"k": 1e3, "M": 1e6}


@dataclass(frozen=True, kw_only=True)
class Pick(Closed):
    """Either `key` of each JSON object that agrees with `where`, or each match of `pattern`."""

    key: str | None = None
    where: dict[str, str | bool | int] = field(default_factory=dict)
    pattern: re.Pattern[str] | None = None

    def __post_init__(self) -> None:
        if (self.key is None) == (self.pattern is None):
            raise ValueError("give either `key` or `pattern`")


Picks = tuple[Pick, ...]


@dataclass(frozen=True, kw_only=True)
class Output(Closed):
    text: Picks = ()
    finished: Picks = ()
    error: Picks = ()
    status: Picks = ()
    stop_at: re.Pattern[str] | None = None
    usage_logs: tuple[str, ...] = ()
    input_tokens: Picks = ()
    output_tokens: Picks = ()
    cost_usd: Picks = ()


class Printed:
    """A program's output, as text and as the JSON objects that start a line in it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._records = list(_records(text))

    def all(self, picks: Sequence[Pick]) -> list[object]:
        return [value for pick in picks for value in self._values(pick)]

    def last(self, picks: Sequence[Pick]) -> str:
        said = (str(value).strip() for value in reversed(self.all(picks)))
        return next(filter(None, said), "")

    def usage(self, output: Output) -> Usage:
        picks = (output.input_tokens, output.output_tokens, output.cost_usd)
        sent, received, cost = (sum(map(_amount, self.all(each))) for each in picks)
        return Usage(input_tokens=round(sent), output_tokens=round(received), cost_usd=cost)

    def _values(self, pick: Pick) -> Iterator[object]:
        if pick.pattern:
            yield from (match[match.lastindex or 0] for match in pick.pattern.finditer(self._text))
        if pick.key:
            for record in self._records:
                if all(wanted in _follow(record, key) for key, wanted in pick.where.items()):
                    yield from _follow(record, pick.key)


def _records(text: str) -> Iterator[object]:
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r"^\{", text, re.MULTILINE):
        if start.start() >= end:
            with contextlib.suppress(ValueError, RecursionError):
                record, end = decoder.raw_decode(text, start.start())
                yield record


def _follow(record: object, key: str) -> list[object]:
    """The values at a dotted key, in which `*` stands for every member."""
    found = [record]
    for step in key.split("."):
        tables = (item for item in found if isinstance(item, dict))
        found = [value for table in tables for name, value in table.items() if step in (name, "*")]
    return [value for value in found if value is not None]


def _amount(value: object) -> float:
    """A count or a price, perhaps rounded as in "2.5k". Anything else counts for nothing."""
    text = str(value).replace(",", "")
    try:
        amount = float(text.rstrip("kM")) * _MULTIPLES.get(text[-1:], 1)
    except ValueError:
        return 0
    return amount if 0 < amount < math.inf else 0
