"""A checkout of togi's own, outside the user's, at a path that stays the same between runs."""

import contextlib
import functools
import itertools
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from togi import process
from togi.errors import ToolError
from togi.git import store
from togi.git.history_copy import copy_history
from togi.git.identity import clone_id, main_checkout
from togi.git.repository import Repository
from togi.git.tree import SUBMODULE, Tree
from togi.state.files import is_locked, locked, private_folder, remove, write_whole
from togi.state.folders import cache_folder

DAYS_KEPT = 14


class Workspace:
    """`repository` holds the commits made here. What runs in `path` sees neither it nor the index.

    `scratch` is an empty folder beside the checkout, for this run's temporary files. `throwaway` is
    emptied at each checkout.
    """

    def __init__(self, user: Repository, slot: Path) -> None:
        self.user = user
        self.slot = slot
        # Two folders deep, which leaves room for the targets of `replace ../../x`.
        self.path = private_folder(slot / "tree" / main_checkout(user).name)
        self.scratch = slot / "scratch"
        self.repository = store.borrowing(slot.parent / "store.git", user)
        self._index = slot / "index"
        self._visible_git = slot / "visible.git"
        self._history = slot / "history"
        self._shows_only_history = False
        self.throwaway = self.scratch / "throwaway"
        self._was_lent = slot / "was-lent"  # a file, so that it outlasts a run that is killed

    @property
    def git_folders(self) -> list[Path]:
        """What git reads when it runs in the checkout, after `show_only_history`."""
        return [self._visible_git, private_folder(self._history)]

    @property
    def user_folders(self) -> list[Path]:
        return [self.user.root, main_checkout(self.user), self.user.common_dir]

    def show_only_history(self, checked_out: str | None) -> None:
        """From now on, git in the checkout knows only the commits that were checked out here."""
        self._shows_only_history = True
        if checked_out:
            self._show_git(checked_out)

    def note_untrusted_writer(self) -> None:
        """Call this before an agent or its code can write in the checkout."""
        self._was_lent.touch()

    def check_out(self, commit: str) -> None:
        """Make the files equal the commit, with nothing else among them."""
        private_folder(self.path)
        remove(self.path / ".git")
        remove(self.throwaway)
        if self._was_lent.exists():
            self._remove_inner_repositories()
            self._was_lent.unlink()
        if not self._try_check_out(commit):
            # A partial clone lacks blobs; a diff makes git fetch them in one request.
            self.user.run("diff-tree", "-r", "--shortstat", self.user.empty_tree, commit)
            remove(self.path)
            private_folder(self.path)
            self._index.unlink(missing_ok=True)
            if not self._try_check_out(commit):
                said = self._git("read-tree", "--reset", "-u", commit).error_text.strip()
                raise ToolError(f"cannot check out {commit[:12]} in {self.path}: {said[:500]}")
        self._check_out_submodules(self.user, self.repository, commit, self.path)
        self._show_git(commit)

    def restore_tracked(self, commit: str) -> None:
        self._git("read-tree", "--reset", "-u", commit).check()

    def modified(self) -> list[str]:
        """The commit's files that something has changed since the checkout."""
        self._git("update-index", "-q", "--ignore-submodules", "--refresh")
        return self._names("diff-files", "-z", "--name-only", "--ignore-submodules")

    def untracked(self) -> list[str]:
        """Files that are no part of the commit, ignored ones too."""
        return self._names("ls-files", "-z", "--others")

    def snapshot(self, parent: str, message: str) -> str:
        """Commit the files as they are now. Ignored files are left out."""
        self._remove_inner_repositories()
        self._git("add", "--all").check()
        tree = self._git("write-tree").check().text.strip()
        return store.commit_tree(self.repository, tree, parent, message)

    @contextlib.contextmanager
    def overlaid(self, files: Mapping[str, bytes | None]) -> Iterator[None]:
        """For a while, these paths hold other content, or with None are gone."""
        with contextlib.ExitStack() as undo:
            for name, content in files.items():
                path, aside = self._own_path(name), self.scratch / os.urandom(8).hex()
                if os.path.lexists(path) and content is None:
                    path.replace(aside)
                elif os.path.lexists(path):
                    # Another gate may be reading it, and must never find it gone.
                    shutil.copy2(path, aside, follow_symlinks=False)
                undo.callback(self._put_back, name, aside)
                if content is not None:
                    write_whole(path, content, mode=0o644, durable=False)
            yield

    def link_neighbour(self, relative: str) -> None:
        """Make a folder that lies beside the user's checkout lie beside this one too."""
        link = Path(os.path.normpath(self.path / relative))
        # One that lies further out, or inside another neighbour, is not ours to write.
        is_ours = link.parent.resolve().is_relative_to(self.slot)
        if is_ours and (link.is_symlink() or not link.exists()):
            link.unlink(missing_ok=True)
            private_folder(link.parent)
            link.symlink_to(os.path.normpath(self.user.root / relative))

    def _own_path(self, name: str) -> Path:
        path = self.path / name
        if not Path(os.path.realpath(path.parent)).is_relative_to(self.path):
            raise ToolError(f"{name} lies behind a link that leads out of the workspace")
        return path

    def _put_back(self, name: str, aside: Path) -> None:
        if os.path.lexists(aside):
            aside.replace(self._own_path(name))
        else:
            self._own_path(name).unlink(missing_ok=True)

    def _remove_inner_repositories(self) -> None:
        """git would record one as a submodule, and run the commands that its settings name."""
        for folder, subfolders, files in os.walk(self.path):
            for name in (*subfolders, *files):
                path = Path(folder, name)
                if name.lower() == ".git" and folder != str(self.path):
                    remove(path)
                elif name in subfolders and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                    _reopen(path)

    def _git(self, *arguments: str) -> process.Result:
        return _in_tree(self.repository, self.path, self._index, *arguments)

    def _names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(*arguments).check().stdout).split("\0")[:-1]

    def _try_check_out(self, commit: str) -> bool:
        return _force_checkout(self.repository, self.path, self._index, commit)

    def _check_out_submodules(
        self, user: Repository, source: Repository, commit: str, folder: Path
    ) -> None:
        tree = Tree(source, commit)
        for parent, listing in tree.walk() if tree.entry(".gitmodules") else ():
            for name, entry in listing.items():
                theirs = user.root / parent / name
                if entry.mode != SUBMODULE or not (theirs / ".git").exists():
                    continue
                inner = Repository.find(theirs, env=process.environment())
                lent = store.borrowing(self.slot / "submodules" / clone_id(inner), inner)
                ours = private_folder(folder / parent / name)
                if not _force_checkout(lent, ours, lent.git_dir / "index", entry.id):
                    raise ToolError(
                        f"the submodule {name} lacks {entry.id[:12]}; run `git submodule update`"
                    )
                self._check_out_submodules(inner, lent, entry.id, ours)

    def _show_git(self, commit: str) -> None:
        """Give tests and agents a git directory of their own, made anew each time."""
        remove(self._visible_git)
        store.borrowing(self._visible_git, self.user, [self.repository.git_dir / "objects"])
        if self._shows_only_history:
            copy_history(self.repository, commit, self._history)
            alternates = self._visible_git / "objects" / "info" / "alternates"
            alternates.write_bytes(os.fsencode(self._history) + b"\n")
        (self._visible_git / "HEAD").write_text(f"{commit}\n")
        shutil.copy2(self._index, self._visible_git / "index")
        (self.path / ".git").write_bytes(b"gitdir: " + os.fsencode(self._visible_git) + b"\n")


