"""What the page shows, read from the records and the ledger that other processes write."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from togi.errors import UsageError
from togi.events import Event
from togi.report.cycle import CycleStats
from togi.report.runs import UNATTENDED
from togi.state.ledger import Ledger, Run
from togi.state.outcomes import outcomes_path
from togi.state.schema import plain
from togi.workflows.cycle.records import Records
from togi.workflows.cycle.results import Row

Json = dict[str, Any]

PAGE_ROWS = 15
_RUNS_LISTED = 100
_SHOWN_OF_A_RUN = 300
_BACKLOG_BYTES, _BACKLOG_RUNS, _BACKLOG_EVENTS = 1 << 16, 5, 200
_CHATTER = ("gate:", "suite:", "prepare:")


class PageData:
    def __init__(self, name: str, records: Records) -> None:
        self.name, self.records = name, records
        self.ledger = Ledger(records.state)
        self._stats = functools.lru_cache(maxsize=1)(lambda _: CycleStats.of(records))

    def stamp(self) -> object:
        """Changes whenever the records do."""
        files = (self.records.results.path, outcomes_path(self.records.state))
        return tuple((s.st_mtime_ns, s.st_size) for s in (f.stat() for f in files if f.exists()))

    def overview(self) -> Json:
        return {"name": self.name, **self._stats(self.stamp()).as_json()}

    def results(self, column: str, descending: bool, page: int) -> Json:
        """One page, so that the browser's work does not grow with the history."""
        if column not in Row._fields:
            raise UsageError(f"there is no column {column!r}")
        rows = self._stats(self.stamp()).rows[::-1]  # the newest first, among equals
        rows = sorted(rows, key=lambda row: getattr(row, column), reverse=descending)
        shown = rows[page * PAGE_ROWS :][:PAGE_ROWS]
        return {"total": len(rows), "size": PAGE_ROWS, "rows": [row._asdict() for row in shown]}

    def runs(self) -> list[Json]:
        summaries = map(_summary, self.ledger.runs()[:_RUNS_LISTED])
        return [run for run in summaries if run["kind"] not in UNATTENDED]

    def run(self, name: str) -> Json:
        run, attempts, counts = self.ledger.find(name), dict[str, Json](), []
        cycle = None
        for event, _ in run.events():
            data = event.data
            if event.type in ("attempt:start", "attempt:finish"):
                attempts[data["attempt"]] = {**data, "cycle": cycle, "time": event.time}
            elif event.type == "cycle:start":
                cycle = f"cycle {data['cycle']}, {data['task']}"
            elif event.type == "review:complete":
                reviewed = attempts.get(data["attempt"], {})
                reviewed.update(score=data["score"], feedback=data["feedback"])
            elif event.type == "findings:count":
                counts.append(data["count"])
        report = run.report()
        findings = report.findings if report else []
        return _summary(run) | {
            "gates": plain(report.gates) if report else [],
            "notes": report.notes if report else [],
            "findings": plain(findings[:_SHOWN_OF_A_RUN]),
            "findings_total": len(findings),
            "attempts": list(attempts.values())[-_SHOWN_OF_A_RUN:],
            "counts": counts[-_SHOWN_OF_A_RUN:],
        }

    def diff(self, name: str, attempt: str) -> str:
        diffs = (self.ledger.find(name).folder / "attempts").glob("*.diff")
        for path in (path for path in diffs if path.stem == attempt):
            return path.read_text(errors="replace")
        raise UsageError("this attempt left no diff")


class EventFollower:
    """The events of every run, from a little before now on."""

    def __init__(self, page_data: PageData) -> None:
        self._page_data = page_data
        self._offsets: dict[str, int] = {}
        self._seen: object = None
        for age, run in enumerate(page_data.ledger.runs()):
            with contextlib.suppress(FileNotFoundError):
                size = (run.folder / "events.jsonl").stat().st_size
                self._offsets[run.id] = max(0, size - _BACKLOG_BYTES * (age < _BACKLOG_RUNS))

    def news(self) -> Json | None:
        """The update for the page, or None while nothing has changed."""
        runs, before = self._page_data.ledger.runs(), dict(self._offsets)
        events = sorted(
            (e for run in runs[::-1] for e in self._fresh(run)), key=lambda e: e["time"]
        )
        # A kill writes no event, and shows only in the lock.
        seen, self._seen = self._seen, (self._page_data.stamp(), [r.id for r in runs if r.is_live])
        unchanged = (seen, before) == (self._seen, self._offsets)
        return None if unchanged else {"events": events[-_BACKLOG_EVENTS:]}

    def _fresh(self, run: Run) -> Iterator[Json]:
        for event, offset in run.events(self._offsets.get(run.id, 0)):
            self._offsets[run.id] = offset
            if said := _words_for(event):
                yield {
                    "run": run.id,
                    "time": event.time,
                    "type": event.type,
                    "said": said,
                    "tone": _outcome_in(event),
                }


def _words_for(event: Event) -> str:
    data = event.data
    if event.type.startswith(_CHATTER) or data.get("kind") in UNATTENDED:
        return ""
    if event.type == "run:start":
        return f"a {data['kind']} run began"
    if event.type == "run:finish":
        return f"the {data['kind']} run ended: {data['verdict']}"
    return event.message


def _outcome_in(event: Event) -> str | None:
    if event.type == "attempt:finish":
        return "kept" if event.data["kept"] else "refused"
    return event.data.get("verdict" if event.type == "run:finish" else "status")


def _summary(run: Run) -> Json:
    live = run.is_live  # asked first, since a run stores its report before it lets go
    stored = [path.stat().st_mtime_ns for path in run.folder.glob("report.json")]
    ending = _ending(run.folder, stored[0]) if stored else {}
    return {
        "id": run.id,
        "kind": run.kind,
        "holds_work": run.holds_work,
        "started": next((event.time for event, _ in run.events()), ""),
        "state": "running" if live else "killed",
        **ending,
    }


@functools.lru_cache(maxsize=_RUNS_LISTED)
def _ending(folder: Path, _written: int) -> Json:
    """Remembered, as the page asks for every run again after each event."""
    try:
        report = Run(folder).report()
    except UsageError as error:
        return {"state": "unreadable", "reason": str(error)}
    if report is None:
        return {}
    return {
        "state": report.verdict,
        "reason": report.reason,
        "ref": report.diff and report.diff.ref,
        "blocking": report.counts.get("blocking", 0),
    }
