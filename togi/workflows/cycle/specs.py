"""Tasks: Markdown files with YAML front matter, or entries in the configuration."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from togi.errors import UsageError
from togi.state.schema import decode, validate
from togi.state.settings import read_layer

AUTO = "auto"

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_CRITERIA = re.compile(
    r"^#{1,3}[^\S\n]+(?:acceptance|criteria|done\swhen)[^\n]*\n(.*?)(?=^#+\s|\Z)",
    re.S | re.M | re.I,
)
_BULLET = re.compile(r"(?m)^[^\S\n]*[-*][^\S\n]+(?:\[[\sxX]\][^\S\n]*)?(\S.*)")


class Model(BaseModel):
    """Keys are written as Toryo writes them. Unknown ones are kept, to be warned about."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        extra="allow",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: object) -> object:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Parallel(Model):
    agents: tuple[str, ...] = Field(min_length=1)
    merge: Literal["concatenate", "best"] = "concatenate"


class Assignment(Model):
    agent: str = AUTO
    parallel: Parallel | None = None
    prompt: str = ""

    @property
    def named(self) -> tuple[str, ...]:
        """Empty when the choice is left to delegation."""
        if self.parallel:
            return tuple(dict.fromkeys(self.parallel.agents))
        return () if self.agent == AUTO else (self.agent,)


def _by_phase(given: object) -> object:
    """A spec maps each phase to its agent, and an inline task lists them."""
    if isinstance(given, list):
        if not all(isinstance(item, dict) and isinstance(item.get("phase"), str) for item in given):
            raise ValueError("map each phase to an agent, or list objects that have a `phase`")
        return {item["phase"]: {k: v for k, v in item.items() if k != "phase"} for item in given}
    if isinstance(given, dict):
        return {k: v if isinstance(v, dict) else {"agent": v or AUTO} for k, v in given.items()}
    return given


def _as_text(criterion: object) -> object:
    """YAML reads `- Coverage: 80%` as a mapping."""
    if isinstance(criterion, dict):
        return ", ".join(f"{key}: {value}" for key, value in criterion.items())
    return criterion


class Task(Model):
    id: str = Field(min_length=1)
    name: str = ""
    description: str = ""
    acceptance_criteria: tuple[Annotated[str, BeforeValidator(_as_text)], ...] = ()
    phases: Annotated[dict[str, Assignment], BeforeValidator(_by_phase)] = Field(
        default_factory=dict
    )
    difficulty: float = Field(default=0.5, ge=0, le=1)
    tags: tuple[str, ...] | str = ()
    reasoning_effort: Literal["none", "low", "medium", "high", "max"] | None = None

    @property
    def title(self) -> str:
        return self.name or self.id.replace("-", " ")


def spec_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("*.md") if p.is_file() and not p.name.startswith("."))


def read_spec(path: Path) -> Task:
    return parse_spec(path.stem, decode(read_layer(path).data, path), path)


def parse_spec(task_id: str, text: str, source: object) -> Task:
    text = re.sub(r"\r\n?", "\n", text)
    front = _FRONT_MATTER.match(text)
    if not front and re.match(r"\s*---[ \t]*\n\w+:", text):
        raise UsageError(f"{source}: the front matter has no closing `---` line")
    fields = _read_front_matter(front[1], source) if front else {}
    body = text[front.end() if front else 0 :].strip()
    if not (body or fields):
        raise UsageError(f"{source}: the spec is empty")
    task = validate(Task, fields | {"id": task_id, "description": body}, source)
    if task.acceptance_criteria or not (section := _CRITERIA.search(body)):
        return task
    bullets = tuple(bullet.strip() for bullet in _BULLET.findall(section[1]))
    return task.model_copy(update={"acceptance_criteria": bullets})


def _read_front_matter(text: str, source: object) -> dict[str, Any]:
    try:
        # Every scalar stays text, so that a task named `no` or `2027-01-02` keeps its name.
        fields = yaml.load(f"\n{text}", yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        said = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise UsageError(f"{source}: the front matter is not valid YAML: {said}") from None
    if not isinstance(fields, dict):
        raise UsageError(f"{source}: the front matter must be `key: value` lines")
    return {key: value for key, value in fields.items() if value not in ("", "~", "null")}
