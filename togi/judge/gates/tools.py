"""The program behind a gate: found, checked against its pin, and built if need be."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from togi import process
from togi.errors import ToolError
from togi.finding import digest
from togi.go import toolchain
from togi.judge.gates.definitions import Binding, Gate, Version, compile_re2
from togi.state import cache
from togi.state.files import locked, private_folder
from togi.state.folders import cache_folder
from togi.state.ledger import Run
from togi.state.settings import Settings

_BUILD_TIMEOUT = 1200


class Tool(NamedTuple):
    path: str
    version: tuple[int, ...] | None = None
    notice: str | None = None

    @property
    def version_text(self) -> str | None:
        return ".".join(map(str, self.version)) if self.version else None


def find_tool(binding: Binding, timeout: float) -> Tool:
    """The user's own build if it fits the pin, else the one that togi built."""
    program = binding.program
    if "/" in program and not os.path.isabs(program):
        return Tool(program)  # a script of the repository's
    misfits = []
    built = shutil.which(_built_path(binding)) if binding.install else None
    for path in filter(None, (toolchain.find_program(program), built)):
        if binding.version is None:
            return Tool(path)
        version = _probe(binding.version, program, path, timeout)
        if not version:
            return Tool(path, notice=f"the version of {path} is unknown; it is used as it is")
        tool = Tool(path, version)
        if binding.version.admits(version):
            return tool
        misfits.append(f"{path} is {tool.version_text}, outside {binding.version.constraint}")
    searched = [*toolchain.search_folders(), *([str(_tools())] if binding.install else [])]
    raise ToolUnfit(misfits[0] if misfits else f"{program} is not in {', '.join(searched)}")


def obtain_tool(binding: Binding, timeout: float, run: Run, install: bool) -> Tool:
    toolchain.go_program()  # a missing Go is the first thing to say
    try:
        return find_tool(binding, timeout)
    except ToolUnfit as unfit:
        cure = (
            f"run `go install {binding.install}`" if binding.install else f"install {binding.tool}"
        )
        if not (install and binding.install):
            raise ToolError(f"{unfit}; {cure}") from None
        try:
            _build(binding.install, _built_path(binding), run)
        except ToolError as error:
            raise ToolError(f"{unfit}, and building it failed: {error}; {cure}") from None
    return find_tool(binding, timeout)


def gate_identity(gate: Gate, tool: Tool, settings: Settings) -> tuple[object, ...]:
    """Everything about a gate that decides what it finds, the scripts that it names included."""
    files = (word for word in (tool.path, *gate.binding.command) if os.path.isabs(word))
    identities = [cache.file_identity(file) for file in files if os.path.isfile(file)]
    chosen = settings.build_tags, settings.prepare_command, settings.shortcuts
    untimed = gate.replace(timeout=None, hook_timeout=None)
    return untimed, identities, chosen, toolchain.build_identity()


class ToolUnfit(ToolError):
    """The program is missing, or outside its pin."""


def _probe(version: Version, program: str, path: str, timeout: float) -> tuple[int, ...]:
    """Empty for a build that reports no release, as `(devel)` and pseudo-versions do."""

    def ask() -> tuple[int, ...]:
        argv = [path if word == program else word for word in version.command]
        env = toolchain.go_environment()
        result = process.run(argv, cwd=Path("/"), env=env, timeout=timeout)
        if result.stopped:
            raise result.failure()
        pattern = compile_re2(version.pattern)
        found = pattern.search(result.text) or pattern.search(result.error_text)
        released = found and re.fullmatch(r"\d+\.\d+\.\d+", found[1] or "")
        return tuple(map(int, released[0].split("."))) if released else ()

    return cache.remembered(ask, "version", version, cache.file_identity(path))


def _tools() -> Path:
    return cache_folder() / "tools"


def _built_path(binding: Binding) -> Path:
    # A linter built by an older Go cannot read a newer one's code.
    go = toolchain.find_program("go")
    key = digest(binding.install or "", repr(go and cache.file_identity(go)))
    return _tools() / f"{binding.program}-{key[:12]}" / binding.program


def _build(module: str, target: Path, run: Run) -> None:
    go = toolchain.go_program()
    with locked(target.parent / "lock"):
        if target.exists():
            return
        run.emit("tool:build", f"building {module} into togi's cache, once", module=module)
        staging = private_folder(target.parent / "staging")
        env = toolchain.go_environment(GOBIN=str(staging), GOFLAGS="-mod=mod", GOOS="", GOARCH="")
        process.run([go, "install", module], cwd=staging, env=env, timeout=_BUILD_TIMEOUT).check()
        if not (staging / target.name).exists():
            raise ToolError(f"{module} builds no program named {target.name}")
        (staging / target.name).replace(target)
