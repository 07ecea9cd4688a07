"""The environment that makes golangci-lint report everything, and do no needless work."""

import json
import os
import shlex
from pathlib import Path

from togi.finding import digest
from togi.go import toolchain
from togi.go.modules import Module
from togi.state.files import write_whole

# Before this release, the linter's cache replayed findings with another checkout's paths.
_SHAREABLE_CACHE = (2, 13, 0)

_GO_WRAPPER = """\
#!/bin/sh
if [ "$*" = "env -json GOMOD" ] && [ -n "$TOGI_GOMOD" ]; then
    printf %s "$TOGI_GOMOD"
    exit
fi
exec {go} "$@"
"""


def linter_environment(workspace_slot: Path, version: tuple[int, ...] | None) -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # The linter and the compiler spend a fifth of their time on collecting garbage.
    env = {"GOGC": "300", "GOMEMLIMIT": str(memory // 3)}
    env = {name: os.environ.get(name, value) for name, value in env.items()}
    env |= {"GOLANGCI_DIFF_PROCESSOR_PATCH": "", "FAIL_ON_WARNINGS": ""}
    if (version or ()) < _SHAREABLE_CACHE:
        env["GOLANGCI_LINT_CACHE"] = str(workspace_slot / "lint-cache")
    return env


def steady_salt(
    workspace_slot: Path, root: Path, module: Module, gate: str
) -> tuple[dict[str, str], dict[str, bytes]]:
    """The linter salts its cache with go.mod, so one new dependency would empty the whole cache.

    Its entries are already keyed by the content of every package that they depend on. So when it
    asks where go.mod is in order to hash it, it is pointed at a copy without the dependencies.
    Returns the environment, and the copy.
    """
    copy = os.path.join(module.folder, f".togi-{gate}.mod")
    script = _GO_WRAPPER.format(go=shlex.quote(toolchain.go_program()))
    wrapper = workspace_slot / "bin" / digest(script)[:12] / "go"
    if not wrapper.exists():
        write_whole(wrapper, os.fsencode(script), mode=0o700)
    env = {
        "PATH": os.pathsep.join([str(wrapper.parent), *toolchain.search_folders()]),
        "TOGI_GOMOD": json.dumps({"GOMOD": str(root / copy)}),
    }
    return env, {copy: "".join(f"{line}\n" for line in module.dialect).encode()}
