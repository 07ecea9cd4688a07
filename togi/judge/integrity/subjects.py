"""The code that a test is about, and whether that code went away with it."""

import functools
import re
from collections.abc import Iterable

from togi.go import paths, tokens
from togi.go.outline import Declaration, words
from togi.go.sources import Package, Sources
from togi.judge.integrity.comparison import Comparison

_DECISIONS = (b"if", b"case", b"for", b"&", b"|")
_HELPER_LIMIT = 40


def with_helpers(sources: Sources, test: Declaration) -> list[Declaration]:
    """A test and the declarations of its package's test files that it uses, nearest first."""
    package, found = sources.package_of(test), [test]
    seen = {test.short_name}
    for declaration in found:
        for name in sorted(declaration.words - seen):
            seen.add(name)
            if len(found) < _HELPER_LIMIT:
                found += package.named(name, True)[:2]
    return found


def vocabulary(declarations: Iterable[Declaration]) -> set[str]:
    return set().union(*(declaration.words for declaration in declarations))


def with_callees(package: Package, names: set[str]) -> set[str]:
    """These names, and those that the production code of these names uses."""
    return names | vocabulary(d for name in names for d in package.named(name, False))


def literals(text: bytes) -> set[bytes]:
    return {token for token in tokens.tokens(text) if token[:1] in b'"`0123456789'}


def subjects(sources: Sources, test: Declaration) -> set[str]:
    """The production functions that a test calls; the one it is named after, if there is one."""
    package = sources.package_of(test)
    for scope in ([test], with_helpers(sources, test)):
        text = b"\n".join(declaration.text for declaration in scope)
        called = set(re.findall(r"(\w+)[(\[]", text.decode(errors="replace"))) & words(text)
        if found := set(filter(package.functions, called)):
            namesakes = {name for name in found if name.lower() in test.short_name.lower()}
            return {max(sorted(namesakes), key=len)} if namesakes else found
    return set()


def code_used(sources: Sources, test: Declaration) -> set[str]:
    """The names by which a test or its helpers reach anything but the standard library."""
    package, found = sources.package_of(test), set()
    for user in with_helpers(sources, test):
        found |= {name for name in user.words if package.named(name, False)}
        found |= {
            name
            for name, path in sources.file(user.path).imports.items()
            if name in user.words
            if "." in path.partition("/")[0] or sources.imported_folder(user.path, path) is not None
        }
    return found


class Removals:
    """What a change took out of production code."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._in_folder = functools.cache(self._removed_from)

    def explain(self, test: Declaration) -> bool:
        """Whether something that this test exercised is gone."""
        old, folder = self._comparison.old, paths.folder_of(test.path)
        had_code = any(paths.is_go(n) and not paths.is_test(n) for n in old.tree.listing(folder))
        if had_code and not self._comparison.new.package(folder).production:
            return True
        used = with_helpers(old, test)
        mentioned = vocabulary(used) | {
            x.decode(errors="replace") for d in used for x in literals(d.text)
        }
        folders = {folder}
        for path in {declaration.path for declaration in used}:
            for name, imported in old.file(path).imports.items():
                if (
                    name in mentioned
                    and (inside := old.imported_folder(path, imported)) is not None
                ):
                    folders.add(inside)
        if any(mentioned & self._in_folder(each)[0] for each in folders):
            return True
        shrunk = self._in_folder(folder)[1]
        return bool(shrunk) and bool(shrunk & self._reached(test))

    def _reached(self, test: Declaration) -> set[str]:
        old = self._comparison.old
        return with_callees(old.package_of(test), subjects(old, test))

    def _removed_from(self, folder: str) -> tuple[set[str], set[str]]:
        """The names and strings that are gone, and the functions that lost a branch for good."""
        files = self._comparison.by_folder.get(folder, [])
        production = (file for file in files if not any(map(paths.is_test, file.paths)))
        old, new = self._comparison.differing(production)
        if not old:
            return set(), set()
        package = self._comparison.new.package(folder)
        bodies = {_without_name(declaration) for declaration in new}
        names = {d.name for d in new}
        gone = {
            d.short_name
            for d in old
            if d.name not in names and _without_name(d) not in bodies
            if not self._comparison.new.namesakes(d)
        }
        fields = vocabulary(d for d in old if d.keyword == "type" and d.name in names)
        gone |= fields - package.production_words
        strings = {x for d in old for x in literals(d.text) if len(x) > 5 and x[:1] in b'"`'}
        gone |= {
            x.decode(errors="replace")
            for x in strings
            if not any(x in source.data for source in package.production)
        }
        before = {d.name: _decisions(d) for d in old}
        after = {d.name: _decisions(d) for d in new}
        net_loss = sum(after.values()) < sum(before.values())
        shrunk = {n.rpartition(".")[2] for n in after if net_loss and after[n] < before.get(n, 0)}
        return gone, shrunk


def _without_name(declaration: Declaration) -> tuple[bytes, ...]:
    name = declaration.short_name.encode()
    return tuple(token for token in declaration.tokens if token != name)


def _decisions(declaration: Declaration) -> int:
    return sum(token in _DECISIONS for token in declaration.tokens)
