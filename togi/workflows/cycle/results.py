"""results.tsv, the one record of what cycles did, and the metrics that follow from it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from togi.state.files import append_line, write_whole
from togi.state.outcomes import Outcome
from togi.state.schema import decode, validate
from togi.workflows.cycle.trust import AgentRecord, TrustPolicy

Status = Literal["keep", "discard", "crash", "skip"]

SYSTEM = "system"  # the agent of a row that nobody is scored for
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class Row(NamedTuple):
    timestamp: str
    cycle: int
    task: str
    agent: str
    score: float
    status: Status
    description: str

    @property
    def is_scored(self) -> bool:
        return self.status in ("keep", "discard")


@dataclass
class Metrics:
    policy: TrustPolicy = field(default_factory=TrustPolicy)
    cycles: int = 0
    tasks: int = 0
    successes: int = 0
    total_score: float = 0
    agents: dict[str, AgentRecord] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        rows: Iterable[Row],
        policy: TrustPolicy | None = None,
        elsewhere: Iterable[Outcome] = (),
    ) -> "Metrics":
        """What happened `elsewhere` counts for its agents, and not in the totals."""
        metrics, outcomes = cls(policy or TrustPolicy()), list(elsewhere)
        for row in rows:
            metrics.cycles = max(metrics.cycles, row.cycle)
            if row.is_scored:
                kept = row.status == "keep"
                metrics.tasks += 1
                metrics.successes += kept
                metrics.total_score += row.score
                outcomes.append(Outcome(row.timestamp, row.agent, row.score, kept))
        for outcome in sorted(outcomes, key=lambda outcome: outcome.time):
            if outcome.agent not in metrics.agents:
                metrics.agents[outcome.agent] = AgentRecord(metrics.policy)
            metrics.agents[outcome.agent].add(outcome.score, kept=outcome.kept)
        return metrics

    def record_of(self, agent: str) -> AgentRecord:
        return self.agents.get(agent) or AgentRecord(self.policy)

    @property
    def success_rate(self) -> float:
        return self.successes / (self.tasks or 1)

    @property
    def mean_score(self) -> float:
        return self.total_score / (self.tasks or 1)

    def as_json(self) -> dict[str, Any]:
        """With Toryo's keys."""
        return {
            "cyclesCompleted": self.cycles,
            "totalTasks": self.tasks,
            "successRate": self.success_rate,
            "successCount": self.successes,
            "agents": {
                name: {
                    "agentId": name,
                    "tasksCompleted": record.tasks,
                    "avgScore": record.mean,
                    "scores": record.scores,
                    "successRate": record.success_rate,
                    "successCount": record.successes,
                }
                for name, record in self.agents.items()
            },
        }


class Results:
    """The records in an output folder. Rows are only ever added."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.path = self.folder / "results.tsv"

    def rows(self) -> list[Row]:
        if not self.path.exists():
            return []
        lines = decode(self.path.read_bytes(), self.path).split("\n")
        cells = (line.removesuffix("\r").split("\t", len(Row._fields) - 1) for line in lines)
        # A row that lacks columns is one that a kill or a full disk cut short.
        whole = {
            f"line {number}": row
            for number, row in enumerate(cells, 1)
            if len(row) == len(Row._fields) and tuple(row) != Row._fields
        }
        return list(validate(dict[str, Row], whole, self.path).values())

    def append(self, row: Row) -> None:
        if not self.path.exists():
            write_whole(self.path, "\t".join(Row._fields).encode() + b"\n")
        cells = row._asdict() | {"score": f"{row.score:.1f}"}
        append_line(self.path, "\t".join(one_line(str(cell)) for cell in cells.values()))

    def publish(self, metrics: Metrics) -> None:
        """metrics.json is for other programs: togi works from the rows."""
        write_whole(self.folder / "metrics.json", json.dumps(metrics.as_json(), indent=2).encode())


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
