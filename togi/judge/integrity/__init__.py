"""The integrity gate. It finds changes that make findings go away without fixing them.

This runs on every push, so a rule is imported only once the change holds a file of its kind.
"""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from togi.finding import Finding, in_order
from togi.git.change import Change
from togi.go import paths

_SCRIPT_NAMES = ("makefile", "gnumakefile", "justfile", ".envrc")
_SCRIPT_ENDINGS = (".mk", ".sh", ".yml", ".yaml", ".env")


def check_branch(change: Change) -> list[Finding]:
    """The violations in a branch, compared with its merge-base. None of its code is built."""
    return _distinct(_branch_violations(change))


def check_batch(change: Change, branch: Change, findings: Sequence[Finding]) -> list[Finding]:
    """The violations in an agent's answer to `findings`. `branch` ends where `change` begins."""
    from togi.judge.integrity.batch import batch_violations, syntax_errors
    from togi.judge.integrity.batch.fix_batch import FixBatch

    batch = FixBatch(change, branch, findings)
    if unreadable := list(syntax_errors(batch)):
        return unreadable
    as_on_a_branch = (found for found in check_branch(change) if not batch.is_undone(found.file))
    return _distinct([*as_on_a_branch, *batch_violations(batch)])


def _branch_violations(change: Change) -> Iterator[Finding]:
    changed = {path for file in change.files for path in file.paths}
    if any(posixpath.basename(path).startswith(".golangci.") for path in changed):
        from togi.judge.integrity.configuration import loosened_configuration

        yield from loosened_configuration(change)
    if any(paths.is_module_file(path) or paths.is_vendored(path) for path in changed):
        from togi.judge.integrity.hidden_modules import hidden_modules

        yield from hidden_modules(change)
    if scripts := [file for file in change.files if _is_script(file.path)]:
        from togi.judge.integrity.test_commands import narrowed_commands

        yield from narrowed_commands(change, scripts)
    if any(map(paths.is_source, changed)):
        from togi.judge.integrity.branch import go_violations

        yield from go_violations(change)


def _is_script(path: str) -> bool:
    name = posixpath.basename(path).lower()
    is_own = not (paths.is_vendored(path) or paths.is_fixture(path))
    return is_own and (name in _SCRIPT_NAMES or name.endswith(_SCRIPT_ENDINGS))


def _distinct(found: Iterable[Finding]) -> list[Finding]:
    """Two rules may report the same violation. The first report is kept."""
    first: dict[str, Finding] = {}
    for finding in found:
        first.setdefault(finding.fingerprint, finding)
    return in_order(first.values())
