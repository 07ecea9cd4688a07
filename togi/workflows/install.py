"""Installing the hooks, and paying the first run's cost before any push waits on it."""

from collections.abc import Sequence
from pathlib import Path

from togi.git import hook_files
from togi.git.repository import Repository
from togi.go import helper, toolchain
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
    gates = [g for g in session.judge.gates if g.shipped and g.binding.takes != "test_command"]
    chosen = {name: own.timeout for name, own in session.settings.gates.items()}
    gates = [gate.replace(timeout=chosen.get(gate.name) or _PRIMING_TIMEOUT) for gate in gates]
    judge = session.judge._replace(gates=gates, integrity=False)
    judgement = judge.judge(session.repository.empty_tree, session.range.head)
    helper.program(toolchain.go_program())
    session.report.gates = judgement.gates
    session.report.verdict = "errored" if judgement.errors else "merge-ready"
