"""What remains to do once a cycle's work is kept, stored so that the next run can finish it."""

import json
from dataclasses import dataclass
from pathlib import Path

from togi.git.repository import Repository
from togi.state.files import write_whole
from togi.state.schema import plain, read_json, refuse_newer, validate
from togi.workflows.cycle.result_branch import ResultBranch
from togi.workflows.cycle.results import Results, Row


@dataclass(frozen=True)
class PendingKeep:
    row: Row
    branch: str | None = None
    old: str | None = None
    new: str = ""
    staged: Path | None = None  # while this patch exists, the work is not yet kept
    version: int = 1

    def store(self, results: Results) -> None:
        write_whole(_path(results), json.dumps(plain(self)).encode())

    def complete(self, repository: Repository, results: Results) -> None:
        """Safe to repeat. A branch that someone else has moved is left as it is."""
        if not (self.staged and self.staged.exists()):
            if all(row.cycle != self.row.cycle for row in results.rows()):
                results.append(self.row)
            if self.branch and repository.commit_id(self.new):
                branch = ResultBranch(repository, self.branch)
                if branch.tip() == self.old:
                    branch.move(self.old, self.new)
        _path(results).unlink()


def finish_pending_keep(repository: Repository, results: Results) -> None:
    if (path := _path(results)).exists():
        stored = read_json(path.read_bytes(), path)
        refuse_newer(stored, path)
        validate(PendingKeep, stored, path).complete(repository, results)


def _path(results: Results) -> Path:
    return results.folder / ".promised.json"
