"""One module of one commit in the workspace, and the go command as it runs there."""

import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from togi import process
from togi.git.workspace import Workspace
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.project import Project

_SETTINGS = ("CGO_ENABLED", "GOARCH", "GOCACHE", "GOOS", "GOPATH", "GOROOT", "GOVERSION")


@dataclass(frozen=True)
class ModuleCheckout:
    project: Project
    module: Module
    workspace: Workspace
    go_flags: tuple[str, ...]  # those that choose the files and dependencies, such as -tags
    # Checks the commit out, and runs a program in the module's folder with more variables.
    run: Callable[[Sequence[str], Mapping[str, str]], process.Result]

    @property
    def path(self) -> Path:
        return self.workspace.path / self.module.folder

    @functools.cached_property
    def go_env(self) -> dict[str, str]:
        """What `go env` says here, where go.mod may choose another toolchain."""
        result = self.run([toolchain.go_program(), "env", "-json", *_SETTINGS], {})
        settings: dict[str, str] = json.loads(result.check().stdout)
        return settings

    def go_list(self, *arguments: str, env: Mapping[str, str] | None = None) -> process.Result:
        """A package's own error is part of the answer. Only a module's makes the command fail."""
        argv = [toolchain.go_program(), "list", "-e", *self.go_flags, *arguments]
        result = self.run(argv, env or {})
        if result.stopped:
            raise result.failure()
        return result

    def folder_of(self, listed: Mapping[str, Any]) -> str:
        """A listed package's folder, from the repository's root. It may start with "../".

        Go lists a pattern that it cannot expand as a package with no folder. It stays a pattern.
        """
        folder = os.path.relpath(listed.get("Dir", self.path / "..."), self.workspace.path)
        return "" if folder == "." else folder


def listed_packages(text: str) -> Iterator[dict[str, Any]]:
    """The objects that `go list -json` prints one after another."""
    decoder, position = json.JSONDecoder(), 0
    while (start := text.find("{", position)) >= 0:
        package, position = decoder.raw_decode(text, start)
        yield package
