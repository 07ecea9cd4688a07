"""Between files and records.

pydantic checks records but is no base of theirs, so that a path which reads only cached records
never pays for importing it.
"""

import functools
import json
import os
import re
from typing import Any, ClassVar, Self, TypeVar

from togi.errors import UsageError
from togi.record import Record

T = TypeVar("T")

_UNIT_SECONDS = {
    "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400,
}  # fmt: skip
_DURATION_TERM = rf"(\d+\.?\d*|\.\d+)({'|'.join(_UNIT_SECONDS)})"


class Closed:
    """A record that refuses keys it does not know, since those are usually typing mistakes."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}


class Parsed:
    """A field type that is read by its own `parse`."""

    @classmethod
    def parse(cls, value: object) -> Self:
        raise NotImplementedError

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(cls.parse)


class Duration(float, Parsed):
    """Seconds, written as in Go ("1m30s"), with `d` for days."""

    @classmethod
    def parse(cls, value: object) -> Self:
        if isinstance(value, cls):
            return value
        if isinstance(value, str) and re.fullmatch(f"(?:{_DURATION_TERM})+", value):
            terms = re.findall(_DURATION_TERM, value)
            if seconds := sum(float(count) * _UNIT_SECONDS[unit] for count, unit in terms):
                return cls(seconds)
        raise ValueError(f'{value!r} is not a positive duration such as "90s", "30m" or "1h30m"')


class Command(tuple[str, ...], Parsed):
    """A list of arguments, or one string that is split as a shell would split it."""

    @classmethod
    def parse(cls, value: object) -> Self:
        import shlex

        words = shlex.split(value) if isinstance(value, str) else value
        if isinstance(words, list | tuple) and words and all(isinstance(w, str) for w in words):
            return cls(words)
        raise ValueError("a command is a non-empty string or list of strings")


def decode(data: bytes, source: object) -> str:
    """The text of a file that a person wrote."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{source}: line {line} is not UTF-8; save the file as UTF-8") from None


def read_toml(data: bytes, source: object) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode(data, source))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{source}: not valid TOML: {error}") from None


def read_json(data: bytes, source: object) -> Any:
    try:
        return json.loads(decode(data, source))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{source}: not valid JSON: {error}") from None


def refuse_newer(data: object, source: object, *, newest: int = 1, key: str = "version") -> None:
    """Raise if a stored record has a later version than this togi knows."""
    version = data.get(key) if isinstance(data, dict) else None
    if isinstance(version, int) and version > newest:
        raise UsageError(f"{source} was written by a newer togi; upgrade togi")


def validate(kind: type[T], data: object, source: object) -> T:
    """`data` as a `kind`, or a UsageError that names `source` and each wrong key."""
    import pydantic

    try:
        record: T = _adapter(kind).validate_python(data)  # type: ignore[arg-type]
    except pydantic.ValidationError as error:
        problems = []
        for problem in error.errors():
            unknown = problem["type"] in ("unexpected_keyword_argument", "extra_forbidden")
            said = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
            key = ".".join(map(str, problem["loc"]))
            problems.append(f"{key}: {said}" if key else said)
        raise UsageError(f"{source}: {'; '.join(problems)}") from None
    return record


def plain(value: Any) -> Any:
    """A record as JSON and TOML take it. Fields that are None are left out."""
    if isinstance(value, Record) or hasattr(value, "__dataclass_fields__"):
        fields = value.listed() if isinstance(value, Record) else vars(value)
        return {name: plain(item) for name, item in fields.items() if item is not None}
    if isinstance(value, Duration):
        return f"{value:f}s"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


@functools.cache
def _adapter(kind: type) -> Any:
    import pydantic

    return pydantic.TypeAdapter(kind)
