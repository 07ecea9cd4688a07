"""Where tools run: a workspace that holds one commit at a time, and the time that is left."""

import contextlib
import functools
import math
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from togi import process
from togi.errors import RailHit, ToolError
from togi.git.change import Change
from togi.git.repository import Repository
from togi.git.tree import Tree
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.project import Project
from togi.state.ledger import Run
from togi.state.settings import Settings
from togi.threads import Started

if TYPE_CHECKING:
    from togi.git.workspace import Workspace

_PREPARE_TIMEOUT = 900


class ToolRunner(contextlib.ExitStack):
    """Takes its workspace when first asked for one, and gives it back on exit."""

    def __init__(
        self, user: Repository, settings: Settings, run: Run, in_background: bool = False
    ) -> None:
        super().__init__()
        self._in_background = in_background
        self.user = user
        self.settings = settings
        self.run = run
        self.deadline = math.inf  # of the whole run, on the monotonic clock
        self._workspace: Workspace | None = None
        self._holding: str | None = None
        self._expected: list[Started[Path]] = []
        self._shared = self._invalid = False
        self._switching = threading.RLock()
        self.project = functools.lru_cache(maxsize=8)(self._read_project)

    @property
    def workspace(self) -> "Workspace":
        with self._switching:
            if self._workspace is None:
                from togi.git.workspace import take_workspace

                self._workspace = self.enter_context(take_workspace(self.user, self._in_background))
            return self._workspace

    def change(self, old: str, new: str) -> Change:
        """Either commit may be the user's or one that was made in a workspace."""
        return Change(self._holder(old, new), old, new)

    def checkout(self, commit: str) -> Path:
        """The workspace's folder, holding this commit and what the prepare command makes of it."""
        with self._switching:
            if self._holding != commit:
                self._holding = None
                self.workspace.check_out(commit)
                self._prepare(commit)
                self._holding = commit
            return self.workspace.path

    def checkout_ahead(self, commit: str) -> None:
        """Start on a checkout that will probably be wanted. If it fails, `checkout` says why."""
        if not self.settings.prepare_command:
            self._expected.append(Started(lambda: self.checkout(commit)))

    def invalidate(self) -> None:
        """Something may have written in the workspace, so the next `checkout` starts afresh."""
        self._invalid = True
        if not self._shared:
            self._holding, self._invalid = None, False

    @contextlib.contextmanager
    def shared_checkout(self) -> Iterator[None]:
        """While several tools share the checkout, none of them causes it to be made anew."""
        self._shared = True
        try:
            yield
        finally:
            while self._expected:
                self._expected.pop().join()
            self._shared = False
            if self._invalid:
                self.invalidate()

    def time_for(self, wanted: float) -> float:
        """`wanted` seconds, or what is left of the run's if that is less."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise RailHit("the run's time limit ran out")
        return min(wanted, left)

    def environment(self, commit: str, module: Module | None) -> dict[str, str]:
        """For Go and its tools, in a module of the commit that is held."""
        if module is None:
            return toolchain.go_environment()
        project = self.project(commit)
        with self._switching:
            for folder in project.outside_folders(module):
                self.workspace.link_neighbour(folder)
        work = project.work_file_of(module)
        path = str(self.workspace.path / work.folder / "go.work") if work else "off"
        return toolchain.go_environment(GOWORK=path)

    @property
    def tag_flags(self) -> list[str]:
        tags = ",".join(self.settings.build_tags)
        return [f"-tags={tags}"] if tags else []

    def execute(
        self,
        argv: Sequence[str | Path],
        commit: str,
        module: Module | None,
        timeout: float,
        env: Mapping[str, str] | None = None,
    ) -> process.Result:
        """Run a program in a module's folder of the commit, within the run's time."""
        folder = self.checkout(commit) / (module.folder if module else "")
        result = process.run(
            argv,
            cwd=folder,
            env=self.environment(commit, module) | dict(env or {}),
            timeout=self.time_for(timeout),
        )
        if result.stopped == "deadline":
            self.time_for(0)
        return result

    def _read_project(self, commit: str) -> Project:
        return Project(Tree(self._holder(commit), commit))

    def _holder(self, *commits: str) -> Repository:
        # The user's repository where it will do, since only it can fill in a partial clone.
        if self._workspace is None:
            return self.user
        store = self._workspace.repository
        ours = any((store.git_dir / "objects" / c[:2] / c[2:]).exists() for c in commits)
        return store if ours else self.user

    def _prepare(self, commit: str) -> None:
        if command := self.settings.prepare_command:
            self.run.emit("prepare:start", "running the prepare command")
            result = process.run(
                command,
                cwd=self.workspace.path,
                env=toolchain.go_environment(GOWORK=""),
                timeout=self.time_for(_PREPARE_TIMEOUT),
            )
            if not result.ok:
                raise ToolError(f"the prepare command failed: {result.failure()}")
            self.workspace.restore_tracked(commit)
