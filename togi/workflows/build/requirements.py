"""What must hold before any agent is paid, and the versions of the tools that will take part."""

from pathlib import Path

from togi import process
from togi.agents.contract import Adapter, Agent
from togi.agents.program import ProgramAgent
from togi.errors import Blocked, ToolError
from togi.go import toolchain
from togi.sandbox.backends import NoSandbox
from togi.workflows.build.contest import Contest
from togi.workflows.build.record import Player

_RACE_PROCESSORS = ("amd64", "arm64", "loong64", "ppc64le", "s390x")
_VERSION_TIMEOUT = 30


def meet(contest: Contest) -> tuple[Agent | None, Agent]:
    """The builder, if one may be needed, and the challenger."""
    plan, result = contest.plan, contest.result
    builder = _hire(contest, "builder", plan.builder) if plan.repairs else None
    challenger = _hire(contest, "challenger", plan.challenger)
    result.builder, result.challenger = builder.name if builder else None, challenger.name
    _find_go(contest)
    try:
        contest.runner.confine()
    except NoSandbox as error:
        raise Blocked(str(error)) from None
    result.sandboxed = contest.runner.is_confined
    if not plan.builds:
        _find_branch(contest)
    return builder, challenger


def _hire(contest: Contest, role: str, player: Player) -> Agent:
    agent = contest.session.agent(player.name, command=player.command, model=player.model)
    if agent is None:
        raise Blocked(
            f"there is no {role}; pass `--{role} NAME` or `--{role}-command CMD`, "
            "or set `agent` in togi's config.toml"
        )
    if isinstance(agent, Adapter) and (obstacle := agent.obstacle()):
        raise obstacle
    versions = contest.result.provider_versions
    if isinstance(agent, ProgramAgent) and agent.name not in versions:
        argv = [agent.definition.program, "--version"]
        said = process.run(argv, cwd=Path("/"), timeout=_VERSION_TIMEOUT)
        versions[agent.name] = said.text.strip()[:200] if said.ok else "unknown"
    return agent


def _find_go(contest: Contest) -> None:
    try:
        go = toolchain.go_settings("GOVERSION", "GOARCH", "CGO_ENABLED")
    except ToolError as error:
        raise Blocked(str(error)) from None
    if not contest.runner.project(contest.head).modules:
        raise Blocked("this commit has no go.mod")
    can_race = go["CGO_ENABLED"] == "1" and go["GOARCH"] in _RACE_PROCESSORS
    contest.result.go_version = go["GOVERSION"]
    contest.result.race_detector = contest.plan.race and can_race
    if contest.plan.race and not can_race:
        contest.session.report.notes.append("Go has no race detector here; it needs a C compiler")


def _find_branch(contest: Contest) -> None:
    judged, result = contest.session.range, contest.result
    if not contest.affected(judged.merge_base, judged.head):
        raise Blocked(f"nothing to challenge: {judged.ref} changes no Go package")
    messages = contest.session.repository.messages
    result.task = result.task or "\n\n".join(messages(judged.merge_base, judged.head))
