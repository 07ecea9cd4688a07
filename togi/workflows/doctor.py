"""Whether this machine and this repository are ready for togi."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from togi import process
from togi.agents.registry import agent_states
from togi.errors import TogiError, ToolError
from togi.git import hook_files
from togi.git.base import Target
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.go import toolchain
from togi.judge.gates.definitions import Gate, select_gates
from togi.judge.gates.tools import ToolUnfit, find_tool
from togi.sandbox.backends import NoSandbox, find_sandbox
from togi.state.settings import Settings
from togi.workflows.checklist import Check
from togi.workflows.run_config import Options, resolve_config

_RUNNER_FILES = (".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".husky/pre-push")


def check_setup() -> Iterator[Check]:
    yield _checked("git", lambda: _version("git"))
    yield _checked("go", lambda: _version(toolchain.go_program()))
    settings = Settings()
    try:
        repository = Repository.find(Path.cwd())
        yield _hook(repository)
        target = Target.checked_out(repository)
        judged, settings, notices = resolve_config(
            repository, state_of(repository), target, Options()
        )
        yield Check("base", "ok", f"{judged.base_ref}, merge-base {judged.merge_base[:12]}")
        yield from (Check("settings", "note", notice) for notice in notices)
    except TogiError as error:
        yield Check("base", "problem", str(error))
    try:
        yield from (_tool(gate, settings) for gate in select_gates(settings)[0])
    except TogiError as error:
        yield Check("gates", "problem", str(error))
    yield _sandbox(settings)
    states = agent_states(sandbox=settings.sandbox == "on")
    yield from (Check(f"agent {name}", "note", state) for name, state in states)


def _checked(subject: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(subject, "ok", probe())
    except ToolError as error:
        return Check(subject, "problem", str(error))


def _sandbox(settings: Settings) -> Check:
    if settings.sandbox == "off":
        return Check("sandbox", "note", "it is off, so agents' code runs with your rights")
    try:
        return Check("sandbox", "ok", f"{find_sandbox().name} works")
    except NoSandbox as error:
        return Check("sandbox", "note", str(error))


def _version(program: str) -> str:
    return process.run([program, "version"], cwd=Path("/"), timeout=60).check().text.strip()


def _tool(gate: Gate, settings: Settings) -> Check:
    subject, binding = f"gate {gate.name}", gate.binding
    if binding.normalizer == "go-test":
        return Check(subject, "ok", " ".join(settings.test_command or ("go", "test")))
    try:
        tool = find_tool(binding, 60)
    except ToolUnfit as unfit:
        if binding.install and settings.install_tools:
            return Check(subject, "note", f"the first run builds {binding.install}: {unfit}")
        return Check(subject, "problem", str(unfit))
    return Check(subject, "ok", tool.notice or f"{tool.path} {tool.version_text or ''}".strip())


def _hook(repository: Repository) -> Check:
    hook = hook_files.hooks_folder(repository) / "pre-push"
    if not hook.is_file():
        return Check("hook", "note", "no pre-push hook is installed; run `togi install`")
    if not os.access(hook, os.X_OK):
        return Check("hook", "note", f"git skips {hook}, as it is not executable; use `chmod +x`")
    files = [hook, *(repository.root / name for name in _RUNNER_FILES)]
    callers = [file for file in files if file.is_file() and b"togi" in file.read_bytes()]
    if callers:
        return Check("hook", "ok", f"{callers[0]} runs togi")
    return Check("hook", "note", f'{hook} does not run togi; add `togi-pre-push "$@" || exit`')
