"""Gate files, and the gates that a run uses."""

import functools
import importlib
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from togi.errors import UsageError
from togi.finding import Severity
from togi.judge.gates import templates
from togi.record import Record
from togi.state import cache
from togi.state.files import names_in
from togi.state.folders import config_folder
from togi.state.schema import Closed, Duration, read_toml, validate
from togi.state.settings import Layer, Settings, read_layer
from togi.verdict import INTEGRITY

_DEFAULT_TIMEOUTS = {"instant": 10, "fast": 60, "slow": 600, "glacial": 3600}
_NORMALIZERS = ("golangci-json", "sarif", "exec", "go-test")
_LISTS = {"files", "packages", "test_command"}
_VARIABLES = {*_LISTS, "build_tags", "lint_config", "report"}
_VERSION_TERM = re.compile(r"(>=|<)(\d+)\.(\d+)\.(\d+)")
_POSIX_CLASSES = {
    "[:alnum:]": "A-Za-z0-9", "[:alpha:]": "A-Za-z", "[:digit:]": "0-9", "[:lower:]": "a-z",
    "[:space:]": r"\s", "[:upper:]": "A-Z", "[:word:]": r"\w", "[:xdigit:]": "0-9A-Fa-f",
}  # fmt: skip


def compile_re2(pattern: str) -> re.Pattern[str]:
    """Gate files hold Go's regular expressions, which spell a few things differently."""
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern).replace(r"\z", r"\Z")
    for name, members in _POSIX_CLASSES.items():
        pattern = pattern.replace(name, members)
    try:
        return re.compile(pattern)
    except re.error as error:
        raise ValueError(f"bad regular expression {pattern!r}: {error}") from None


class Version(Closed, Record):
    """A binding's [version] table."""

    command: tuple[str, ...]
    pattern: str
    constraint: str

    def __post_init__(self) -> None:
        if not self.command or not compile_re2(self.pattern).groups:
            raise ValueError("a version block needs a command, and a pattern with one group")
        if not all(map(_VERSION_TERM.fullmatch, self.constraint.split() or [""])):
            raise ValueError('a constraint reads like ">=1.2.0 <2.0.0"')

    def admits(self, version: tuple[int, ...]) -> bool:
        return all(
            (version >= tuple(map(int, bound))) == (operator == ">=")
            for operator, *bound in _VERSION_TERM.findall(self.constraint)
        )


class Binding(Closed, Record):
    """A binding.toml."""

    language: str
    tool: str
    command: tuple[str, ...]
    normalizer: str
    success_exit_codes: tuple[int, ...] = (0,)
    finding_exit_codes: tuple[int, ...] = ()
    rule_id: str = ""
    message: str = ""
    severity: str = ""
    settings: dict[str, Any] = {}
    severity_map: dict[str, Severity] = {}
    version: Version | None = None
    aliases: dict[str, str] = {}
    install: str | None = None
    per_module: bool = False
    self_contained: bool = False
    output: Literal["stdout", "stderr"] = "stdout"
    ignore_lines: str | None = None
    structural_rules: tuple[str, ...] = ()
    linter: str | None = None
    linter_settings: dict[str, str] = {}
    # A binding may allow these two savings, but togi takes neither: both can lose a finding.
    trim_tests: bool = False
    local_findings: str | None = None

    def __post_init__(self) -> None:
        if not self.command or not all(self.command):
            raise ValueError("command must have arguments, and none may be empty")
        codes = [*self.success_exit_codes, *self.finding_exit_codes]
        if not self.success_exit_codes or min(codes) < 0 or len(set(codes)) != len(codes):
            raise ValueError("exit codes must be distinct, not negative, and include a success")
        self._check_variables()
        compile_re2(self.ignore_lines or "")
        if self.normalizer.startswith("regex:"):
            self._check_regex()
        elif self.normalizer not in _NORMALIZERS:
            raise ValueError(f"normalizer must be regex:PATTERN, {', '.join(_NORMALIZERS)}")

    @functools.cached_property
    def variables(self) -> set[str]:
        """The built-in variables that the command uses. A setting of the same name wins."""
        return templates.names_in(self.command) - templates.flatten(self.settings).keys()

    @property
    def program(self) -> str:
        return templates.render(self.command[0], templates.flatten(self.settings))

    @property
    def takes(self) -> str | None:
        """The list that the command is given: "files", "packages", "test_command" or none."""
        return min(self.variables & _LISTS, default=None)

    @property
    def runs_golangci(self) -> bool:
        return self.normalizer == "golangci-json" or "lint_config" in self.variables

    def page_for(self, rule_id: str) -> str | None:
        prefixes = [a for a in self.aliases if a.endswith("*") and rule_id.startswith(a[:-1])]
        return self.aliases.get(rule_id) or self.aliases.get(max(prefixes, key=len, default=""))

    def _check_variables(self) -> None:
        used = self.variables
        if unknown := used - _VARIABLES:
            raise ValueError(f"command uses {min(unknown)!r}, which is not in [settings]")
        for argument in self.command:
            listed = templates.names_in([argument]) & used & _LISTS
            if listed and not re.fullmatch(r"\{\{[^{}]*\}\}", argument):
                raise ValueError(f"{{{{.{min(listed)}}}}} must be an argument of its own")
        if len(used & _LISTS) > 1 or (self.self_contained and "files" not in used):
            raise ValueError("use one of files and packages; self_contained needs files")
        if ("test_command" in used) != (self.normalizer == "go-test"):
            raise ValueError("the go-test normalizer and {{.test_command}} go together")

    def _check_regex(self) -> None:
        groups = compile_re2(self.normalizer.removeprefix("regex:")).groupindex.keys()
        needed = {"file", "line"} | templates.names_in([self.rule_id, self.message, self.severity])
        if missing := needed - groups:
            raise ValueError(f"the normalizer's pattern has no group named {min(missing)!r}")
        if not re.fullmatch(".+/.+", self.rule_id) or not self.message.strip():
            raise ValueError('a regex normalizer needs a message and a rule_id like "tool/rule"')
        if not self.severity and "default" not in self.severity_map:
            raise ValueError("a regex normalizer needs severity_map.default")


