"""Checking the agents, Go and the sandbox before a build starts, and noting their versions."""

from pathlib import Path

from togi import process
from togi.agents.contract import Adapter, Agent
from togi.agents.program import ProgramAgent
from togi.errors import Blocked, ToolError
from togi.go import toolchain
from togi.sandbox.backends import NoSandbox
from togi.workflows.build.build_run import BuildRun
from togi.workflows.build.record import AgentSpec

_RACE_PROCESSORS = ("amd64", "arm64", "loong64", "ppc64le", "s390x")
_VERSION_TIMEOUT = 30


def check(build: BuildRun) -> tuple[Agent | None, Agent]:
    """The builder, if one may be needed, and the challenger."""
    plan, result = build.plan, build.result
    builder = _load_agent(build, "builder", plan.builder) if plan.repairs else None
    challenger = _load_agent(build, "challenger", plan.challenger)
    result.builder, result.challenger = builder.name if builder else None, challenger.name
    _find_go(build)
    try:
        build.runner.confine()
    except NoSandbox as error:
        raise Blocked(str(error)) from None
    result.sandboxed = build.runner.is_confined
    if not plan.builds:
        _find_branch(build)
    return builder, challenger


def _load_agent(build: BuildRun, role: str, spec: AgentSpec) -> Agent:
    agent = build.session.agent(spec.name, command=spec.command, model=spec.model)
    if agent is None:
        raise Blocked(
            f"there is no {role}; pass `--{role} NAME` or `--{role}-command CMD`, "
            "or set `agent` in togi's config.toml"
        )
    if isinstance(agent, Adapter) and (obstacle := agent.obstacle()):
        raise obstacle
    versions = build.result.provider_versions
    if isinstance(agent, ProgramAgent) and agent.name not in versions:
        argv = [agent.definition.program, "--version"]
        said = process.run(argv, cwd=Path("/"), timeout=_VERSION_TIMEOUT)
        versions[agent.name] = said.text.strip()[:200] if said.ok else "unknown"
    return agent


def _find_go(build: BuildRun) -> None:
    try:
        go = toolchain.go_settings("GOVERSION", "GOARCH", "CGO_ENABLED")
    except ToolError as error:
        raise Blocked(str(error)) from None
    if not build.runner.project(build.head).modules:
        raise Blocked("this commit has no go.mod")
    can_race = go["CGO_ENABLED"] == "1" and go["GOARCH"] in _RACE_PROCESSORS
    build.result.go_version = go["GOVERSION"]
    build.result.race_detector = build.plan.race and can_race
    if build.plan.race and not can_race:
        build.session.report.notes.append("Go has no race detector here; it needs a C compiler")


def _find_branch(build: BuildRun) -> None:
    judged, result = build.session.range, build.result
    if not build.affected(judged.merge_base, judged.head):
        raise Blocked(f"nothing to challenge: {judged.ref} changes no Go package")
    messages = build.session.repository.messages
    result.task = result.task or "\n\n".join(messages(judged.merge_base, judged.head))
