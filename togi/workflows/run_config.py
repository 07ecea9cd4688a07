"""What a commit is judged with: its base, the settings and the waivers.

A change cannot approve itself, so whatever lies inside the repository is read from the base.
"""

import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from togi.errors import UsageError
from togi.git.base import BaseFinder, Target
from togi.git.identity import main_checkout
from togi.git.repository import Repository
from togi.git.tree import Tree
from togi.judge.waiving import Waivers
from togi.record import Record
from togi.state.folders import own_waivers_path
from togi.state.schema import validate
from togi.state.settings import Layer, Layers, Settings, read_layer, user_layer, with_one_agent
from togi.verdict import Range

if TYPE_CHECKING:
    from togi.state.waivers import Waiver

COMMITTED_SETTINGS = ".togi.toml"
COMMITTED_WAIVERS = ".togi-waivers.toml"


class Options(Record):
    """What was asked for on the command line. `flags` are settings, and outrank every file."""

    base: str | None = None
    gates: tuple[str, ...] = ()
    extra_gates: tuple[str, ...] = ()
    config: Path | None = None
    waivers: Path | None = None
    accept_new_waivers: bool = False
    waivers_before: datetime | None = None
    seal: bool = True
    in_hook: bool = False
    in_background: bool = False
    flags: dict[str, Any] = {}

    @classmethod
    def restored(cls, stored: dict[str, Any], source: Path) -> "Options":
        options = validate(cls, stored, source)
        parsed = validate(Settings, options.flags, source)
        return options.replace(flags={name: getattr(parsed, name) for name in options.flags})

    def overridden_by(self, later: "Options") -> "Options":
        flags = self.flags | with_one_agent(later.flags)
        kept = {name: value for name, value in flags.items() if value is not None}
        return self.replace(flags=kept, seal=self.seal and later.seal)


def own_layers(repository: Repository, state: Path, options: Options) -> Layers:
    """The layers that are known before the base is."""
    names = (state.name, str(repository.root), str(main_checkout(repository)))
    path = options.config
    given = read_layer(path) if path and _inside(repository, path) is None else None
    return Layers(names, user_layer(), given=given)


def resolve_config(
    repository: Repository, state: Path, target: Target, options: Options
) -> tuple[Range, Settings, list[str]]:
    """The range, the settings, and notices about them."""
    own = own_layers(repository, state, options)
    finder = BaseFinder(repository, target)
    settings, notices = own.resolve(options.flags)
    judged = finder.find(settings, options.base)
    # The base's settings may name another base, whose own settings then apply.
    for _ in range(2):
        base = Tree(repository, judged.base_commit)
        committed = _committed(base, judged.base_ref, COMMITTED_SETTINGS)
        given = _given(repository, base, judged.base_ref, options.config)
        settings, notices = Layers(own.names, own.user, committed, given).resolve(options.flags)
        found = finder.find(settings, options.base) if committed or given else judged
        if found == judged:
            break
        judged = found
    return judged, settings, notices


def gather_waivers(repository: Repository, state: Path, judged: Range, options: Options) -> Waivers:
    """Read once, so that a waiver which is added during a run does not count in it."""
    own = own_waivers_path(state)
    approved = _waivers_in(read_layer(own) if own.exists() else None)
    shared = [COMMITTED_WAIVERS]
    if options.waivers and (inner := _inside(repository, options.waivers)):
        if not any(Tree(repository, c).entry(inner) for c in (judged.base_commit, judged.head)):
            raise _not_in_base(inner, judged.base_ref)
        shared.append(inner)
    elif options.waivers:
        approved += _waivers_in(read_layer(options.waivers))

    def at(commit: str, name: str) -> list["Waiver"]:
        layers = (_committed(Tree(repository, commit), name, path) for path in set(shared))
        return [waiver for layer in layers for waiver in _waivers_in(layer)]

    approved += at(judged.base_commit, judged.base_ref)
    proposed = at(judged.head, judged.ref)
    if proposed:
        known = {*approved, *at(judged.merge_base, "the merge-base")}
        proposed = [waiver for waiver in proposed if waiver not in known]
    if options.accept_new_waivers:
        approved, proposed = approved + proposed, []
    if (limit := options.waivers_before) is not None:
        approved = [w for w in approved if w.approved_at.astimezone() < limit.astimezone()]
    return Waivers(list(dict.fromkeys(approved)), proposed)


def _waivers_in(layer: Layer | None) -> list["Waiver"]:
    if layer is None:
        return []
    from togi.state.waivers import parse

    return list(parse(layer))


def _inside(repository: Repository, path: Path) -> str | None:
    whole = Path(os.path.realpath(path.absolute().parent), path.name)
    for place in (whole, whole.resolve()):
        if place.is_relative_to(repository.root) and not place.is_relative_to(repository.git_dir):
            return place.relative_to(repository.root).as_posix()
    return None


def _committed(tree: Tree, name: str, path: str) -> Layer | None:
    data = tree.read(path)
    return None if data is None else Layer(f"{path} in {name}", data)


def _given(repository: Repository, base: Tree, name: str, path: Path | None) -> Layer | None:
    if path is None:
        return None
    if (inner := _inside(repository, path)) is None:
        return read_layer(path)
    if layer := _committed(base, name, inner):
        return layer
    raise _not_in_base(inner, name)


def _not_in_base(path: str, base: str) -> UsageError:
    return UsageError(
        f"{path} is inside the repository, so it is read from the base, and {base} lacks it; "
        "merge it first, or keep it outside the repository"
    )
