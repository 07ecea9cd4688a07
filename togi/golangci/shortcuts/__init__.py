"""Ways to make golangci-lint faster that change none of its findings.

Each module here is one. Its name turns it off in `gates.lint.settings.shortcuts_off`, and
benchmarks/shortcuts.py measures what it gains.
"""

import re
from collections.abc import Collection
from typing import Protocol

from togi.go.module_checkout import ModuleCheckout
from togi.golangci.config_file import ConfigFile
from togi.golangci.launch import LinterLaunch
from togi.golangci.shortcuts import (
    cache_salt,
    compiled_standard_library,
    less_garbage_collection,
    listing_reuse,
    remembered_answers,
    types_only,
)


class Shortcut(Protocol):
    def apply(self, launch: LinterLaunch) -> None: ...


BY_NAME: dict[str, Shortcut] = {
    "cache_salt": cache_salt,
    "compiled_standard_library": compiled_standard_library,
    "less_garbage_collection": less_garbage_collection,
    "listing_reuse": listing_reuse,
    "remembered_answers": remembered_answers,
    "types_only": types_only,
}

# The oldest and newest releases that the differential test has passed with.
_LINTER_RELEASES = (2, 12), (2, 16)
_GO_RELEASES = (1, 25), (1, 26)


def knows_linter(version: tuple[int, ...] | None, config: ConfigFile) -> bool:
    """A release fixes the set of linters, so a known one without plugins has no unknown linter."""
    oldest, newest = _LINTER_RELEASES
    return version is not None and oldest <= version[:2] <= newest and not config.plugins


def usable(
    allowed: Collection[str],
    version: tuple[int, ...] | None,
    config: ConfigFile,
    checkout: ModuleCheckout,
) -> list[Shortcut]:
    if not (allowed and knows_linter(version, config)):
        return []
    release = re.match(r"go(\d+)\.(\d+)", checkout.go_env["GOVERSION"])
    oldest, newest = _GO_RELEASES
    if not (release and oldest <= tuple(map(int, release.groups())) <= newest):
        return []
    return [shortcut for name, shortcut in BY_NAME.items() if name in allowed]
