"""The results of cycles, for a terminal and as Markdown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from togi.report.markdown import inline, table
from togi.report.terminal import safe
from togi.report.text import Line, sandbox_lines
from togi.verdict import SCHEMA_VERSION, Report
from togi.workflows.cycle.records import Records
from togi.workflows.cycle.results import Metrics, Row

_HISTORY_ROWS, _RECENT_ROWS = 60, 5
_BAR_WIDTH = 30
_STYLES = {"keep": "green", "discard": "red", "crash": "yellow", "skip": "dim"}
_TALLY = {"keep": "kept", "discard": "discarded", "crash": "crashed", "skip": "skipped"}
_AGENT_COLUMNS = ("agent", "level", "trust", "tasks", "mean", "kept", "trend")


@dataclass(frozen=True)
class CycleStats:
    """The numbers behind `togi cycle status` and the dashboard."""

    records: Records
    rows: list[Row]
    metrics: Metrics

    @classmethod
    def of(cls, records: Records) -> "CycleStats":
        rows = records.results.rows()
        return cls(records, rows, records.metrics(rows))

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys([*self.records.agents, *self.metrics.agents]))

    @property
    def title(self) -> str:
        return (self.records.config and self.records.config.name) or "togi cycles"

    def as_json(self) -> dict[str, object]:
        metrics = self.metrics
        return {
            "schema_version": SCHEMA_VERSION,
            "cycles": metrics.cycles,
            "scored": metrics.tasks,
            "kept": metrics.successes,
            "success_rate": metrics.success_rate,
            "mean_score": metrics.mean_score,
            "threshold": self.records.threshold,
            "agents": [self._card(name) for name in self.agents],
            "history": [row._asdict() for row in self.rows[-_HISTORY_ROWS:]],
        }

    def _card(self, name: str) -> dict[str, object]:
        record, agent = self.metrics.record_of(name), self.records.agents.get(name)
        shown = ("level", "trust", "demoted", "tasks", "mean", "success_rate", "trend")
        return {
            "name": name,
            "adapter": agent and agent.adapter,
            "model": agent and agent.model,
            **{key: getattr(record, key) for key in shown},
        }


def run_lines(report: Report) -> Iterator[Line]:
    tally = report.details.get("cycles", {})
    counts = ", ".join(
        f"{tally[status]} {word}" for status, word in _TALLY.items() if status in tally
    )
    said = "; ".join(filter(None, [counts, report.reason]))
    yield f"togi: {report.verdict}: {said}", "red" if report.exit_code else "green"
    yield from ((f"note: {note}", None) for note in report.notes)
    yield from sandbox_lines(report.sandbox) if report.sandbox else ()
    yield from ((f"kept work is on {name}", None) for name in report.details.get("branches", ()))
    if tally:
        yield f"results are in {report.details['output']}", "dim"
    if report.holds_work:
        yield f"next: `togi land {report.run_id}` lands the kept work", "bold"


def status_lines(stats: CycleStats) -> Iterator[Line]:
    yield stats.title, "bold"
    yield from ((line, None) for line in _totals(stats))
    if stats.agents:
        yield "", None
        yield from _aligned([_AGENT_COLUMNS, *_agent_cells(stats)])
    if not stats.rows:
        return
    yield "", None
    yield from _aligned([Row._fields[1:], *(_cells(r)[1:] for r in stats.rows[-_RECENT_ROWS:])])
    yield "", None
    yield f"score history (| marks the threshold, {stats.records.threshold:g})", "bold"
    mark = round(stats.records.threshold / 10 * _BAR_WIDTH)
    for row in stats.rows[-_HISTORY_ROWS:]:
        bar = ("#" * round(min(row.score, 10) / 10 * _BAR_WIDTH)).ljust(_BAR_WIDTH)
        line = f"{row.cycle:>5} {bar[:mark]}|{bar[mark:]} {row.score:>4.1f} {row.status:8}"
        yield line + safe(row.task), _STYLES[row.status]


def markdown(stats: CycleStats) -> str:
    sections = [
        f"# {inline(stats.title)}",
        "## Summary",
        "\n".join(f"- {line}" for line in _totals(stats)),
        "## Agents",
        table(_AGENT_COLUMNS, _agent_cells(stats)),
        "## Results",
        table(Row._fields, [_cells(row) for row in stats.rows]),
    ]
    return "\n\n".join(sections) + "\n"


def _totals(stats: CycleStats) -> Iterator[str]:
    metrics = stats.metrics
    kept = f"{metrics.successes} kept ({metrics.success_rate:.0%})"
    yield f"cycles: {metrics.cycles}, of which {metrics.tasks} scored and {kept}"
    if scores := [row.score for row in stats.rows if row.is_scored]:
        yield f"scores: min {min(scores):.1f}, mean {metrics.mean_score:.1f}, max {max(scores):.1f}"


def _agent_cells(stats: CycleStats) -> list[Sequence[str]]:
    records = {name: stats.metrics.record_of(name) for name in stats.agents}
    return [
        (
            name,
            record.level + " (demoted)" * record.demoted,
            f"{record.trust:.2f}",
            str(record.tasks),
            f"{record.mean:.1f}" if record.tasks else "-",
            f"{record.success_rate:.0%}" if record.tasks else "-",
            record.trend or "-",
        )
        for name, record in records.items()
    ]


def _cells(row: Row) -> list[str]:
    return [f"{cell:.1f}" if name == "score" else str(cell) for name, cell in row._asdict().items()]


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[Line]:
    shown = [list(map(safe, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for at, row in enumerate(shown):
        yield "  ".join(map(str.ljust, row, widths)).rstrip(), None if at else "bold"