class _Manifest(Closed, Record):
    """A gate.toml."""

    name: str
    description: str
    cost_class: Literal["instant", "fast", "slow", "glacial"]
    fix_policy: Literal["autofix-only", "autofix-then-llm", "llm-fix", "report-only"]
    scope: Literal["diff", "repo"]
    location: Literal["point", "entity"] = "point"
    blocking: tuple[Severity, ...] = ("error", "warning")
    timeout: Duration | None = None
    hook_timeout: Duration | None = None
    opt_in: bool = False
    inputs: tuple[str, ...] = ()


class Gate(_Manifest):
    """Both of a gate's files, with the user's settings applied."""

    binding: Binding
    shipped: bool
    chosen_settings: tuple[str, ...] = ()  # set by the user, so the linter's config yields

    def reads(self, path: str) -> bool:
        """Whether it names this file among its inputs."""
        name = os.path.basename(path)
        return any(fnmatchcase(path if "/" in glob else name, glob) for glob in self.inputs)

    def seconds_allowed(self, *, in_hook: bool) -> float:
        usual = self.timeout or _DEFAULT_TIMEOUTS[self.cost_class]
        return (self.hook_timeout if in_hook else None) or usual


def load_gates() -> dict[str, Gate]:
    """Every gate by name. A user's gate replaces a shipped one of the same name."""
    shipped = Path(importlib.import_module("togi.gates").__path__[0])
    folders = {
        name: root / name
        for root in (shipped, config_folder() / "gates")
        for name in names_in(root)
        if name[0] not in "_." and _is_go_gate(root / name)
    }
    return {name: _load(folders[name], folders[name].parent == shipped) for name in sorted(folders)}


def select_gates(
    settings: Settings, asked: Sequence[str] = (), extra: Sequence[str] = ()
) -> tuple[list[Gate], bool]:
    """The gates to run with the settings applied, and whether integrity is among them."""
    gates = load_gates()
    known = sorted([*gates, INTEGRITY])
    if unknown := {*asked, *extra, *settings.gates}.difference(known):
        raise UsageError(f"unknown gate {min(unknown)!r}; the gates are {', '.join(known)}")

    def wanted(name: str) -> bool:
        enabled = settings.gates[name].enabled if name in settings.gates else None
        by_default = name == INTEGRITY or not gates[name].opt_in
        usually = by_default if enabled is None else enabled
        return name in extra or (name in asked if asked else usually)

    chosen = [_configured(gate, settings) for name, gate in gates.items() if wanted(name)]
    return chosen, wanted(INTEGRITY)


def _is_go_gate(folder: Path) -> bool:
    """A folder with no binding at all counts, so that it draws an error."""
    return (folder / "go").exists() or (folder.is_dir() and not any(folder.glob("*/binding.toml")))


def _configured(gate: Gate, settings: Settings) -> Gate:
    if (own := settings.gates.get(gate.name)) is None:
        return gate
    if unknown := own.settings.keys() - gate.binding.settings.keys():
        raise UsageError(f"the gate {gate.name} has no setting {min(unknown)!r}")
    if own.settings:
        binding = gate.binding.replace(settings=gate.binding.settings | own.settings)
        gate = gate.replace(binding=binding, chosen_settings=tuple(own.settings))
    return gate.replace(
        timeout=own.timeout or gate.timeout,
        hook_timeout=own.timeout or gate.hook_timeout,
        blocking=gate.blocking if own.blocking is None else own.blocking,
    )


def _load(folder: Path, shipped: bool) -> Gate:
    files = read_layer(folder / "gate.toml"), read_layer(folder / "go" / "binding.toml")
    key = folder.name, shipped, [file.data for file in files]
    return cache.remembered(lambda: _parse(folder.name, *files, shipped), "gate", key)


def _parse(name: str, manifest_file: Layer, binding_file: Layer, shipped: bool) -> Gate:
    manifest, binding = (
        validate(kind, read_toml(file.data, file.source), file.source)
        for kind, file in ((_Manifest, manifest_file), (Binding, binding_file))
    )
    assert isinstance(manifest, _Manifest) and isinstance(binding, Binding)  # noqa: PT018
    if manifest.name != name or name == INTEGRITY:
        raise UsageError(f"{manifest_file.source}: name must be the folder's, and not {INTEGRITY}")
    if binding.language != os.path.basename(os.path.dirname(binding_file.source)):
        raise UsageError(f'{binding_file.source}: language must be "go"')
    return Gate(**vars(manifest), binding=binding, shipped=shipped)
