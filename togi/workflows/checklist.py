"""A row of what `togi doctor` and `togi cycle check` print."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    subject: str
    state: Literal["ok", "note", "problem"]
    detail: str
