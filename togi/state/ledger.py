"""The record of each run: an append-only event stream, a report, and any work that it kept."""

import contextlib
import json
import os
import shutil
import threading
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from togi.errors import UsageError
from togi.events import Event, Listener, timestamp
from togi.record import Record
from togi.state.files import append_line, is_locked, locked, names_in, private_folder, write_whole
from togi.state.schema import plain, read_json, refuse_newer, validate
from togi.verdict import SCHEMA_VERSION, Report

T = TypeVar("T")

RUNS_KEPT = 20  # of each kind, besides those that hold work


class Work(Record):
    """What a run that changes code started from: enough to land its patch, or to resume it."""

    schema_version: int = SCHEMA_VERSION
    kind: str
    branch: str | None
    head: str
    message: str = ""
    options: dict[str, Any] = {}


class Run:
    """One run's folder. Anyone may read it while its owner writes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self.listeners: list[Listener] = []
        self._emitting = threading.RLock()

    @property
    def patch_path(self) -> Path:
        return self.folder / "kept.patch"

    def emit(self, type: str, message: str = "", /, **data: Any) -> None:
        event = Event(type, message, plain(data), timestamp())
        with self._emitting:
            append_line(self.folder / "events.jsonl", json.dumps(event._asdict()))
            for listener in self.listeners:
                listener(event)

    def events(self, offset: int = 0) -> Iterator[tuple[Event, int]]:
        """Each whole event from a byte offset on, with the offset that follows it."""
        with contextlib.suppress(FileNotFoundError), open(self.folder / "events.jsonl", "rb") as f:
            f.seek(offset)
            for line in f:
                offset += len(line)
                # A line that a kill or a full disk cut short is no event.
                with contextlib.suppress(ValueError):
                    if line.endswith(b"\n"):
                        yield Event(**json.loads(line)), offset

    @property
    def kind(self) -> str:
        return next((str(event.data.get("kind")) for event, _ in self.events()), "")

    @property
    def is_live(self) -> bool:
        return is_locked(self.folder / "lock")

    @property
    def state(self) -> str:
        """Its verdict, or why it has none."""
        ends = [event.data["verdict"] for event, _ in self.events() if event.type == "run:finish"]
        return str(ends[-1]) if ends else "running" if self.is_live else "killed"

    def save(self, name: str, data: bytes) -> str:
        write_whole(self.folder / name, data, durable=False)
        return name

    def finish(self, report: Report) -> None:
        report.finished_at = timestamp()
        self.save("report.json", json.dumps(plain(report), indent=2).encode())
        self.emit("run:finish", kind=report.kind, verdict=report.verdict, reason=report.reason)

    def report(self) -> Report | None:
        return self._record(Report, "report.json")

    def work(self) -> Work | None:
        return self._record(Work, "work.json")

    def keep(self, work: Work, patch: bytes) -> None:
        """Store verified work as a patch on `work.head`. It stays until `release`."""
        write_whole(
            self.folder / "work.json", json.dumps(plain(work), indent=2, default=str).encode()
        )
        if patch:
            write_whole(self.patch_path, patch)
        else:
            self.patch_path.unlink(missing_ok=True)

    @property
    def holds_work(self) -> bool:
        return self.patch_path.exists()

    def release(self) -> None:
        """The work has landed, moved to another run or been discarded."""
        self.patch_path.unlink(missing_ok=True)
        (self.folder / "work.json").unlink(missing_ok=True)

    def _record(self, kind: type[T], name: str) -> T | None:
        path = self.folder / name
        try:
            data = read_json(path.read_bytes(), path)
        except FileNotFoundError:
            return None
        refuse_newer(data, path, newest=SCHEMA_VERSION, key="schema_version")
        return validate(kind, data, path)


class Ledger:
    """Every run of one repository."""

    def __init__(self, state: Path) -> None:
        self.folder = state / "runs"

    @contextlib.contextmanager
    def start(self, kind: str, listeners: Iterable[Listener] = ()) -> Iterator[Run]:
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        moment = datetime.fromtimestamp(seconds, UTC)
        name = f"{moment:%Y%m%dT%H%M%S}.{nanoseconds:09}Z-{os.urandom(2).hex()}"
        run = Run(private_folder(self.folder / name))
        run.listeners += listeners
        with locked(run.folder / "lock"):
            run.emit("run:start", kind=kind, schema_version=SCHEMA_VERSION)
            yield run
        self._prune(kind)

    def runs(self) -> list[Run]:
        """Newest first."""
        names = sorted(names_in(self.folder), reverse=True)
        return [Run(self.folder / name) for name in names if name[0].isdigit()]

    def reports(self) -> Iterator[Report]:
        """Newest first, passing over any that cannot be read."""
        for run in self.runs():
            with contextlib.suppress(UsageError):
                if report := run.report():
                    yield report

    def find(self, name: str) -> Run:
        """The run whose id starts or ends with `name`."""
        found = [run for run in self.runs() if run.id.startswith(name) or run.id.endswith(name)]
        if len(found) != 1:
            problem = f"{len(found)} runs match" if found else "no run matches"
            raise UsageError(f"{problem} {name!r}; `togi status --all` lists them")
        return found[0]

    def _prune(self, kind: str) -> None:
        runs = self.runs()
        if len(runs) <= RUNS_KEPT:
            return
        for run in [run for run in runs if run.kind in (kind, "")][RUNS_KEPT:]:
            if not run.holds_work and not run.is_live:
                shutil.rmtree(run.folder, ignore_errors=True)
