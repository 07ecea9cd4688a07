"""A shell script that repeats a build's checks in a clone, with only git and Go."""

import posixpath
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from togi.go.modules import Module
from togi.judge.test_runner import TestRunner, go_test, is_go_test
from togi.judge.tool_runner import ToolRunner

_COPY_SUBMODULE = 'git archive "$sha1" | tar -x -C "$clone/$displaypath"'


@dataclass
class Replay:
    runner: ToolRunner
    head: str
    lines: list[str]

    def start(self) -> None:
        root = shlex.quote(str(self.runner.user.root))
        self.lines += [
            f"run={shlex.quote(str(self.runner.run.folder))}",
            'export clone="$(mktemp -d)/togi/replay"',
            f'git clone --quiet --shared --no-checkout {root} "$clone"',
            'cd "$clone"',
            f"git -c advice.detachedHead=false checkout --quiet {self.head}",
        ]
        project = self.runner.project(self.head)
        if project.has(".gitmodules"):
            self.lines.append(f"git -C {root} submodule -q foreach --recursive '{_COPY_SUBMODULE}'")
        outside = {
            f for module in project.modules.values() for f in project.outside_folders(module)
        }
        for folder in sorted(f for f in outside if not f.startswith(("/", "../../../"))):
            target = posixpath.normpath(self.runner.user.root / folder)
            self.lines.append(shlex.join(["mkdir", "-p", posixpath.dirname(folder)]))
            self.lines.append(shlex.join(["ln", "-s", target, folder]))

    def stage(self, title: str, *patches: str) -> None:
        """Start afresh from the base, with these patches from the run's folder."""
        self.lines += ["", f"echo '== {title}'", "git reset --quiet --hard", "git clean -qfdx"]
        filled = (name for name in patches if (self.runner.run.folder / name).stat().st_size)
        self.lines += [f'git apply --index "$run/{name}"' for name in filled]
        if command := self.runner.settings.prepare_command:
            self.lines.append(shlex.join(command))

    def suite(self, commit: str, folders: Collection[str]) -> None:
        runner, project = self.runner, self.runner.project(commit)
        if not is_go_test(runner.settings):
            self.lines.append(shlex.join(runner.settings.test_command or ()))
            return
        for module, members in project.by_module(folders).items():
            packages = TestRunner(runner, commit).buildable(module, members)
            whole = len(members) == len(project.packages_of(module))
            if packages:
                words = go_test(runner.settings, "-count=1", *(["./..."] if whole else packages))
                self.lines.append(self._in_module(commit, module, words))

    def test(self, commit: str, module: Module, words: Sequence[str], *, passes: bool) -> None:
        command = self._in_module(commit, module, words)
        failing = f"if {command}; then echo 'this test should have failed'; exit 1; fi"
        self.lines.append(command if passes else failing)

    def _in_module(self, commit: str, module: Module, words: Sequence[str]) -> str:
        alone = self.runner.project(commit).work_file_of(module) is None
        command = "GOWORK=off " * alone + shlex.join(words)
        return (
            f"(cd {shlex.quote(f'./{module.folder}')} && {command})" if module.folder else command
        )
