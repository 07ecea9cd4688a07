"""Keeping golangci-lint from losing findings to their own cache.

Before 2.14, the linter drops all that it has cached about a package when it finds only a part,
and then misses a use of a deprecated name, say. A run that is stopped or still going leaves such
parts, and so does turning a linter on. Before 2.13, it also replays another checkout's paths.
No release notices a change to a template or a rule file that its settings name.
"""

import contextlib
from collections.abc import Iterator

from togi.finding import digest
from togi.go.module_checkout import ModuleCheckout
from togi.golangci.config_file import ConfigFile
from togi.state.files import private_folder, remove

_FIRST_SAFE = (2, 14, 0)


def is_cache_safe(version: tuple[int, ...] | None) -> bool:
    return version is not None and version >= _FIRST_SAFE


@contextlib.contextmanager
def cache_environment(
    version: tuple[int, ...] | None, config: ConfigFile, checkout: ModuleCheckout
) -> Iterator[dict[str, str]]:
    """For one run. At need, it gets a cache that only finished runs like it have written."""
    named = config.named_files(checkout.project.tree, checkout.module.folder)
    if is_cache_safe(version) and not named:
        yield {}
        return
    linters = [config.get(f"linters.{key}") for key in ("default", "enable", "disable")]
    folder = checkout.workspace.slot / "lint-cache" / digest(repr((version, linters, named)))[:16]
    unfinished = folder / "unfinished"
    if unfinished.exists() and not is_cache_safe(version):
        remove(folder)
    private_folder(folder)
    unfinished.touch()
    yield {"GOLANGCI_LINT_CACHE": str(folder)}
    unfinished.unlink()
