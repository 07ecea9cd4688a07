"""golangci-lint's configuration: where it is, and whether a change makes it report less."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from togi.errors import ToolError, UsageError
from togi.git.tree import FOLDER, Tree
from togi.go import paths
from togi.golangci.settings import loosened_settings
from togi.golangci.versions import Config, as_list, as_version_2, is_version_1, section
from togi.state.schema import read_json, read_toml

# In the order that viper, golangci-lint's loader, tries them.
CONFIG_NAMES = (".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml")
STANDARD = frozenset({"errcheck", "govet", "ineffassign", "staticcheck", "unused"})
_DEFAULT_SETS = {
    "standard": STANDARD,
    "all": STANDARD | {"all"},
    "fast": frozenset({"ineffassign", "fast"}),
    "none": frozenset(),
}
_GENERATED_MODES = ("disable", "strict", "lax")  # each hides more than the one before
_ONLY_NEW = ("new", "new-from-rev", "new-from-merge-base", "new-from-patch")


def find_config(tree: Tree, module_folder: str) -> str | None:
    """The file that golangci-lint would pick in this folder, looking no higher than the root."""
    for folder in paths.upward(module_folder):
        listing = tree.listing(folder)
        for name in CONFIG_NAMES:
            if name in listing and listing[name].mode != FOLDER:
                return posixpath.join(folder, name)
    return None


def parse_config(path: str, data: bytes) -> Config:
    """Keys come back in lower case, as golangci-lint reads them."""
    read = {"json": read_json, "toml": read_toml}.get(path.rpartition(".")[2], _read_yaml)
    try:
        parsed = _lowered(read(data, path))
    except UsageError as error:
        raise ToolError(str(error)) from error
    except RecursionError as error:
        raise ToolError(f"{path}: it is nested too deeply") from error
    if not isinstance(parsed, dict | None):
        raise ToolError(f"{path}: it must hold a mapping of settings")
    return parsed or {}


def read_config(tree: Tree, path: str | None) -> Config:
    return parse_config(path, tree.read(path) or b"") if path else {}


def enabled_linters(config: Config) -> set[str]:
    """With `default: all` the set holds the word "all", and with `default: fast`, "fast"."""
    linters = section(as_version_2(config), "linters")
    default = _DEFAULT_SETS.get(_default_group(linters), frozenset())
    return (_names(linters, "enable") | default) - _names(linters, "disable")


def generated_mode(config: Config) -> str:
    mode = section(as_version_2(config), "linters", "exclusions").get("generated")
    return str(mode) if mode in _GENERATED_MODES else "strict"


def loosenings(old: Config, new: Config) -> list[str]:
    """Each way in which `new` reports less than `old`. An empty mapping means no file."""
    migrated = is_version_1(old) != is_version_1(new)
    old, new = as_version_2(old), as_version_2(new)
    was, group = (_default_group(section(side, "linters")) for side in (old, new))
    if group not in (was, *_DEFAULT_SETS):
        return [f"sets `linters.default` to the unknown group `{group}`"]
    found = [*_lost_linters(old, new), *_new_exclusions(old, new), *_narrower_run(old, new)]
    found += () if migrated else _unformatted_paths(old, new)
    for linter in sorted(
        {*section(old, "linters", "settings"), *section(new, "linters", "settings")}
    ):
        # The complexity gate reads gocyclo's limit whether or not that linter is on.
        if linter == "gocyclo" or (_runs(old, linter) and _runs(new, linter)):
            before, after = (section(side, "linters", "settings", linter) for side in (old, new))
            found += loosened_settings(linter, before, after, migrated=migrated)
    return found


def _read_yaml(data: bytes, source: object) -> Any:
    """As golangci-lint does, this takes UTF-16 too, and reads only the first document."""
    import yaml

    try:
        return next(yaml.load_all(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), None)
    except yaml.MarkedYAMLError as error:
        cause = f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {error.problem}"
    except yaml.reader.ReaderError as error:
        cause = f"{error.reason}; save the file as UTF-8"
    except ValueError as error:  # such as a date that does not exist
        cause = str(error)
    raise UsageError(f"{source}: not valid YAML: {cause}")


def _lowered(value: Any) -> Any:
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered: Config = {}
    for key, item in value.items():
        # viper also reads "linters.disable: x" as a nested key.
        top, dot, rest = str(key).lower().partition(".")
        if dot and top in ("linters", "issues", "run", "formatters", "exclusions", "settings"):
            lowered[top] = _merged(lowered.get(top), _lowered({rest: item}))
        else:
            lowered[top + dot + rest] = _merged(lowered.get(top + dot + rest), _lowered(item))
    return lowered


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: _merged(first.get(key), item) for key, item in second.items()}
    return second


def _names(holder: Config, key: str) -> set[str]:
    return {str(name).lower() for name in as_list(holder.get(key))}


def _default_group(linters: Config) -> str:
    return str(linters.get("default") or "standard")


def _runs(config: Config, linter: str) -> bool:
    enabled = enabled_linters(config)
    disabled = _names(section(config, "linters"), "disable")
    return linter in enabled or ("all" in enabled and linter not in disabled)


def _lost_linters(old: Config, new: Config) -> Iterator[str]:
    named = enabled_linters(old) | _names(section(new, "linters"), "disable")
    for linter in sorted(named):
        if _runs(old, linter) and not _runs(new, linter):
            whole_set = linter in ("all", "fast")
            yield f"drops `default: {linter}`" if whole_set else f"turns off {linter}"
    before, after = (_names(section(side, "formatters"), "enable") for side in (old, new))
    stricter = {"gofmt"} if after & {"gofumpt", "goimports"} else set()
    yield from (f"turns off {name}" for name in sorted(before - after - stricter))


def _new_exclusions(old: Config, new: Config) -> Iterator[str]:
    before, after = (section(side, "linters", "exclusions") for side in (old, new))
    for key, verb in (("paths", "excludes the path"), ("presets", "adds the exclusion preset")):
        yield from (f"{verb} {name}" for name in sorted(_names(after, key) - _names(before, key)))
    kept_before, kept = _names(before, "paths-except"), _names(after, "paths-except")
    if kept and not (kept_before and kept_before <= kept):
        yield f"lints only the paths {', '.join(sorted(kept))}"
    modes = [_GENERATED_MODES.index(generated_mode(side)) for side in (old, new)]
    if modes[1] > modes[0]:
        yield f"treats more files as generated (`generated: {generated_mode(new)}`)"
    for rule in _rules(after):
        # An exclusion that arrives with its linter hides nothing that was reported before.
        linters = [name for name in _names(rule, "linters") or {""} if not name or _runs(old, name)]
        if not all(any(_covers(known, rule, name) for known in _rules(before)) for name in linters):
            yield f"adds the exclusion {json.dumps(rule, sort_keys=True, default=str)}"


def _unformatted_paths(old: Config, new: Config) -> Iterator[str]:
    if _names(section(old, "formatters"), "enable"):
        before, after = (
            _names(section(c, "formatters", "exclusions"), "paths") for c in (old, new)
        )
        yield from (f"keeps the formatters from the path {path}" for path in sorted(after - before))


def _rules(exclusions: Config) -> list[Config]:
    return [rule for rule in as_list(exclusions.get("rules")) if isinstance(rule, dict)]


def _covers(known: Config, rule: Config, linter: str) -> bool:
    """Whether `known` already hid all that `rule` hides of one linter ("" for every linter)."""
    conditions = all(rule.get(key) == value for key, value in known.items() if key != "linters")
    return conditions and (not known.get("linters") or linter in _names(known, "linters"))


def _narrower_run(old: Config, new: Config) -> Iterator[str]:
    before, after = section(old, "run"), section(new, "run")
    for key, off in (("tests", "false"), ("issues-exit-code", "0")):
        if is_off(after.get(key)) and not is_off(before.get(key)):
            yield f"sets `run.{key}: {off}`"
    for tag in sorted(_names(before, "build-tags") - _names(after, "build-tags")):
        yield f"drops the build tag {tag}"
    for key in _ONLY_NEW:
        value = section(new, "issues").get(key)
        if value and value != section(old, "issues").get(key):
            yield f"sets `issues.{key}`"


def is_off(value: Any) -> bool:
    """golangci-lint converts freely between booleans, numbers and text."""
    return str(value).lower() in ("false", "f", "0", "0.0", "")
