"""Principle pages: why a rule exists, and how to meet it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from togi.agents.home import is_plain_file
from togi.errors import UsageError
from togi.judge.gates.definitions import load_gates
from togi.state.files import private_folder
from togi.state.folders import config_folder
from togi.state.schema import decode

SHIPPED = Path(__file__).with_name("pages")


class Alias(NamedTuple):
    binding: str  # gate/language
    pattern: str
    page: str


def override_folder() -> Path:
    return config_folder() / "wiki"


def _pages_in(folder: Path) -> dict[str, Path]:
    # A link could put any file of the user's into a brief, and so send it to a model.
    return {p.stem: p for p in folder.glob("*.md") if is_plain_file(p)}


def page_files() -> dict[str, Path]:
    """Each page's file. One of the user's replaces the shipped page of the same name."""
    return _pages_in(SHIPPED) | _pages_in(override_folder())


def origin(name: str) -> str:
    return "override" if name in _pages_in(override_folder()) else "shipped"


def read_page(name: str) -> str | None:
    path = page_files().get(name)
    if path is None:
        return None
    text = decode(path.read_bytes(), path)
    if not text.lstrip().startswith("# "):
        raise UsageError(f"{path}: a page starts with a line like `# Title`")
    return text


def eject(name: str) -> Path:
    """Copy a shipped page to where the user can edit it."""
    shipped = _pages_in(SHIPPED)
    if name not in shipped:
        raise unknown_page(name, shipped)
    copy = private_folder(override_folder()) / f"{name}.md"
    try:
        with copy.open("xb") as file:
            file.write(shipped[name].read_bytes())
    except FileExistsError:
        raise UsageError(f"{copy} exists already; delete it to start again") from None
    return copy


def unknown_page(name: str, pages: Mapping[str, Path]) -> UsageError:
    return UsageError(f"no page is named {name!r}; the pages are {', '.join(sorted(pages))}")


def aliases() -> list[Alias]:
    return sorted(
        Alias(f"{name}/{gate.binding.language}", pattern, page)
        for name, gate in load_gates().items()
        for pattern, page in gate.binding.aliases.items()
    )


def conflicts(among: Sequence[Alias]) -> dict[str, list[Alias]]:
    """The patterns that point to different pages in different bindings."""
    groups: dict[str, list[Alias]] = {}
    for alias in among:
        groups.setdefault(alias.pattern, []).append(alias)
    return {key: group for key, group in groups.items() if len({a.page for a in group}) > 1}
