"""Where each declaration of a change came from, so that moving code is not changing it."""

import difflib
import functools
from collections.abc import Callable, Hashable
from typing import NamedTuple

from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths, tokens
from togi.go.entities import Entity, entities, entity_at


class Declaration(NamedTuple):
    path: str
    entity: Entity


class Lineage:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._entities = functools.lru_cache(maxsize=64)(_read_entities)
        self.edited_lines = functools.lru_cache(maxsize=256)(self._edited_lines)

    def at(self, tree: Tree, path: str, line: int) -> Declaration | None:
        entity = entity_at(self._entities(tree, path), line)
        return Declaration(path, entity) if entity else None

    def old_path(self, path: str) -> str | None:
        file = self._change.by_new_path.get(path)
        return file.old_path if file else path

    def origin(self, declaration: Declaration) -> Declaration | None:
        """The same declaration at the base, wherever and under whatever name it was."""
        path, entity = declaration
        if path not in self._change.by_new_path:
            return declaration
        old_path = self.old_path(path)
        before = self._entities(self._change.old, old_path) if old_path else []
        namesakes = [other for other in before if _name(other) == _name(entity)]
        if old_path and len(namesakes) == 1 and entity.short_name not in ("_", "init"):
            return Declaration(old_path, namesakes[0])
        return self._moves.get(declaration)

    def is_touched(self, declaration: Declaration) -> bool:
        origin = self.origin(declaration)
        if origin is None:
            return True
        old, new = origin.entity, declaration.entity
        return old.text != new.text and old.tokens != new.tokens

    def _edited_lines(self, declaration: Declaration) -> dict[int, bool]:
        """The lines whose code differs from the origin's, each with whether it replaced any."""
        origin = self.origin(declaration)
        old = list(_by_line(origin.entity).values()) if origin else []
        numbered = _by_line(declaration.entity)
        numbers, new, known = list(numbered), list(numbered.values()), set(old)
        edited: dict[int, bool] = {}
        for _, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if b"".join(old[a:b]).replace(b",", b"") != b"".join(new[c:d]).replace(b",", b""):
                edited |= {numbers[at]: a < b or new[at] in known for at in range(c, d)}
        return edited

    @functools.cached_property
    def _moves(self) -> dict[Declaration, Declaration]:
        """Pairs for the declarations that their own file does not account for."""
        gone: list[Declaration] = []
        arrived: list[Declaration] = []
        for file in self._change.files:
            if paths.is_vendored(file.path):
                continue
            old, new = (
                [Declaration(path, entity) for entity in self._entities(tree, path)] if path else []
                for tree, path in (
                    (self._change.old, file.old_path),
                    (self._change.new, file.new_path),
                )
            )
            stayed = {_name(d.entity) for d in old} & {_name(d.entity) for d in new}
            stayed = {name for name in stayed if name[1].rpartition(".")[2] not in ("_", "init")}
            gone += [d for d in old if _name(d.entity) not in stayed]
            arrived += [d for d in new if _name(d.entity) not in stayed]
        pairs: dict[Declaration, Declaration] = {}
        for likeness in _LIKENESSES if gone else ():
            candidates: dict[Hashable, list[Declaration]] = {}
            taken = set(pairs.values())
            for declaration in reversed(gone):
                if declaration not in taken:
                    candidates.setdefault(likeness(declaration), []).append(declaration)
            for declaration in arrived:
                if declaration not in pairs and (same := candidates.get(likeness(declaration))):
                    pairs[declaration] = same.pop()
        return pairs


def _name(entity: Entity) -> tuple[str, str]:
    return entity.kind, entity.name


def _nameless(entity: Entity) -> int:
    own = entity.short_name.encode()
    return hash(tuple(token for token in entity.tokens if token != own))


# From the surest pairing to the least: moved, moved and edited, renamed, and the same afar.
_LIKENESSES: tuple[Callable[[Declaration], Hashable], ...] = (
    lambda d: (paths.folder_of(d.path), hash(d.entity.tokens)),
    lambda d: (paths.folder_of(d.path), _name(d.entity)),
    lambda d: (d.entity.kind, _nameless(d.entity)),
    lambda d: _name(d.entity),
)


def _read_entities(tree: Tree, path: str) -> list[Entity]:
    return entities(tree.read(path) or b"") if paths.is_go(path) else []


def _by_line(entity: Entity) -> dict[int, bytes]:
    lines: dict[int, list[bytes]] = {}
    for token, line in tokens.tokens_with_lines(entity.text, entity.line):
        lines.setdefault(line, []).append(token)
    return {line: b"".join(found) for line, found in lines.items()}
