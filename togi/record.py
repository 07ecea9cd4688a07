"""The records that every run needs. As dataclasses, they took a quarter of one with no tool."""

from typing import Any, ClassVar, Self, dataclass_transform, get_type_hints


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    """Written like a dataclass, and built by keyword. Each gets its own copy of a default."""

    _defaults: ClassVar[dict[str, Any]] = {}  # by field, with ... for one that has none
    _unlisted: ClassVar[tuple[str, ...]] = ()  # fields that are not stored, compared or shown

    def __init_subclass__(cls, frozen: bool = True, unlisted: tuple[str, ...] = ()) -> None:
        """`frozen` is for the type checker."""
        cls._defaults = cls._defaults | {n: getattr(cls, n, ...) for n in cls.__annotations__}
        cls._unlisted = unlisted

    def __init__(self, **given: Any) -> None:
        values = self._defaults | given
        for name, value in values.items():
            if value is ... or name not in self._defaults:
                raise TypeError(f"{type(self).__name__}: {name} is missing, or is no field")
            if name not in given and isinstance(value, list | dict | Record):
                values[name] = value.replace() if isinstance(value, Record) else value.copy()
        vars(self).update(values)
        self.__post_init__()

    def __post_init__(self) -> None:
        """For checking and deriving fields."""

    @classmethod
    def field_names(cls) -> set[str]:
        return set(cls._defaults)

    def listed(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults if name not in self._unlisted}

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in self._defaults} | changes)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.listed() == self.listed()

    def __hash__(self) -> int:
        return hash(tuple(self.listed().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.listed()})"

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Any) -> Any:
        from pydantic_core import core_schema

        hints = get_type_hints(cls)
        fields = {
            name: core_schema.typed_dict_field(
                handler.generate_schema(hints[name]), required=default is ...
            )
            for name, default in cls._defaults.items()
        }
        config = getattr(cls, "__pydantic_config__", {})
        table = core_schema.typed_dict_schema(
            fields,
            extra_behavior=config.get("extra"),
            config={"allow_inf_nan": config.get("allow_inf_nan", True)},
        )
        return core_schema.no_info_after_validator_function(lambda read: cls(**read), table)
