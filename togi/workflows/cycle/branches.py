"""The names of the branches that cycles make, and what becomes of them when work is discarded."""

from collections.abc import Iterator

from togi.errors import Blocked
from togi.git.repository import Repository
from togi.state.ledger import Work
from togi.workflows.cycle.reply_text import distinct_slug
from togi.workflows.cycle.result_branch import is_ancestor, result_branches, tips_in


def shared_branch(source: str | None) -> str:
    return _name("cycles", source)


def task_branch(source: str | None, task: str) -> str:
    return f"{_name('tasks', source)}/{distinct_slug(task)}"


def discard_branches(repository: Repository, work: Work) -> Iterator[str]:
    """Delete the branches that hold only this work, and yield a line about each branch.

    Otherwise the next run would bring the work back.
    """
    tips, names = tips_in(work.message), (_name(kind, work.branch) for kind in ("cycles", "tasks"))
    for branch, tip in result_branches(repository, *names).items():
        try:
            if tip in tips or any(is_ancestor(repository, tip, ours) for ours in tips):
                branch.delete(tip)
                yield f"deleted {branch.name}, which was at {tip[:12]}"
            elif any(is_ancestor(repository, ours, tip) for ours in tips):
                raise Blocked("it has later commits")
        except Blocked as why:
            yield f"{branch.name} stays, and the next cycles carry on from it: {why}"


def _name(kind: str, source: str | None) -> str:
    return f"togi/{kind}/{distinct_slug(source or 'detached')}"
