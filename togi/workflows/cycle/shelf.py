"""Where kept work accumulates, and how it gets there so that a kill loses nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from togi.errors import Blocked
from togi.git.landing import commit_patch, require_identity
from togi.state.files import write_whole
from togi.state.ledger import Ledger, Run, Work
from togi.state.schema import plain
from togi.workflows.cycle.branches import shared_branch, task_branch
from togi.workflows.cycle.promise import Promise
from togi.workflows.cycle.prose import slug
from togi.workflows.cycle.result_branch import TIP_TRAILER, ResultBranch, is_ancestor, tips_in
from togi.workflows.cycle.results import Results, Row, one_line
from togi.workflows.cycle.specs import Task
from togi.workflows.land import rebased
from togi.workflows.patching import patched
from togi.workflows.session import Session

_LISTED_IN_MESSAGE = 50


@dataclass(eq=False)
class Strand:
    """One line of work. Its next cycle starts from `commit`."""

    commit: str
    branch: ResultBranch | None = None
    tip: str | None = None  # where the branch points


class Shelf:
    """The run's patch, which `togi land` takes, holds every strand that fits with the others."""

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
        self._landable: list[Strand] = []
        self._whole = self._head  # the commit that holds their work
        self._carried: Run | None = None
        source = session.target.branch
        if strategy == "branch-per-task":
            self._strands = {t.id: self._on_branch(task_branch(source, t.id)) for t in tasks}
        else:
            unbranched = strategy == "none"
            one = self._in_patches() if unbranched else self._on_branch(shared_branch(source))
            self._strands = {task.id: one for task in tasks}

    @property
    def branches(self) -> list[str]:
        return [strand.branch.name for strand in self._with_work() if strand.branch]

    def start_of(self, task: Task) -> str:
        return self._strands[task.id].commit

    def keep(self, task: Task, snapshot: str, row: Row) -> None:
        """Store the work, then the row, and then move the branch."""
        session, strand = self._session, self._strands[task.id]
        patch = session.runner.change(strand.commit, snapshot).patch()
        stored = self._results.folder / f"patches/cycle-{row.cycle}-{slug(task.id)}.patch"
        write_whole(stored, patch)
        summary = one_line(f"cycle {row.cycle}: {task.title} ({row.score:.1f}/10, {row.agent})")
        self._listed.append(f"- {summary}")
        all_fitted = self._landable == self._with_work()
        if strand.branch:
            message = f"togi {summary}\n\n{row.description}\n\nTogi-Run: {session.run.id}\n"
            commit = commit_patch(session.repository, strand.commit, patch, message)
            promise = Promise(row, strand.branch.name, strand.tip, commit)
            strand.commit = strand.tip = commit
        else:
            promise, strand.commit = Promise(row), snapshot
        # With several strands this waits until they are judged together, which takes long.
        alone = self._with_work() == [strand]
        if alone:
            self._offer([strand], strand.commit, promise)
        else:
            promise.store(self._results)
        promise.fulfil(session.repository, self._results)
        if strand.branch and strand.branch.tip() != strand.tip:
            raise Blocked(f"{strand.branch.name} was moved meanwhile; this cycle is in {stored}")
        if not alone:
            self._offer_together(patch if all_fitted else None)

    def _on_branch(self, name: str) -> Strand:
        require_identity(self._session.repository)
        branch = ResultBranch(self._session.repository, name)
        branch.require_idle()
        tip = branch.tip()
        strand = Strand(branch.caught_up(tip, self._head), branch, tip)
        if strand.commit != self._head:
            self._session.run.emit("cycle:carry", f"carrying on from the work on {name}")
        return strand

    def _in_patches(self) -> Strand:
        self._carried = next(
            (run for run, work in self._earlier() if not tips_in(work.message)), None
        )
        commit = self._carried and rebased(self._session, self._carried)
        if self._carried and commit:
            self._session.run.emit(
                "cycle:carry", f"carrying on from the work of {self._carried.id}"
            )
        return Strand(commit or self._head)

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

    def _with_work(self) -> list[Strand]:
        return [s for s in dict.fromkeys(self._strands.values()) if s.commit != self._head]

    def _offer_together(self, gained: bytes | None) -> None:
        """`gained` is all that the run's patch lacks, if that is only the last cycle's work."""
        self._session.start_clock()
        strands = self._with_work()
        whole = patched(self._session.runner, self._whole, gained) if gained else None
        if whole is None:
            strands, whole = self._joined(judge_each=False)
        if len(strands) > 1 and self._objections(whole):
            strands, whole = self._joined(judge_each=True)
        self._offer(strands, whole)

    def _joined(self, judge_each: bool) -> tuple[list[Strand], str]:
        """The strands that fit with those before them, and a commit with their work."""
        runner, whole, fitting = self._session.runner, self._head, list[Strand]()
        for strand in self._with_work():
            joined = patched(runner, whole, runner.change(self._head, strand.commit).patch())
            if joined and not (judge_each and fitting and self._objections(joined)):
                whole, fitting = joined, [*fitting, strand]
        return fitting, whole

    def _offer(self, strands: list[Strand], commit: str, promise: Promise | None = None) -> None:
        """Make this the run's work, and release the earlier runs that it makes needless."""
        session, self._landable, self._whole = self._session, strands, commit
        tips = [strand.tip for strand in strands if strand.tip]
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
        if promise:
            self._keep_with(promise, work, patch)
        session.run.keep(work, patch)
        for run, _ in replaced:
            run.release()

    def _keep_with(self, promise: Promise, work: Work, patch: bytes) -> None:
        """One rename keeps the work and makes the promise binding, so no kill parts them."""
        run = self._session.run
        staged = run.patch_path.with_name("staged.patch")
        write_whole(staged, patch)
        if not run.holds_work:
            run.keep(work, b"")  # a patch cannot land without this record
        replace(promise, staged=staged).store(self._results)
        staged.replace(run.patch_path)

    def _holds(self, tips: list[str], run: Run, work: Work) -> bool:
        if theirs := tips_in(work.message):
            repository = self._session.repository
            return all(any(is_ancestor(repository, old, tip) for tip in tips) for old in theirs)
        return self._carried is not None and run.id == self._carried.id

    def left_out(self) -> list[str]:
        """The branches whose work the run's patch lacks."""
        apart = (s for s in self._with_work() if self._landable and s not in self._landable)
        return [strand.branch.name for strand in apart if strand.branch]

    def _message(self, tips: list[str]) -> str:
        trailers = [f"Togi-Run: {self._session.run.id}", *(TIP_TRAILER + tip for tip in tips)]
        listed = "\n".join(self._listed[-_LISTED_IN_MESSAGE:])
        return (
            "\n\n".join(["togi: Land the work that cycles kept", listed, "\n".join(trailers)])
            + "\n"
        )
