"""The pre-push hook, once its options are parsed."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from togi.git.repository import Repository


def open_repository() -> Repository:
    repository = Repository.find(Path.cwd())
    # Started now, git is ready by the time that the workflow has been imported.
    repository.uncommitted_go_files()
    repository.start_reading()
    return repository


def judge_push(remote: str | None, cli_args: Mapping[str, Any]) -> int:
    repository = open_repository()
    from togi.cli.arguments import observer, read_options
    from togi.git import pushes
    from togi.git.base import Target
    from togi.report.output import show
    from togi.report.terminal import say
    from togi.workflows.push import judge_targets

    by_pre_commit = remote is None and "PRE_COMMIT" in os.environ
    if by_pre_commit:
        targets = pushes.from_pre_commit(repository, os.environ)
    else:
        stdin = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
        targets = pushes.from_git(repository, remote, stdin)
        # With no argument and no input, this is not git calling, and silence would be a pass.
        if remote is None and not stdin.strip():
            targets = [Target.checked_out(repository)]
    options = read_options(cli_args, in_hook=True)
    reports = judge_targets(
        repository, targets, options, observer(cli_args), fixing=bool(cli_args.get("fix"))
    )
    code = show(reports, cli_args.get("format", "text"))
    if any(report.is_clean_fix for report in reports):
        say("togi: this push is stopped, since it would send the unfixed commit", err=True)
    return code
