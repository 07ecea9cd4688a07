"""Judge a commit against its merge-base, and change nothing."""

import os
import shlex
from collections.abc import Sequence

from togi.errors import UsageError
from togi.finding import BUILD_ERROR, Finding
from togi.git.repository import Repository
from togi.judge.gates.definitions import Gate
from togi.state.settings import Settings
from togi.verdict import Range
from togi.workflows.run_config import Options
from togi.workflows.session import Session


def check(session: Session) -> None:
    judged, report, options = session.range, session.report, session.options
    if judged.head == judged.merge_base:
        if os.environ.get("CI") and not (options.base or options.in_hook):
            raise UsageError(
                f"nothing to judge: {judged.ref} is already part of {judged.base_ref}; "
                "in CI, pass `--base` with the commit that the change starts from"
            )
        report.verdict, report.reason = "merge-ready", "nothing to judge"
        list_uncommitted(session)
        return
    judgement = session.judge.judge(judged.merge_base, judged.head)
    session.record(judgement)
    list_uncommitted(session)
    if report.verdict == "findings":
        report.details["fix_needs"] = _fix_needs(
            judgement.blockers, session.judge.gates, session.settings
        )
    if options.in_hook and any(gate.timed_out for gate in report.gates):
        command = _same_check_by_hand(session.repository, options, judged)
        report.notes.append(f"finish the verdict with `{command}`, then push again")


def check_finished(session: Session) -> None:
    """`--require-committed`: like `check`, but uncommitted Go files fail it too."""
    check(session)
    report = session.report
    if report.not_judged and report.verdict == "merge-ready":
        report.verdict, report.reason = "findings", "Go files are uncommitted; commit them first"


def list_uncommitted(session: Session) -> None:
    if session.repository.commit_id("HEAD") == session.range.head:
        session.report.not_judged = session.repository.uncommitted_go_files().result()


def _fix_needs(blockers: Sequence[Finding], gates: Sequence[Gate], settings: Settings) -> str:
    """What it takes to fix all the blockers: "tools", "agent", "unset-agent" or "person"."""
    policies = {gate.name: gate.fix_policy for gate in gates}
    left = [f for f in blockers if not (f.fix and "autofix" in policies.get(f.gate, ""))]
    # No fix starts on code that does not build, since its tests cannot run.
    if any(f.rule_id == BUILD_ERROR or "llm" not in policies.get(f.gate, "") for f in left):
        return "person"
    if not left:
        return "tools"
    return "agent" if settings.agent or settings.agent_command else "unset-agent"


def _same_check_by_hand(repository: Repository, options: Options, judged: Range) -> str:
    words = ["togi", "run", "--report-only"]
    if repository.commit_id("HEAD") != judged.head:
        named = repository.commit_id(judged.ref) == judged.head
        words += ["--ref", judged.ref if named else judged.head]
    words += ["--base", options.base] if options.base else []
    words += ["--config", str(options.config)] if options.config else []
    words += ["--scope", options.flags["scope"]] if "scope" in options.flags else []
    words += ["--no-shortcuts"] if options.flags.get("shortcuts") is False else []
    words += [word for gate in options.gates for word in ("--gate", gate)]
    words += [word for gate in options.extra_gates for word in ("--with-gate", gate)]
    return shlex.join(words)
