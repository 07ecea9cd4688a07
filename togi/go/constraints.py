"""On which platforms a Go file is built, going by its name and its build constraint."""

import functools
import posixpath
from enum import IntEnum

from togi.go import paths
from togi.go.header import preamble


class BuildVisibility(IntEnum):
    NEVER = 0  # `./...` skips the file, or it needs a build tag that must be asked for
    OTHER_PLATFORM = 1
    BUILT = 2  # on linux/amd64, so that every machine gives the same verdict


def build_visibility(path: str, source: bytes) -> BuildVisibility:
    if not paths.is_source(path):
        return BuildVisibility.NEVER
    comments = preamble(source).decode(errors="replace")
    return _visibility(platform_suffix(path), comments if "build" in comments else "")


def platform_suffix(path: str) -> str:
    """The end of a file's name that ties it to a system or a processor, such as "linux_arm64"."""
    name = posixpath.basename(path)
    return _ask("platform-suffix", name) if "_" in name.removesuffix("_test.go") else ""


@functools.lru_cache(maxsize=1024)
def _visibility(suffix: str, comments: str) -> BuildVisibility:
    if not suffix and not comments:
        return BuildVisibility.BUILT
    return BuildVisibility[_ask("visibility", {"Name": f"x_{suffix}.go", "Preamble": comments})]


def _ask(question: str, request: object) -> str:
    from togi.go.helper.stream import ask_running

    return str(ask_running(question, request))
