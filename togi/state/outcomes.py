"""trust.jsonl: whether each attempt of a fix, a seal or a build was kept."""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from togi.events import timestamp
from togi.state.files import append_line
from togi.state.schema import refuse_newer

CYCLE_ROLE = "execute"  # a cycle's attempts are scored by its review instead
TOP_SCORE = 10.0
_VERSION = 1


class Outcome(NamedTuple):
    time: str
    agent: str
    score: float
    kept: bool


def record_attempt(state: Path, agent: str, role: str, *, kept: bool) -> None:
    if role != CYCLE_ROLE:
        line = {
            "version": _VERSION,
            "time": timestamp(),
            "agent": agent,
            "role": role,
            "kept": kept,
        }
        append_line(outcomes_path(state), json.dumps(line))


def outcomes_path(state: Path) -> Path:
    return state / "trust.jsonl"


def recorded_outcomes(state: Path) -> list[Outcome]:
    """No review scores these attempts, so a kept one counts as 10 and a refused one as 0."""
    outcomes = []
    with contextlib.suppress(FileNotFoundError), open(outcomes_path(state), "rb") as file:
        for line in file:
            with contextlib.suppress(ValueError):  # a line that a kill cut short
                entry = json.loads(line)
                refuse_newer(entry, file.name, newest=_VERSION)
                kept = entry["kept"]
                outcomes.append(Outcome(entry["time"], entry["agent"], TOP_SCORE * kept, kept))
    return outcomes
