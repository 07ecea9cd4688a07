"""The part of Go's text/template that gate files use: `{{.name}}`."""

import re
from collections.abc import Iterable, Mapping, Sequence

_FIELD = re.compile(r"\{\{\s*\.(\w+(?:\.\w+)*)\s*\}\}")


def names_in(templates: Iterable[str]) -> set[str]:
    found = set()
    for template in templates:
        if "{{" in _FIELD.sub("", template):
            raise ValueError(f"{template!r}: only {{{{.name}}}} may stand between double braces")
        found |= set(_FIELD.findall(template))
    return found


def flatten(values: Mapping[str, object]) -> dict[str, object]:
    """Nested tables as `outer.inner` names."""
    flat = dict(values)
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in flatten(value).items()}
    return flat


def render(template: str, values: Mapping[str, object]) -> str:
    return _FIELD.sub(lambda field: _as_go_prints(values[field[1]]), template)


def render_command(templates: Sequence[str], values: Mapping[str, object]) -> list[str]:
    """An argument that is only a tuple's name becomes one argument for each of its items."""
    argv: list[str] = []
    for template in templates:
        whole = _FIELD.fullmatch(template)
        value = values[whole[1]] if whole else None
        argv += value if isinstance(value, tuple) else [render(template, values)]
    return argv


def _as_go_prints(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"[{' '.join(map(_as_go_prints, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
