"""A golangci-lint version 1 configuration, restated as `golangci-lint migrate` would."""

from typing import Any

Config = dict[str, Any]

_RENAMED = {
    "gas": "gosec", "goerr113": "err113", "gomnd": "mnd", "gosimple": "staticcheck",
    "logrlint": "loggercheck", "megacheck": "staticcheck", "stylecheck": "staticcheck",
    "vet": "govet", "vetshadow": "govet",
}  # fmt: skip
_RETIRED = (
    "deadcode", "execinquery", "exhaustivestruct", "exportloopref", "golint", "ifshort",
    "interfacer", "maligned", "nosnakecase", "scopelint", "structcheck", "tenv", "typecheck",
    "varcheck",
)  # fmt: skip
_FORMATTERS = frozenset({"gci", "gofmt", "gofumpt", "goimports"})
_DEFAULT_PRESETS = ("comments", "common-false-positives", "legacy", "std-error-handling")
_DEFAULT_PATHS = ("third_party$", "builtin$", "examples$")


def section(config: Any, *keys: str) -> Config:
    """The mapping under these keys; empty if it is missing or is something else."""
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config if isinstance(config, dict) else {}


def as_list(value: Any) -> list[Any]:
    """golangci-lint takes "a,b" wherever it takes a list."""
    if isinstance(value, str):
        return value.split(",") if value else []
    return value if isinstance(value, list) else []


def is_version_1(config: Config) -> bool:
    return bool(config) and str(config.get("version")) != "2"


def as_version_2(config: Config) -> Config:
    if not is_version_1(config):
        return config
    linters = section(config, "linters")
    enabled = _current_names(linters.get("enable"))
    default = "all" if linters.get("enable-all") else "none" if linters.get("disable-all") else ""
    # Disabling one of the linters that staticcheck absorbed left the others running.
    disabled = [
        name for name in as_list(linters.get("disable")) if name not in ("gosimple", "stylecheck")
    ]
    return {
        **config,
        "version": "2",
        "formatters": {"enable": [name for name in enabled if name in _FORMATTERS]},
        "linters": {
            "default": default or linters.get("default"),
            "enable": [name for name in enabled if name not in _FORMATTERS],
            "disable": _current_names(disabled),
            "settings": section(config, "linters-settings"),
            "exclusions": _exclusions(section(config, "issues"), section(config, "run")),
        },
    }


def _current_names(names: Any) -> list[str]:
    lowered = (str(name).lower() for name in as_list(names))
    return [_RENAMED.get(name, name) for name in lowered if name not in _RETIRED]


def _exclusions(issues: Config, run: Config) -> Config:
    paths = [
        *as_list(issues.get("exclude-dirs")), *as_list(issues.get("exclude-files")),
        *as_list(run.get("skip-dirs")), *as_list(run.get("skip-files")),
    ]  # fmt: skip
    rules = [{"text": text} for text in as_list(issues.get("exclude"))]
    for rule in as_list(issues.get("exclude-rules")):
        if isinstance(rule, dict):
            linters = _current_names(rule.get("linters"))
            if linters or not rule.get("linters"):
                rules.append({**rule, "linters": linters})
    return {
        "generated": issues.get("exclude-generated", "lax"),
        "presets": list(_DEFAULT_PRESETS if issues.get("exclude-use-default", True) else ()),
        "paths": [
            *paths,
            *(_DEFAULT_PATHS if issues.get("exclude-dirs-use-default", True) else ()),
        ],
        "rules": rules,
    }
