"""Asking the compiler whether packages and their tests build."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from togi.errors import ToolError
from togi.finding import BUILD_ERROR, Finding
from togi.go import toolchain
from togi.go.module_checkout import ModuleCheckout, listed_packages
from togi.tool_output import Issue

_COMPILER_LINE = re.compile(r"(?m)(?:^|: )([^\s:][^\n:]*\.\w+):(\d+)(?::\d+)?: (.*(?:\n\t.*)*)")
_FIELDS = "-json=Dir,DepOnly,Error,Export,GoFiles,CgoFiles,Incomplete"
_NO_TOOLCHAIN = re.compile(r"requires go >= \S+ \(running go|go: download go\d")
_CUT_SHORT = "too many errors"


@dataclass
class Build:
    errors: list[Issue] = field(default_factory=list)
    built: set[str] = field(default_factory=set)  # folders that build, with their tests
    broken: set[str] = field(default_factory=set)  # those that do not, or that import one


@dataclass(frozen=True)
class CompilerOptions:
    gcflags: str = ""  # for the module's own packages
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def flags(self) -> list[str]:
        return [f"-gcflags=./...={self.gcflags}"] if self.gcflags else []


def compile_packages(
    checkout: ModuleCheckout,
    folders: Collection[str],
    dependencies: Collection[str],
    options: CompilerOptions,
) -> Build:
    """Compile the module's folders with their tests, and other modules' packages without."""
    build = Build()
    if folders:
        build = _compile(checkout, options, "-test", *map(checkout.module.relative, folders))
        if not (build.built or build.broken):
            build.broken = set(folders)
    if dependencies:
        build.errors += _compile(checkout, options, *dependencies).errors
    # The compiler repeats an error for a package's variant with tests.
    build.errors = list(dict.fromkeys(build.errors))
    return build


def read_build(checkout: ModuleCheckout, listing: Iterable[dict[str, Any]]) -> Build:
    """What the output of `go list -e -deps -export -json` says."""
    build = Build()
    for package in listing:
        if "Error" in package:
            build.errors += _errors_of(checkout, package)
        has_code = "GoFiles" in package or "CgoFiles" in package
        failed = package.get("Incomplete") or (has_code and "Export" not in package)
        if not package.get("DepOnly"):
            (build.broken if failed else build.built).add(checkout.folder_of(package))
    build.built -= build.broken
    return build


def require_downloads(checkout: ModuleCheckout, errors: Collection[Finding]) -> None:
    """A release of Go or a module that cannot be had is this machine's trouble, and no finding."""
    for error in errors:
        if _NO_TOOLCHAIN.search(error.message):
            raise ToolError(error.message)
    module, project = checkout.module, checkout.project
    if project.has((project.work_file_of(module) or module).resolve("vendor/modules.txt")):
        return
    required = {d[1] for d in module.directives if d[0] == "require"}
    required -= {d[1] for d in module.directives if d[0] == "replace"}
    required -= project.modules.keys()
    said = " ".join(f"{error.snippet} {error.message}" for error in errors)
    if named := sorted(path for path in required if path in said):
        checkout.run([toolchain.go_program(), "mod", "download", *named], {}).check()


def compiler_issues(text: str) -> list[Issue]:
    """The errors in what the compiler printed, each at its own place."""
    return [
        Issue(BUILD_ERROR, file, int(line), " ".join(message.split()), "error")
        for file, line, message in _COMPILER_LINE.findall(text)
    ]


def _compile(checkout: ModuleCheckout, options: CompilerOptions, *arguments: str) -> Build:
    words = ["-deps", "-export", _FIELDS, *options.flags, *sorted(arguments)]
    result = checkout.go_list(*words, env=options.env)
    if not result.ok:
        return Build([error_at("go.mod", result.error_text)])
    build = read_build(checkout, listed_packages(result.text))
    if any(_CUT_SHORT in error.message for error in build.errors) and "-e " not in options.gcflags:
        uncut = CompilerOptions(f"-e {options.gcflags}", options.env)
        return _compile(checkout, uncut, *arguments)
    return build


def _errors_of(checkout: ModuleCheckout, package: dict[str, Any]) -> list[Issue]:
    def is_ours(file: str) -> bool:
        return os.path.normpath(checkout.path / file).startswith(f"{checkout.workspace.path}/")

    error = package["Error"]
    text = ": ".join(filter(None, (error.get("Pos"), error["Err"])))
    if placed := [issue for issue in compiler_issues(text) if is_ours(issue.file)]:
        return placed
    files = (os.path.join(package["Dir"], name) for name in package.get("GoFiles", ()))
    return [error_at(next(filter(is_ours, files), "go.mod"), text)]


def error_at(file: str, text: str) -> Issue:
    return Issue(BUILD_ERROR, file, 1, " ".join(text.split())[:1000], "error")
