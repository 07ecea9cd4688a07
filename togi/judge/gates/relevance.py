"""Whether a change holds anything that a gate reads."""

from collections.abc import Callable

from togi.git.change import Change
from togi.go import paths
from togi.go.impact import affects_builds
from togi.judge.gates.definitions import Gate
from togi.judge.tool_runner import ToolRunner


def applies(gate: Gate, runner: ToolRunner, change: Change) -> bool:
    variables = gate.binding.variables
    if "files" in variables:
        return bool(files_for(gate, runner, change))
    if any(gate.reads(path) for file in change.files for path in file.paths):
        return True
    if "packages" in variables:
        has_code = any(is_code(file.path) for file in change.files)
        return has_code or affects_builds(change, runner.project(change.new.commit))
    return bool(change.files) and not gate.inputs


def files_for(gate: Gate, runner: ToolRunner, change: Change) -> list[str]:
    """The hand-written files that the gate takes: Go, unless it names its inputs."""
    return hand_written(runner, change, gate.reads if gate.inputs else paths.is_source)


def hand_written(runner: ToolRunner, change: Change, takes: Callable[[str], bool]) -> list[str]:
    files = (file.path for file in change.files if file.new and file.new.is_file)
    return [p for p in files if takes(p) and runner.project(change.new.commit).is_hand_written(p)]


def is_code(path: str) -> bool:
    return paths.is_go(path) and not paths.is_fixture(path)
