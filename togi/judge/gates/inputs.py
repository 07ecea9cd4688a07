"""Which of a change's files a gate reads."""

import posixpath
from collections.abc import Iterable

from togi.git.change import Change, FileChange
from togi.go import paths
from togi.go.build_inputs import BuildInputs, build_inputs
from togi.go.project import Project
from togi.golangci import config_file
from togi.judge.gates.definitions import Gate
from togi.state.settings import Settings


def changed_inputs(
    gate: Gate, change: Change, project: Project, settings: Settings
) -> list[FileChange]:
    """The changed files that decide the gate's findings. Empty if it need not run."""
    binding = gate.binding
    if not settings.shortcuts:
        return change.files
    if binding.takes == "files":
        if not files_for(gate, project, change.by_new_path):
            return []
        if not binding.self_contained and not gate.inputs:
            return change.files
        # Findings are traced through moves, and the linter's configuration may set a limit.
        return [f for f in change.files if gate.inputs or not f.path.endswith(".md")]
    named = [file for file in change.files if any(map(gate.reads, file.paths))]
    if binding.takes != "packages":
        return named if gate.inputs and not (named and settings.prepare_command) else change.files
    if settings.prepare_command:
        return change.files  # it may make Go of any file
    inputs = build_inputs(change, project)
    if is_reconfigured(gate, change, inputs):
        return change.files
    found = [*inputs.files, *named]
    # A script of the repository's can read anything, itself included.
    is_script = "/" in binding.program and not posixpath.isabs(binding.program)
    return change.files if found and is_script else found


def is_reconfigured(gate: Gate, change: Change, inputs: BuildInputs) -> bool:
    """Whether the change may alter the settings that the gate's tool reads from the repository."""
    return gate.binding.runs_golangci and config_file.is_reconfigured(
        change, inputs.paths, inputs.modules
    )


def files_for(gate: Gate, project: Project, candidates: Iterable[str]) -> list[str]:
    """The hand-written files that the gate takes: Go, unless it names its inputs."""
    taken = filter(gate.reads if gate.inputs else paths.is_source, candidates)
    entries = ((path, project.tree.entry(path)) for path in taken)
    return [p for p, entry in entries if entry and entry.is_file and project.is_hand_written(p)]