@contextlib.contextmanager
def take_workspace(user: Repository, in_background: bool = False) -> Iterator[Workspace]:
    """The first slot that nobody holds, so that no run ever waits for another."""
    if not in_background and is_locked(background_lock(user)):
        wanted_marker(user).touch()
        with locked(background_lock(user)):
            time.sleep(0.05)  # its children were killed, and may take a moment to let go
    for number in itertools.count():
        slot = _workspaces() / clone_id(user) / f"slot-{number}"
        with contextlib.ExitStack() as held:
            try:
                descriptor = held.enter_context(locked(_lock_of(slot), wait=False))
            except BlockingIOError:
                continue
            os.utime(descriptor)
            held.enter_context(process.lock_inherited(slot, descriptor))
            workspace = Workspace(user, slot)
            remove(workspace.scratch)
            private_folder(workspace.scratch)
            yield workspace
            return


def background_lock(user: Repository) -> Path:
    return _workspaces() / clone_id(user) / "background"


def wanted_marker(user: Repository) -> Path:
    """Tells a background run to stop and give up its slot."""
    return background_lock(user).with_suffix(".wanted")


def prune_workspaces() -> None:
    """Remove the workspaces of any repository that have gone unused for DAYS_KEPT days."""
    stale = time.time() - DAYS_KEPT * 86400
    for clone in _workspaces().glob("*"):
        for lock in clone.glob("*.lock"):
            with contextlib.suppress(BlockingIOError), locked(lock, wait=False):
                if lock.stat().st_mtime < stale:
                    remove(lock.with_suffix(""))
        # Kept work is stored as patches, so no old snapshot is needed again.
        _unlink_older(clone.glob("store.git/objects/??/*"), stale)


def _reopen(folder: Path) -> None:
    if not folder.is_symlink():
        folder.chmod(0o700)


def _unlink_older(files: Iterable[Path], moment: float) -> None:
    for file in files:
        if file.stat().st_mtime < moment:
            file.unlink()


def _workspaces() -> Path:
    return cache_folder() / "workspaces"


def _lock_of(slot: Path) -> Path:
    return slot.with_suffix(".lock")


def _in_tree(repository: Repository, folder: Path, index: Path, *arguments: str) -> process.Result:
    env = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(index)}
    return repository.run(*arguments, env=env, cwd=folder)


def _force_checkout(repository: Repository, folder: Path, index: Path, commit: str) -> bool:
    git = functools.partial(_in_tree, repository, folder, index)
    # We hold the slot, so an index lock can only be left from a killed run.
    index.with_suffix(".lock").unlink(missing_ok=True)
    # git can exit 0 with files missing, but not without complaining.
    steps = (("read-tree", "--reset", "-u", commit), ("clean", "-qffdx"))
    return all((result := git(*step)).ok and b"error: " not in result.stderr for step in steps)
