"""Which other packages and test files a change to a package's declarations can affect.

Matching is by name, without types, so it errs towards too many.
"""

import functools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from togi.git.change import FileChange
from togi.go import paths
from togi.go.project import Package, Project
from togi.go.surface import Delta, Surface, compare, is_exported, read_surface

_MEMBER_USE = re.compile(r"\.\s*([^\W_a-z]\w*)|\b([^\W_a-z]\w*):")
_DECLARED = rb"(?m)(?:^(?:func|var|const|type) |^\t|^func \(.*\) )%s\b"


class Ripple:
    """With `wide`, even an addition to a package affects everything that imports it."""

    def __init__(self, old: Project, new: Project, *, wide: bool) -> None:
        self.importers: set[str] = set()  # folders that another package's change reaches
        self.test_files: set[str] = set()
        self.broken_packages: set[str] = set()  # folders whose importers may be affected
        self._old, self._new, self._wide = old, new, wide
        self._spread: dict[str, set[str]] = {}
        self._source = functools.lru_cache(maxsize=256)(lambda path: new.tree.read(path) or b"")
        self._selected = functools.cache(self._read_selected)
        self._surface = functools.lru_cache(maxsize=64)(self._read_surface)

    def follow(self, folder: str, changes: Sequence[FileChange]) -> Delta | None:
        """Follow a package's changed files outwards, and return what they did to its names."""
        if not self._old.package(folder).files:
            return None
        code, tests = (self._delta(folder, changes, tests=which) for which in (False, True))
        gained = {n for n in code.added if is_exported(_last(n)) and _owner(n) not in code.added}
        if gained:
            # A new member hides one of the same name that the type got by embedding.
            code.broken |= {n for n in gained if _owner(n) in self._surface(folder).embedding}
        renamed = self._old.package(folder).name != self._new.package(folder).name
        if renamed or (self._wide and code):
            for package in self._new.importers(self._old.import_path(folder)):
                self.importers.add(package.folder)
                self.test_files.update(package.test_files)
        code.broken = self._closed(folder, code.broken)
        self._outwards(folder, code.broken, code.reshaped)
        both = Delta(code.broken | tests.broken, code.added, code.reshaped | tests.reshaped)
        self._into_tests(self._new.package(folder), both)
        return both

    def alters_exports(self, folder: str, changes: Sequence[FileChange]) -> bool:
        """Whether any importer could tell the difference, even one whose source is not at hand."""
        old, new = self._old.package(folder), self._new.package(folder)
        if not old.files:
            return False
        if old.name != new.name or not all(paths.is_go(file.path) for file in changes):
            return True
        code = self._delta(folder, changes, tests=False)
        gained = {name for name in code.added if is_exported(_last(name))}
        seen: set[str] = set()
        fresh = set(map(_owner, code.broken | code.reshaped | gained))
        while fresh and not any(map(is_exported, fresh)):
            seen |= fresh
            fresh = set(map(_owner, self._surface(folder).users_of(fresh))) - seen
        return bool(fresh)

    def _delta(self, folder: str, changes: Sequence[FileChange], *, tests: bool) -> Delta:
        old = _sources(self._old, folder, (change.old_path for change in changes), tests)
        new = _sources(self._new, folder, (change.new_path for change in changes), tests)
        return compare(read_surface(old), read_surface(new))

    def _into_tests(self, package: Package, delta: Delta) -> None:
        """Tests see unexported names too, and may already use a name that was added."""
        patterns = [_any_of(_DECLARED, map(_last, delta.added)), _positional(b"", delta.reshaped)]
        self.test_files.update(self._matching(package.test_files, patterns))
        self.test_files.update(
            path
            for path in package.test_files
            if any(imported.name in delta.added for imported in package.files[path].imports)
        )
        fresh = _telling(delta.broken)
        while fresh:
            files = self._matching(package.test_files, [_any_of(rb"\b%s\b", map(_last, fresh))])
            self.test_files.update(files)
            helpers = read_surface((file, self._source(file)) for file in files)
            fresh = _telling(helpers.users_of(fresh) - delta.broken)
            delta.broken |= fresh

    def _outwards(self, origin: str, broken: set[str], reshaped: set[str]) -> None:
        pending = [(origin, broken, reshaped)]
        while pending:
            folder, broken, reshaped = pending.pop()
            known = self._spread.setdefault(folder, set())
            fresh = {name for name in _telling(broken) - known if is_exported(_last(name))}
            known |= fresh
            self.broken_packages |= {folder} if fresh or any(map(is_exported, reshaped)) else set()
            names = {name for name in fresh if "." not in name}
            members = set(map(_last, fresh - names))
            for package, files in self._users(
                folder, names, members, set(filter(is_exported, reshaped))
            ):
                self.importers.add(package.folder)
                self.test_files.update(filter(paths.is_test, files))
                used = read_surface((file, self._source(file)) for file in files)
                passed_on = self._closed(package.folder, used.users_of(names | members))
                self._into_tests(package, Delta(set(passed_on)))
                if not all(map(paths.is_test, files)):
                    pending.append((package.folder, passed_on, set()))

    def _users(
        self, folder: str, names: set[str], members: set[str], structs: set[str]
    ) -> Iterator[tuple[Package, list[str]]]:
        """A name needs an import of its package. A member can be reached through any value."""
        if not (names or members or structs):
            return
        path = self._new.import_path(folder)
        direct = {package.folder for package in self._new.importers(path)}
        default_name = self._new.package(folder).name
        for user in sorted(self._new.dependents([path]) if members else direct):
            package, files = self._new.package(user), []
            for file, header in package.files.items():
                patterns = []
                for imported in (i for i in header.imports if i.path == path):
                    alias = (imported.alias or default_name).encode()
                    prefix = b"" if alias == b"." else re.escape(alias) + rb"\."
                    patterns += [_any_of(prefix + rb"%s\b", names), _positional(prefix, structs)]
                by_member = members and not members.isdisjoint(self._selected(file))
                files += [file] if by_member else self._matching([file], patterns)
            if files:
                yield package, files

    def _closed(self, folder: str, broken: set[str]) -> set[str]:
        """With every declaration of the package whose signature uses a broken name."""
        closed, fresh = set(broken), broken
        while names := {name for name in fresh if "." not in name}:
            fresh = self._surface(folder).users_of(names) - closed
            closed |= fresh
        return closed

    def _matching(self, files: Iterable[str], patterns: list[bytes]) -> list[str]:
        compiled = [re.compile(pattern) for pattern in patterns if pattern]
        return [f for f in files if any(pattern.search(self._source(f)) for pattern in compiled)]

    def _read_selected(self, path: str) -> frozenset[str]:
        """The exported names that a file puts after a dot, or before a colon."""
        found = _MEMBER_USE.findall(self._source(path).decode(errors="replace"))
        return frozenset(sys.intern(selected or key) for selected, key in found)

    def _read_surface(self, folder: str) -> Surface:
        return read_surface(_sources(self._new, folder, self._new.package(folder).files, False))


def _sources(
    project: Project, folder: str, files: Iterable[str | None], tests: bool
) -> Iterator[tuple[str, bytes]]:
    own = project.package(folder).files
    for path in files:
        if path and path in own and paths.is_test(path) == tests:
            yield path, project.tree.read(path) or b""


def _telling(broken: set[str]) -> set[str]:
    """Without the members of broken types: whoever has such a value named its source."""
    return {name for name in broken if "." not in name or _owner(name) not in broken}


def _owner(name: str) -> str:
    return name.partition(".")[0]


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _any_of(layout: bytes, names: Iterable[str]) -> bytes:
    """A pattern for any of the names, or an empty one if there are none."""
    choices = b"|".join(sorted(re.escape(name.encode()) for name in names))
    return layout.replace(b"%s", b"(?:%s)" % choices) if choices else b""


def _positional(prefix: bytes, structs: set[str]) -> bytes:
    """Uses that depend on a struct's exact fields: a conversion, or a literal without keys."""
    without_keys = rb"\{(?:\s|//.*)*+(?!\}|\w+:)"
    return _any_of(rb"\b" + prefix + rb"%s(?:\)?\(|" + without_keys + b")", structs)
