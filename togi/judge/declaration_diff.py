"""Matches each declaration of a change with its old self, so that moved code is not new code."""

import difflib
import functools
from collections.abc import Callable, Hashable

from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths, tokens
from togi.go.declarations import Declaration, declarations_at, read_declarations

_REPEATABLE_NAMES = ("_", "init")


class DeclarationDiff:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._declared = functools.lru_cache(maxsize=64)(_read)
        self._by_name = functools.lru_cache(maxsize=64)(self._index)
        self.edited_lines = functools.lru_cache(maxsize=256)(self._edited_lines)

    def at(self, tree: Tree, path: str, line: int) -> Declaration | None:
        return next(reversed(declarations_at(self._declared(tree, path), line)), None)

    def old_path(self, path: str) -> str | None:
        file = self._change.by_new_path.get(path)
        return file.old_path if file else path

    def origin(self, declaration: Declaration) -> Declaration | None:
        """The same declaration at the base, wherever and under whatever name it was."""
        if declaration.path not in self._change.by_new_path:
            return declaration
        before = self._by_name(self._change.old, self.old_path(declaration.path))
        namesakes = before.get(_name(declaration), [])
        return namesakes[0] if len(namesakes) == 1 else self._moves.get(declaration)

    def is_touched(self, declaration: Declaration) -> bool:
        old = self.origin(declaration)
        return old is None or (old.text != declaration.text and old.tokens != declaration.tokens)

    def _index(self, tree: Tree, path: str | None) -> dict[tuple[str, str], list[Declaration]]:
        index: dict[tuple[str, str], list[Declaration]] = {}
        for declaration in self._declared(tree, path):
            if declaration.short_name not in _REPEATABLE_NAMES:
                index.setdefault(_name(declaration), []).append(declaration)
        return index

    def _edited_lines(self, declaration: Declaration) -> dict[int, bool]:
        """The lines whose code differs from the origin's, each with whether it replaced any."""
        origin = self.origin(declaration)
        old = list(_by_line(origin).values()) if origin else []
        numbered = _by_line(declaration)
        numbers, new, known = list(numbered), list(numbered.values()), set(old)
        edited: dict[int, bool] = {}
        for _, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if b"".join(old[a:b]).replace(b",", b"") != b"".join(new[c:d]).replace(b",", b""):
                edited |= {numbers[at]: a < b or new[at] in known for at in range(c, d)}
        return edited

    @functools.cached_property
    def _moves(self) -> dict[Declaration, Declaration]:
        """The origins of the declarations that have none of their name in their own file."""
        gone: list[Declaration] = []
        arrived: list[Declaration] = []
        for file in self._change.files:
            if paths.is_vendored(file.path):
                continue
            old, new = (self._change.old, file.old_path), (self._change.new, file.new_path)
            stayed = self._by_name(*old).keys() & self._by_name(*new).keys()
            gone += [d for d in self._declared(*old) if _name(d) not in stayed]
            arrived += [d for d in self._declared(*new) if _name(d) not in stayed]
        pairs: dict[Declaration, Declaration] = {}
        for key in _MATCH_KEYS if gone else ():
            candidates: dict[Hashable, list[Declaration]] = {}
            taken = set(pairs.values())
            for declaration in reversed(gone):
                if declaration not in taken:
                    candidates.setdefault(key(declaration), []).append(declaration)
            for declaration in arrived:
                if declaration not in pairs and (same := candidates.get(key(declaration))):
                    pairs[declaration] = same.pop()
        return pairs


def _name(declaration: Declaration) -> tuple[str, str]:
    return declaration.kind, declaration.name


# From the surest match to the least sure: moved, moved and edited, renamed, and moved to another
# package and edited.
_MATCH_KEYS: tuple[Callable[[Declaration], Hashable], ...] = (
    lambda d: (paths.folder_of(d.path), hash(d.tokens)),
    lambda d: (paths.folder_of(d.path), _name(d)),
    lambda d: (d.kind, hash(d.nameless_tokens)),
    _name,
)


def _read(tree: Tree, path: str | None) -> list[Declaration]:
    return read_declarations(path, tree.read(path) or b"") if path and paths.is_go(path) else []


def _by_line(declaration: Declaration) -> dict[int, bytes]:
    """The code on each line of a declaration."""
    lines: dict[int, list[bytes]] = {}
    for token, line in tokens.tokens_with_lines(declaration.text, declaration.line):
        lines.setdefault(line, []).append(token)
    return {line: b"".join(found) for line, found in lines.items()}
