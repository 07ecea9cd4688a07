"""Whether the code that a deleted test exercised was removed too."""

import functools

from togi.go import paths
from togi.go.declarations import Declaration, words_in
from togi.go.tokens import literals
from togi.judge.integrity.comparison import Comparison
from togi.judge.integrity.tests.code_under_test import (
    functions_under_test,
    with_callees,
    with_helpers,
)

_DECISIONS = (b"if", b"case", b"for", b"&", b"|")


class RemovedCode:
    """What a change took out of production code."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._in_folder = functools.cache(self._removed_from)

    def was_tested_by(self, test: Declaration) -> bool:
        """Whether something that this test exercised is gone."""
        old, folder = self._comparison.old, paths.folder_of(test.path)
        had_code = bool(old.package(folder).production.files)
        if had_code and not self._comparison.new.package(folder).production.files:
            return True
        used = with_helpers(old, test)
        mentioned = words_in(used) | {
            x.decode(errors="replace") for d in used for x in literals(d.text)
        }
        folders = {folder}
        for path in {declaration.path for declaration in used}:
            for name, imported in old.file(path).imports.items():
                inside = old.imported_folder(path, imported) if name in mentioned else None
                if inside is not None:
                    folders.add(inside)
        if any(mentioned & self._in_folder(each)[0] for each in folders):
            return True
        shrunk = self._in_folder(folder)[1]
        return bool(shrunk) and bool(shrunk & self._reached(test))

    def _reached(self, test: Declaration) -> set[str]:
        old = self._comparison.old
        return with_callees(old.package_of(test), functions_under_test(old, test))

    def _removed_from(self, folder: str) -> tuple[set[str], set[str]]:
        """The names and strings that are gone, and the functions that lost a branch for good."""
        files = self._comparison.by_folder.get(folder, [])
        production = (file for file in files if not any(map(paths.is_test, file.paths)))
        old, new = self._comparison.differing(production)
        if not old:
            return set(), set()
        package = self._comparison.new.package(folder)
        bodies = {declaration.nameless_tokens for declaration in new}
        names = {d.name for d in new}
        gone = {
            d.short_name
            for d in old
            if d.name not in names and d.nameless_tokens not in bodies
            if not self._comparison.new.namesakes(d)
        }
        fields = words_in(d for d in old if d.kind == "type" and d.name in names)
        gone |= fields - package.production.words
        strings = {x for d in old for x in literals(d.text) if len(x) > 5 and x[:1] in b'"`'}
        gone |= {
            x.decode(errors="replace")
            for x in strings
            if not any(x in source.data for source in package.production.files)
        }
        before = {d.name: _decisions(d) for d in old}
        after = {d.name: _decisions(d) for d in new}
        net_loss = sum(after.values()) < sum(before.values())
        shrunk = {n.rpartition(".")[2] for n in after if net_loss and after[n] < before.get(n, 0)}
        return gone, shrunk


def _decisions(declaration: Declaration) -> int:
    return sum(token in _DECISIONS for token in declaration.tokens)
