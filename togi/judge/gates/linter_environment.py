"""The environment that makes golangci-lint report everything, and do no needless work."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from togi.finding import digest
from togi.go.modules import Module
from togi.judge.gates.fact_cache import FactCache
from togi.judge.gates.go_stand_in import GoStandIn
from togi.judge.gates.light_build import light_copies
from togi.judge.gates.trimming import Trim
from togi.state import cache

if TYPE_CHECKING:
    from togi.judge.gates.invocation import Invocation

# Before this release, the linter's cache replayed findings with another checkout's paths.
_SHAREABLE_CACHE = (2, 13, 0)
_FEW_PACKAGES = 3  # these take so little memory that the linter can hold on to more garbage
_ONE_LISTING = 100  # packages; the linter asks for a long list in parts


class Launch(NamedTuple):
    env: Mapping[str, str] = {}
    launcher: Sequence[str] = ()  # words before the command


@contextlib.contextmanager
def linter_environment(call: "Invocation", units: Mapping[str, Trim]) -> Iterator[Launch]:
    """For one run on these packages, as the workspace holds them now."""
    module, variables = call.module, call.gate.binding.variables
    env = _plain_environment(call, units)
    if module is None or "lint_config" not in variables:
        yield Launch(env)
        return
    workspace, go = call.runner.workspace, GoStandIn(call.runner, call.commit, module)
    if not call.config.has_own_rules:
        go.hide_sources_from_gocritic()
    # A linter that is turned on would find every package with only the others' facts.
    linters = [*sorted(call.config.enabled), repr(call.config.get("linters.disable"))]
    name = digest(module.path, *linters, *call.gate.binding.command)
    facts = FactCache(name, workspace.slot, call.cache_generation)
    launch = Launch(env | go.environment() | facts.environment, facts.launcher)
    key = _listing_key(call)
    if "packages" in variables:
        project = call.runner.project(call.commit)
        go.compile_copies(light_copies(project, workspace, units, call.change, type_checked=True))
        if len(units) <= _ONE_LISTING and (flags := cache.load(*key)):
            launcher, expecting = go.list_ahead([*flags, *map(module.relative, units)])
            launch = Launch({**launch.env, **expecting}, [*launcher, *launch.launcher])
    with workspace.overlaid(_salted(call, module, go, name + facts.generation)):
        yield launch
    facts.check()
    cache.store(go.listing_flags(), *key)


def skips_types(call: "Invocation") -> bool:
    """Whether its last run built nothing, as when the linters that are on read only syntax."""
    return "lint_config" in call.gate.binding.variables and not cache.load(*_listing_key(call))


def _listing_key(call: "Invocation") -> tuple[object, ...]:
    return "listing flags", call.tool, call.config, call.values, call.gate.binding.command


def _plain_environment(call: "Invocation", units: Mapping[str, Trim]) -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # The linter and the compiler spend a fifth of their time on collecting garbage.
    env = {"GOGC": "600" if len(units) <= _FEW_PACKAGES else "300", "GOMEMLIMIT": str(memory // 3)}
    env = {name: os.environ.get(name, value) for name, value in env.items()}
    env |= {"GOLANGCI_DIFF_PROCESSOR_PATCH": "", "FAIL_ON_WARNINGS": ""}
    if (call.tool.version or ()) < _SHAREABLE_CACHE:
        env["GOLANGCI_LINT_CACHE"] = str(call.runner.workspace.slot / "lint-cache")
    return env


def _salted(call: "Invocation", module: Module, go: GoStandIn, salt: str) -> dict[str, bytes]:
    """The file for the workspace that the linter salts its cache with, which it takes for go.mod.

    It leaves out the dependencies, or one new one would empty the cache. Entries are already keyed
    by the content of every package that they depend on.
    """
    comment = f"\n// {salt}\n".encode()
    if call.config.reads_go_mod:
        path = module.resolve("go.mod")
        return {path: (call.runner.project(call.commit).tree.read(path) or b"") + comment}
    path = module.resolve(f".togi-{call.gate.name}.mod")
    go.show_as_go_mod(path)
    return {path: "".join(f"{line}\n" for line in module.dialect).encode() + comment}
