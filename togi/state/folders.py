"""Where togi keeps things, by the XDG base directory rules."""

import functools
import os
from pathlib import Path


def _xdg(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "")
    return _ours_in(given if os.path.isabs(given) else os.path.expanduser(f"~/{default}"))


@functools.cache
def _ours_in(folder: str) -> Path:
    return Path(folder).resolve() / "togi"


def config_folder() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config")


def state_folder() -> Path:
    return _xdg("XDG_STATE_HOME", ".local/state")


def cache_folder() -> Path:
    return _xdg("XDG_CACHE_HOME", ".cache")


def own_waivers_path(repository_state: Path) -> Path:
    return repository_state / "waivers.toml"
