"""Where kept work accumulates, and how it gets there so that a kill loses nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from togi.errors import Blocked
from togi.git.landing import commit_patch, require_identity
from togi.state.files import write_whole
from togi.state.ledger import Ledger, Run, Work
from togi.state.schema import plain
from togi.workflows.cycle.branches import shared_branch, task_branch
from togi.workflows.cycle.pending_keep import PendingKeep
from togi.workflows.cycle.reply_text import slug
from togi.workflows.cycle.result_branch import TIP_TRAILER, ResultBranch, is_ancestor, tips_in
from togi.workflows.cycle.results import Results, Row, one_line
from togi.workflows.cycle.specs import Task
from togi.workflows.land import rebased
from togi.workflows.patching import patched
from togi.workflows.session import Session

_LISTED_IN_MESSAGE = 50


@dataclass(eq=False)
class WorkLine:
    """One line of work. Its next cycle starts from `commit`."""

    commit: str
    branch: ResultBranch | None = None
    tip: str | None = None  # where the branch points


class KeptWork:
    """The run's patch, which `togi land` takes, holds each line of work that fits the others."""

    def __init__(
        self,
        session: Session,
        strategy: str,
        tasks: Sequence[Task],
        results: Results,
        objections: Callable[[str], Sequence[str]],
    ) -> None:
        self._session, self._results, self._objections = session, results, objections
        self._head = session.range.head
        self._listed: list[str] = []
        self._landable: list[WorkLine] = []
        self._whole = self._head  # the commit that holds their work
        self._carried: Run | None = None
        source = session.target.branch
        if strategy == "branch-per-task":
            self._work_lines = {t.id: self._on_branch(task_branch(source, t.id)) for t in tasks}
        else:
            unbranched = strategy == "none"
            one = self._in_patches() if unbranched else self._on_branch(shared_branch(source))
            self._work_lines = {task.id: one for task in tasks}

    @property
    def branches(self) -> list[str]:
        return [work_line.branch.name for work_line in self._with_work() if work_line.branch]

    def start_of(self, task: Task) -> str:
        return self._work_lines[task.id].commit

    def keep(self, task: Task, snapshot: str, row: Row) -> None:
        """Store the work, then the row, and then move the branch."""
        session, work_line = self._session, self._work_lines[task.id]
        patch = session.runner.change(work_line.commit, snapshot).patch()
        stored = self._results.folder / f"patches/cycle-{row.cycle}-{slug(task.id)}.patch"
        write_whole(stored, patch)
        summary = one_line(f"cycle {row.cycle}: {task.title} ({row.score:.1f}/10, {row.agent})")
        self._listed.append(f"- {summary}")
        all_fitted = self._landable == self._with_work()
        if work_line.branch:
            message = f"togi {summary}\n\n{row.description}\n\nTogi-Run: {session.run.id}\n"
            commit = commit_patch(session.repository, work_line.commit, patch, message)
            pending = PendingKeep(row, work_line.branch.name, work_line.tip, commit)
            work_line.commit = work_line.tip = commit
        else:
            pending, work_line.commit = PendingKeep(row), snapshot
        # With several lines of work, the patch waits until they are judged together.
        alone = self._with_work() == [work_line]
        if alone:
            self._store_patch([work_line], work_line.commit, pending)
        else:
            pending.store(self._results)
        pending.complete(session.repository, self._results)
        if work_line.branch and work_line.branch.tip() != work_line.tip:
            raise Blocked(f"{work_line.branch.name} was moved meanwhile; this cycle is in {stored}")
        if not alone:
            self._store_joined_patch(patch if all_fitted else None)

    def _on_branch(self, name: str) -> WorkLine:
        require_identity(self._session.repository)
        branch = ResultBranch(self._session.repository, name)
        branch.require_idle()
        tip = branch.tip()
        work_line = WorkLine(branch.caught_up(tip, self._head), branch, tip)
        if work_line.commit != self._head:
            self._session.run.emit("cycle:carry", f"carrying on from the work on {name}")
        return work_line

    def _in_patches(self) -> WorkLine:
        self._carried = next(
            (run for run, work in self._earlier() if not tips_in(work.message)), None
        )
        commit = self._carried and rebased(self._session.runner, self._session.range, self._carried)
        if self._carried and commit:
            self._session.run.emit(
                "cycle:carry", f"carrying on from the work of {self._carried.id}"
            )
        return WorkLine(commit or self._head)

    def _earlier(self) -> list[tuple[Run, Work]]:
        """The ended cycle runs that hold work for this branch, newest first."""
        runs = (run for run in Ledger(self._session.state).runs() if run.holds_work)
        return [
            (run, work)
            for run in runs
            if not run.is_live
            and (work := run.work())
            and (work.kind, work.branch) == ("cycle", self._session.target.branch)
        ]

    def _with_work(self) -> list[WorkLine]:
        return [s for s in dict.fromkeys(self._work_lines.values()) if s.commit != self._head]

    def _store_joined_patch(self, gained: bytes | None) -> None:
        """`gained` is all that the run's patch lacks, if that is only the last cycle's work."""
        self._session.start_clock()
        work_lines = self._with_work()
        whole = patched(self._session.runner, self._whole, gained) if gained else None
        if whole is None:
            work_lines, whole = self._joined(judge_each=False)
        if len(work_lines) > 1 and self._objections(whole):
            work_lines, whole = self._joined(judge_each=True)
        self._store_patch(work_lines, whole)

    def _joined(self, *, judge_each: bool) -> tuple[list[WorkLine], str]:
        """The lines that fit with those before them, and a commit with their work."""
        runner, whole, fitting = self._session.runner, self._head, list[WorkLine]()
        for work_line in self._with_work():
            joined = patched(runner, whole, runner.change(self._head, work_line.commit).patch())
            if joined and not (judge_each and fitting and self._objections(joined)):
                whole, fitting = joined, [*fitting, work_line]
        return fitting, whole

    def _store_patch(
        self, work_lines: list[WorkLine], commit: str, pending: PendingKeep | None = None
    ) -> None:
        """Make this the run's work, and release the earlier runs whose work it includes."""
        session, self._landable, self._whole = self._session, work_lines, commit
        tips = [work_line.tip for work_line in work_lines if work_line.tip]
        replaced = [(run, work) for run, work in self._earlier() if self._holds(tips, run, work)]
        inherited = (line for _, work in replaced[::-1] for line in work.message.split("\n"))
        self._listed[:0] = [line for line in inherited if line.startswith("- ")]
        # The target of notifications is a secret, and landing needs none.
        flags = {k: v for k, v in session.options.flags.items() if k != "notifications"}
        work = Work(
            kind="cycle",
            branch=session.target.branch,
            head=self._head,
            message=self._message(tips),
            options=plain(session.options.replace(flags=flags)),
        )
        patch = session.runner.change(self._head, commit).patch()
        if pending:
            self._keep_with(pending, work, patch)
        session.run.keep(work, patch)
        for run, _ in replaced:
            run.release()

    def _keep_with(self, pending: PendingKeep, work: Work, patch: bytes) -> None:
        """One rename stores the patch and commits `pending`, so a kill leaves both or neither."""
        run = self._session.run
        staged = run.patch_path.with_name("staged.patch")
        write_whole(staged, patch)
        if not run.holds_work:
            run.keep(work, b"")  # a patch cannot land without this record
        replace(pending, staged=staged).store(self._results)
        staged.replace(run.patch_path)

    def _holds(self, tips: list[str], run: Run, work: Work) -> bool:
        if theirs := tips_in(work.message):
            repository = self._session.repository
            return all(any(is_ancestor(repository, old, tip) for tip in tips) for old in theirs)
        return self._carried is not None and run.id == self._carried.id

    def left_out(self) -> list[str]:
        """The branches whose work the run's patch lacks."""
        apart = (s for s in self._with_work() if self._landable and s not in self._landable)
        return [work_line.branch.name for work_line in apart if work_line.branch]

    def _message(self, tips: list[str]) -> str:
        trailers = [f"Togi-Run: {self._session.run.id}", *(TIP_TRAILER + tip for tip in tips)]
        listed = "\n".join(self._listed[-_LISTED_IN_MESSAGE:])
        return (
            "\n\n".join(["togi: Land the work that cycles kept", listed, "\n".join(trailers)])
            + "\n"
        )
