"""A branch of togi's own in the user's repository, moved without touching any checkout."""

from dataclasses import dataclass

from togi.errors import Blocked
from togi.git.change import Change
from togi.git.landing import checkout_of
from togi.git.repository import Repository
from togi.git.store import patched_tree
from togi.git.tree import Tree

# In the message of a landed commit, names each commit whose work it holds.
TIP_TRAILER = "Togi-Tip: "
_REFLOG_REASON = "togi cycle"


@dataclass(frozen=True)
class ResultBranch:
    repository: Repository
    name: str

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.name}"

    def tip(self) -> str | None:
        return self.repository.line("for-each-ref", "--format=%(objectname)", self._ref) or None

    def require_idle(self) -> None:
        if checkout := checkout_of(self.repository, self.name):
            raise Blocked(
                f"{self.name} is checked out in {checkout.root}; switch to another branch there"
            )

    def move(self, old: str | None, new: str) -> None:
        self.require_idle()
        logged = "--create-reflog", "-m", _REFLOG_REASON
        moved = self.repository.run("update-ref", *logged, self._ref, new, old or "", finish=True)
        if not moved.ok:
            raise Blocked(f"cannot move {self.name}: {moved.error_text.strip()}")

    def delete(self, tip: str) -> None:
        """Delete the branch, unless its reflog shows that anyone but togi moved it."""
        self.require_idle()
        walk = "--walk-reflogs", "--no-show-signature", "--format=%gs"
        if set(self.repository.line("log", *walk, self._ref, "--").split("\n")) != {_REFLOG_REASON}:
            raise Blocked("it may hold commits of your own")
        self.repository.output("update-ref", "-d", self._ref, tip)

    def caught_up(self, tip: str | None, head: str) -> str:
        """A commit with `head` and whatever of `tip` has not landed there. No ref moves."""
        repository = self.repository
        if tip is None or is_ancestor(repository, tip, head):
            return head
        if is_ancestor(repository, head, tip):
            return tip
        fork = self._last_landed(tip, head) or repository.run("merge-base", tip, head).text.strip()
        patch = Change(repository, fork or repository.empty_tree, tip).patch()
        tree = patched_tree(repository, head, patch)
        if tree is None:
            raise Blocked(
                f"the work on {self.name} conflicts with your branch as it is now; merge it "
                f"with `git merge {self.name}`, or drop it with `git branch -D {self.name}`"
            )
        if tree == Tree(repository, head).id:
            return head
        return repository.line("commit-tree", tree, "-p", tip, "-p", head, "-m", "togi: catch up")

    def _last_landed(self, tip: str, head: str) -> str | None:
        landed = (t for said in self.repository.messages(tip, head)[::-1] for t in tips_in(said))
        return next(
            (commit for commit in landed if is_ancestor(self.repository, commit, tip)), None
        )


def result_branches(repository: Repository, *names: str) -> dict[ResultBranch, str]:
    """The branches at or below these names, with their tips."""
    patterns = (f"refs/heads/{name}" for name in names)
    listed = repository.line(
        "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", *patterns
    )
    pairs = (line.rsplit(" ", 1) for line in listed.split("\n") if line)
    return {ResultBranch(repository, name): tip for name, tip in pairs}


def is_ancestor(repository: Repository, older: str, newer: str) -> bool:
    return repository.run("merge-base", "--is-ancestor", "--", older, newer).ok


def tips_in(message: str) -> list[str]:
    lines = message.split("\n")
    return [line.removeprefix(TIP_TRAILER) for line in lines if line.startswith(TIP_TRAILER)]
