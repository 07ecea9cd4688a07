"""Whether one linter's settings became more lenient.

There are hundreds of settings, so the direction of each is read from its name.
"""

import fnmatch
import re
from collections.abc import Iterator
from typing import Any

from togi.golangci.versions import Config, as_list

Setting = tuple[tuple[str, ...], Any]  # the keys that lead to a value, and the value

_EXEMPTS = re.compile(r"ignor|exclu|allow|skip|disable|whitelist")
_DEMANDS = re.compile(r"enable|check|include|deny|forbid|block|require|report|rules|strict")
_DOUBLE_NEGATIVES = ("disable-default-exclusions", "disable-builtin")
_LOWER_IS_LOOSER = ("under", "min-name-length", "tab-width")
_WORDING = ("desc", "msg", "message", "reason", "description", "severity")
_DEFAULT_LIMITS = {
    "cyclop": {"max-complexity": 10},
    "dogsled": {"max-blank-identifiers": 2},
    "dupl": {"threshold": 150},
    "funlen": {"lines": 60, "statements": 40},
    "gocognit": {"min-complexity": 30},
    "goconst": {"min-len": 3, "min-occurrences": 3},
    # Without a setting, the limit that counts is that of togi's own complexity gate.
    "gocyclo": {"min-complexity": 15},
    "interfacebloat": {"max": 10},
    "lll": {"line-length": 120},
    "maintidx": {"under": 20},
    "nakedret": {"max-func-lines": 30},
    "nestif": {"min-complexity": 5},
}
_DEFAULT_CHECKS = ("all", "-ST1000", "-ST1003", "-ST1016", "-ST1020", "-ST1021", "-ST1022")
_CHECK_FAMILIES = ("S1000", "ST1005", "QF1001", *(f"SA{n}001" for n in (1, 2, 3, 4, 5, 6, 9)))
_LEVELS = ("low", "medium", "high")


def loosened_settings(linter: str, old: Config, new: Config, *, migrated: bool) -> Iterator[str]:
    if migrated:  # version 2 renamed many keys, so only those on both sides can be compared
        old, new = ({key: side[key] for key in old.keys() & new.keys()} for side in (old, new))
    if linter == "staticcheck":
        yield from () if migrated else _lost_checks(old.get("checks"), new.get("checks"))
        old, new = ({**side, "checks": None} for side in (old, new))
    if linter == "gosec":
        yield from _narrower_gosec(old, new)
    defaults = _DEFAULT_LIMITS.get(linter, {})
    before, after = (set(_flattened(defaults | side)) for side in (old, new))
    limits = {keys: value for keys, value in before if _is_number(value)}
    for keys, value in sorted(after - before, key=str):
        if _raises_limit(keys, limits.get(keys), value) or _adds_exemption(keys, value, before):
            yield f"sets {linter}.{'.'.join(keys)} to {value}"
    enables_all = new.get("enable-all") or new.get("enable-all-rules")
    for keys, value in sorted(before - after, key=str):
        if not enables_all and _is_demand(keys, value):
            yield f"drops {value} from {linter}.{'.'.join(keys)}"


def _flattened(value: Any, keys: tuple[str, ...] = ()) -> Iterator[Setting]:
    if isinstance(value, dict):
        if "name" in value:
            yield from () if value.get("disabled") else [(keys, str(value["name"]))]
            keys = (*keys, str(value["name"]))
        for key, item in value.items():
            if key != "name" and key not in _WORDING:
                yield from _flattened(item, (*keys, key))
    elif isinstance(value, list):
        for item in value:
            yield from _flattened(item, keys)
    elif value is not None and keys:
        yield keys, int(value) if isinstance(value, str) and value.isdecimal() else value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _raises_limit(keys: tuple[str, ...], old: float | None, new: Any) -> bool:
    if old is None or old < 0 or not _is_number(new):
        return False
    return bool(new < 0 or (new < old if keys[-1] in _LOWER_IS_LOOSER else new > old))


def _exempts(keys: tuple[str, ...]) -> bool:
    return keys[-1] not in _DOUBLE_NEGATIVES and any(map(_EXEMPTS.search, keys))


def _adds_exemption(keys: tuple[str, ...], value: Any, before: set[Setting]) -> bool:
    if keys[-1] == "disable-all":
        return value is True
    if not value or not _exempts(keys):
        return False
    if keys[0] != "rules" or keys[-1] == "disabled" or len(keys) < 3:
        return True
    # An exemption inside a rule that is itself new takes nothing away.
    return any(keys[:2] in (known[:2], (*known, name)) for known, name in before)


def _is_demand(keys: tuple[str, ...], value: Any) -> bool:
    if _exempts(keys) or _is_number(value) or not value or "arguments" in keys:
        return False
    return value is True or any(map(_DEMANDS.search, keys))


def _lost_checks(old: Any, new: Any) -> Iterator[str]:
    before, after = (list(map(str, as_list(side) or _DEFAULT_CHECKS)) for side in (old, new))
    named = {check.lstrip("-") for check in (*before, *after) if check[-1:].isdigit()}
    checks = sorted({*named, *_CHECK_FAMILIES})
    if lost := [
        check for check in checks if _selects(before, check) and not _selects(after, check)
    ]:
        yield f"turns off staticcheck checks such as {', '.join(lost[:3])}"


def _selects(patterns: list[str], check: str) -> bool:
    selected = False
    for pattern in patterns:
        # "S*" means the S family alone, not SA or ST.
        glob = re.sub(r"(?<=[A-Z])\*", "[0-9]*", pattern.lstrip("-").replace("all", "*"))
        if fnmatch.fnmatchcase(check, glob):
            selected = not pattern.startswith("-")
    return selected


def _narrower_gosec(old: Config, new: Config) -> Iterator[str]:
    if new.get("includes") and not old.get("includes"):
        yield "limits gosec to the rules in gosec.includes"
    for key in ("severity", "confidence"):
        before, after = (str(side.get(key, "low")).lower() for side in (old, new))
        if after in _LEVELS and before in _LEVELS[: _LEVELS.index(after)]:
            yield f"sets gosec.{key} to {after}"
