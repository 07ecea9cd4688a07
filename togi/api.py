"""The parts of togi that can be used alone from Python. Nothing else in the package is public."""

from collections.abc import Sequence
from pathlib import Path

from togi.errors import TogiError, UsageError
from togi.finding import Finding
from togi.git.base import Target
from togi.git.repository import Repository
from togi.verdict import Report
from togi.workflows.check import check
from togi.workflows.cycle.delegation import Delegation
from togi.workflows.cycle.ratchet import Decision, Ratchet, read_score
from togi.workflows.cycle.results import Metrics, Results, Row
from togi.workflows.cycle.trust import AgentRecord, Bar, TrustPolicy
from togi.workflows.run_config import Options
from togi.workflows.session import run_workflow

__all__ = [
    "AgentRecord",
    "Bar",
    "Decision",
    "Delegation",
    "Finding",
    "Metrics",
    "Ratchet",
    "Report",
    "Results",
    "Row",
    "TogiError",
    "TrustPolicy",
    "judge",
    "read_score",
]


def judge(
    folder: str | Path = ".",
    *,
    ref: str | None = None,
    base: str | None = None,
    gates: Sequence[str] = (),
) -> Report:
    """Judge `ref`, or HEAD, against its merge-base, as `togi run --report-only` does."""
    if not Path(folder).is_dir():
        raise UsageError(f"{folder} is not a folder")
    repository = Repository.find(Path(folder).absolute())
    try:
        target = Target.named(repository, ref) if ref else None
        options = Options(base=base, gates=tuple(gates))
        return run_workflow("check", check, options, repository=repository, target=target)
    finally:
        repository.close()
