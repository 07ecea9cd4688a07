"""Coverage profiles, as `go test -coverprofile` writes them."""

import re
from typing import NamedTuple

_ROW = re.compile(r"(?m)^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$")


class Block(NamedTuple):
    file: str  # the package's import path, then the file's name
    start: tuple[int, int]  # line and byte column, both from 1
    end: tuple[int, int]
    ran: bool


def read_profile(text: str) -> list[Block]:
    return [
        Block(file, (int(line), int(column)), (int(end), int(end_column)), count != "0")
        for file, line, column, end, end_column, count in _ROW.findall(text)
    ]
