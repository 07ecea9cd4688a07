"""Compiling packages without analysing them, in the way that the linter has them compiled."""

from collections.abc import Collection, Sequence

from togi import process
from togi.git.change import Change
from togi.go.modules import Module
from togi.judge.gates.go_stand_in import GoStandIn
from togi.judge.gates.light_build import light_copies
from togi.judge.gates.trimming import Trim
from togi.judge.tool_runner import ToolRunner


def list_compiled(
    runner: ToolRunner,
    change: Change,
    commit: str,
    module: Module,
    import_paths: Collection[str],
    flags: Sequence[str],
    tags: Sequence[str],
    seconds: float,
) -> process.Result:
    """What `go list` with these flags says once it has compiled them."""
    project, go = runner.project(commit), GoStandIn(runner, commit, module)
    folders = (folder for folder in map(project.folder_of, import_paths) if folder is not None)
    whole: dict[str, Trim] = {folder: {} for folder in folders}
    go.compile_copies(light_copies(project, runner.workspace, whole, change, type_checked=False))
    argv = [str(go.program), "list", "-e", "-export=true", "-buildvcs=false", *flags]
    argv += [f"-tags={','.join(tags)}"] if tags else []
    result = runner.execute(
        [*argv, *sorted(import_paths)], commit, module, seconds, go.environment()
    )
    if result.stopped:
        raise result.failure()
    return result
