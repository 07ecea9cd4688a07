"""How far out of the gates' sight a Go file's name and build constraint put it."""

import functools
import re
from enum import IntEnum

from togi.go import paths

_NEWEST_RELEASE = 40  # `//go:build go1.99` is a way to say never


class Sight(IntEnum):
    NEVER = 0  # passed over by `./...`, or built only with a tag that must be asked for
    ELSEWHERE = 1  # built only for another platform
    BUILT = 2  # on linux/amd64, the yardstick, so that every machine gives one verdict


def sight(path: str, constraint: str) -> Sight:
    if not paths.is_source(path):
        return Sight.NEVER
    return _sight(paths.platform_suffix(path), constraint)


@functools.cache
def _sight(suffix: str, constraint: str) -> Sight:
    def builds(tags: set[str]) -> bool:
        return set(suffix.split("_")) - {""} <= tags and holds(constraint, tags)

    if builds({"linux", "amd64", "unix", "gc", "cgo"}):
        return Sight.BUILT
    platforms = (
        {system, processor, "gc", cgo, "unix" if system in paths.UNIX_SYSTEMS else ""}
        for system in paths.SYSTEMS
        for processor in paths.PROCESSORS
        for cgo in ("cgo", "")
    )
    return Sight.ELSEWHERE if any(map(builds, platforms)) else Sight.NEVER


def holds(constraint: str, tags: set[str]) -> bool:
    """Reads `//go:build`, and the older `+build` in which a space is "or" and a comma "and"."""
    levels = [[True]]  # for each open bracket: its alternatives, the last still being read
    negations, negate, after_term = [], False, False
    for word in re.findall(r"&&|\|\||[!(),]|[\w.]+", constraint):
        if word == "||" or (after_term and word not in ("&&", ",", ")")):
            levels[-1].append(True)
        after_term = word == ")" or word[0] not in "&|!(,"
        if word == "!":
            negate = not negate
        elif word == "(":
            levels.append([True])
            negations.append(negate)
            negate = False
        elif word == ")" and negations:
            value = any(levels.pop()) != negations.pop()
            levels[-1][-1] &= value
        elif after_term:
            release = re.fullmatch(r"go1\.(\d+)", word)
            levels[-1][-1] &= (
                int(release[1]) <= _NEWEST_RELEASE if release else word in tags
            ) != negate
            negate = False
    return any(levels[0])
