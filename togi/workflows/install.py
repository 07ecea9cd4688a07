"""Installing the hooks, and paying the first run's cost before any push waits on it."""

from collections.abc import Sequence
from pathlib import Path

from togi.git import hook_files
from togi.git.repository import Repository
from togi.judge.gates.compiling import list_compiled
from togi.judge.gates.cutting import read_ahead
from togi.judge.gates.linter_config import config_for
from togi.judge.tool_runner import ToolRunner
from togi.state.schema import Duration
from togi.workflows.session import Session

# The gates' own limits are meant for one branch.
_PRIMING_TIMEOUT = Duration(4 * 3600)


def install_hooks(repository: Repository, arguments: Sequence[str], warm: bool) -> list[Path]:
    line = " ".join(["togi-pre-push", *arguments, '"$@" || exit'])
    pre_push = hook_files.require_free(repository, "pre-push", line)
    written = [pre_push]
    if warm:
        written.append(hook_files.require_free(repository, "post-commit", "togi warm"))
        hook_files.write_hook(written[-1], "togi", ["warm"])
    hook_files.write_hook(pre_push, "togi.hooks.pre_push", arguments)
    return written


def prime(session: Session) -> None:
    """Run the shipped gates on everything, which builds their tools and fills every cache."""
    gates = [g for g in session.judge.gates if g.shipped and g.binding.normalizer != "go-test"]
    chosen = {name: own.timeout for name, own in session.settings.gates.items()}
    gates = [gate.replace(timeout=chosen.get(gate.name) or _PRIMING_TIMEOUT) for gate in gates]
    judge = session.judge._replace(gates=gates, integrity=False)
    judgement = judge.judge(session.repository.empty_tree, session.range.head)
    if not judgement.errors and any(gate.binding.reports_build_errors for gate in gates):
        _prepare_for_changes(session.runner, session.range.head)
    session.report.gates = judgement.gates
    session.report.verdict = "errored" if judgement.errors else "merge-ready"


def _prepare_for_changes(runner: ToolRunner, head: str) -> None:
    """A change is judged with light copies of the code around it, and with tests cut down."""
    project, unchanged = runner.project(head), runner.change(head, head)
    read_ahead(project)
    for module in project.modules.values():
        packages = {project.import_path(package.folder) for package in project.packages_of(module)}
        tags = config_for(unchanged, module.folder).build_tags(runner.settings)
        list_compiled(runner, unchanged, head, module, packages, (), tags, _PRIMING_TIMEOUT)
