"""Where tools run: a workspace that holds one commit at a time, and the time that is left."""

import contextlib
import functools
import math
import threading
import time
from collections.abc import Mapping, Sequence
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
from togi.judge.confinement import Launch, Rights, keep_only_plain_files
from togi.state.ledger import Run
from togi.state.settings import Settings
from togi.verdict import SANDBOX_CURE, SandboxSummary

if TYPE_CHECKING:
    from togi.git.workspace import Workspace
    from togi.go.tests.run import TestId
    from togi.judge.confinement.confined_runner import ConfinedRunner

_PREPARE_TIMEOUT = 900


class ToolRunner(contextlib.ExitStack):
    """Takes its workspace when first asked for one, and gives it back on exit.

    `own_commit` is the one that the user asked about.
    """

    def __init__(
        self,
        user: Repository,
        settings: Settings,
        run: Run,
        own_commit: str,
        *,
        in_background: bool = False,
    ) -> None:
        super().__init__()
        self._in_background = in_background
        self.user = user
        self.settings = settings
        self.run = run
        self.own_commit = own_commit
        self.is_confined = False
        self.sandbox_summary = SandboxSummary()
        self.outside_only: set[TestId] = set()  # tests that the sandbox alone keeps from passing
        self._confined_runner: ConfinedRunner | None = None
        self.deadline = math.inf  # of the whole run, on the monotonic clock
        self._workspace: Workspace | None = None
        self._holding: str | None = None
        self._switching = threading.RLock()
        self.project = functools.lru_cache(maxsize=8)(self._read_project)

    @property
    def workspace(self) -> "Workspace":
        with self._switching:
            if self._workspace is None:
                from togi.git.workspace import take_workspace

                self._workspace = self.enter_context(take_workspace(self.user, self._in_background))
            return self._workspace

    def confine(self) -> None:
        """Call this before the workspace can hold an agent's edits. It lasts for the whole run.

        Raises NoSandbox where none works, unless the user's settings do without one.
        """
        if self.sandbox_for("any code that an agent wrote") and not self.is_confined:
            self.is_confined = True
            self.invalidate()  # so that the prepare command, too, runs as it will on those edits

    def sandbox_report(self) -> SandboxSummary | None:
        """None for a run that had nothing to confine."""
        summary = self.sandbox_summary.replace(outside_only=sorted(map(str, self.outside_only)))
        return summary if summary.confined else None

    def may_run_outside(self, commit: str) -> bool:
        return commit == self.own_commit or not self.is_confined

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

    def invalidate(self) -> None:
        """Something may have written in the workspace, so the next `checkout` starts afresh."""
        self._holding = None

    def time_for(self, wanted: float) -> float:
        """`wanted` seconds, or what is left of the run's if that is less."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise RailHit("the run's time limit ran out")
        return min(wanted, left)

    def execute(
        self,
        argv: Sequence[str | Path],
        commit: str,
        module: Module | None,
        timeout: float,
        env: Mapping[str, str] | None = None,
        *,
        runs_code: bool,
        outputs: Sequence[Path] = (),
    ) -> process.Result:
        """Run a tool in a module's folder of the commit, within the run's time.

        In a confined run, a tool that may run the commit's code gets no more than a test does, and
        the `outputs`, which are folders for what it hands back.
        """
        folder = self.checkout(commit) / (module.folder if module else "")
        launch = Launch(argv, folder, module, env or {}, timeout, outputs)
        try:
            return self.start(
                launch, commit, "compiler" if self.is_confined and not runs_code else None
            )
        finally:
            for output in outputs:
                keep_only_plain_files(output)

    def start(self, launch: Launch, commit: str, rights: Rights | None = None) -> process.Result:
        """Run a program on the commit that is checked out, by default with its code's rights."""
        rights = rights or self._rights_of(commit)
        assert rights != "user" or self.may_run_outside(commit)
        env = {"GOWORK": self._work_file(commit, launch.module), **launch.env}
        launch = launch._replace(env=env, timeout=self.time_for(launch.timeout))
        if rights != "user" and (confined := self.sandbox_for()):
            result = confined.run(launch, rights)
        else:
            result = process.run(
                launch.argv,
                cwd=launch.folder,
                env=toolchain.go_environment(**env),
                timeout=launch.timeout,
                output_limit=launch.output_limit,
            )
        if result.stopped == "deadline":
            self.time_for(0)
        return result

    def _rights_of(self, commit: str) -> Rights:
        if not self.is_confined:
            return "user"
        return "baseline" if commit == self.own_commit else "unread"

    def sandbox_for(self, what: str | None = None) -> "ConfinedRunner | None":
        """None if the user's settings do without a sandbox. `what` is for the report."""
        with self._switching:
            if self._confined_runner is None and self.settings.sandbox == "on":
                from togi.judge.confinement.confined_runner import ConfinedRunner

                own = self.project(self.own_commit)
                allowed = self.settings.sandbox_allow
                self._confined_runner = ConfinedRunner(self.workspace, allowed, own)
                self.workspace.show_only_history(self._holding)
            confined, summary = self._confined_runner, self.sandbox_summary
            summary.name = confined.sandbox.name if confined else "off"
            if what and what not in summary.confined:
                summary.confined.append(what)
            return confined

    def _work_file(self, commit: str, module: Module | None) -> str:
        """GOWORK for a module. It also links the folders beside the repository that it uses."""
        if module is None:
            return "off"
        project = self.project(commit)
        with self._switching:
            for folder in project.outside_folders(module):
                # An agent's `replace` line must not open a folder of the user's.
                if not self._confined_runner or folder in self._confined_runner.neighbours:
                    self.workspace.link_neighbour(folder)
        work = project.work_file_of(module)
        return str(self.workspace.path / work.folder / "go.work") if work else "off"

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
            launch = Launch(command, self.workspace.path, None, {"GOWORK": ""}, _PREPARE_TIMEOUT)
            result = self.start(launch, commit)
            if not result.ok and self.is_confined:
                said = f"the prepare command failed in the sandbox: {result.failure()}"
                raise ToolError(f"{said}; if it works outside, {SANDBOX_CURE}")
            if not result.ok:
                raise ToolError(f"the prepare command failed: {result.failure()}")
            self.workspace.restore_tracked(commit)
