"""Whether a change holds anything that a gate reads."""

from collections.abc import Callable

from togi.git.change import Change
from togi.go import paths
from togi.go.reach import affects_builds
from togi.judge.bench import Bench
from togi.judge.gates.definitions import Gate


def applies(gate: Gate, bench: Bench, change: Change) -> bool:
    variables = gate.binding.variables
    if "files" in variables:
        return bool(files_for(gate, bench, change))
    if any(gate.reads(path) for file in change.files for path in file.paths):
        return True
    if "packages" in variables:
        has_code = any(is_code(file.path) for file in change.files)
        return has_code or affects_builds(change, bench.project(change.new.commit))
    return bool(change.files) and not gate.inputs


def files_for(gate: Gate, bench: Bench, change: Change) -> list[str]:
    """The hand-written files that the gate takes: Go, unless it names its inputs."""
    return hand_written(bench, change, gate.reads if gate.inputs else paths.is_source)


def hand_written(bench: Bench, change: Change, takes: Callable[[str], bool]) -> list[str]:
    files = (file.path for file in change.files if file.new and file.new.is_file)
    return [p for p in files if takes(p) and bench.project(change.new.commit).is_hand_written(p)]


def is_code(path: str) -> bool:
    return paths.is_go(path) and not paths.is_fixture(path)
