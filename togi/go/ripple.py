"""Which other packages a change to a package's declarations can affect.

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


class Ripple:
    """`affected` maps each folder to whether its tests are affected too."""

    def __init__(self, old: Project, new: Project, *, wide: bool) -> None:
        self.affected: dict[str, bool] = {}
        self.own_names: dict[str, set[str]] = {}  # what each folder's own edits redefined
        self._spread: dict[str, set[str]] = {}
        self._old, self._new, self._wide = old, new, wide
        self._source = functools.lru_cache(maxsize=256)(lambda path: new.tree.read(path) or b"")
        self._selected = functools.cache(self._read_selected)
        self._surface = functools.lru_cache(maxsize=256)(self._read_surface)

    def follow(self, folder: str, changes: Sequence[FileChange]) -> bool:
        """Follow a package's changed files outwards. Returns whether its declarations changed."""
        if not self._old.package(folder).files:
            return True
        delta = self.delta(folder, changes, tests=False)
        members = {n for n in delta.added if "." in n and is_exported(_last(n))}
        if members := {n for n in members if n.partition(".")[0] not in delta.added}:
            # A new member hides one of the same name that the type got by embedding.
            embedding = self._surface(folder).embedding
            delta.broken |= {name for name in members if name.partition(".")[0] in embedding}
        names = [project.package(folder).name for project in (self._old, self._new)]
        changed = bool(delta.broken or delta.added or delta.reshaped)
        if names[0] != names[1] or (self._wide and changed):
            self._affect_all(self._new.importers(self._old.import_path(folder)))
        redefined = self._closed(folder, delta.broken) | delta.reshaped
        self.own_names[folder] = set(map(_last, redefined))
        self._own_tests(folder, delta)
        self._outwards(folder, delta.broken, delta.reshaped)
        return changed

    def delta(self, folder: str, changes: Sequence[FileChange], *, tests: bool) -> Delta:
        old = _sources(self._old, folder, (change.old_path for change in changes), tests)
        new = _sources(self._new, folder, (change.new_path for change in changes), tests)
        return compare(read_surface(old), read_surface(new))

    def _own_tests(self, folder: str, delta: Delta) -> None:
        """Tests see unexported names too, and may already use a name that was added."""
        package = self._new.package(folder)
        if not package.has_tests or self.affected.get(folder) or paths.is_vendored(f"{folder}/"):
            return
        # Tests' own types can implement unexported interfaces, so every broken owner counts.
        broken = self._closed(folder, delta.broken)
        patterns = [_any_of(rb"\b%s\b", map(_last, broken)), _positional(b"", delta.reshaped)]
        declared = rb"(?m)(?:^(?:func|var|const|type) |^\t|^func \(.*\) )%s\b"
        patterns.append(_any_of(declared, map(_last, delta.added)))
        if self._files_matching(filter(paths.is_test, package.files), patterns):
            self.affected[folder] = True

    def _outwards(self, origin: str, broken: set[str], reshaped: set[str]) -> None:
        pending = [(origin, broken, reshaped)]
        while pending:
            folder, broken, reshaped = pending.pop()
            known = self._spread.setdefault(folder, set())
            fresh = self._closed(folder, broken - known) - known
            known |= fresh
            names = {name for name in fresh if "." not in name and is_exported(name)}
            members = {_last(name) for name in fresh if "." in name and is_exported(_last(name))}
            structs = set(filter(is_exported, reshaped))
            for package, files in self._users(folder, names, members, structs):
                tests = package.has_tests and any(map(paths.is_test, files))
                self.affected[package.folder] = self.affected.get(package.folder, False) or tests
                if (names or members) and not all(map(paths.is_test, files)):
                    passed_on = self._surface(package.folder).mentioning(names | members)
                    passed_on -= self._spread.get(package.folder, set())
                    self._own_tests(package.folder, Delta(broken=passed_on))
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
                files += [file] if by_member else self._files_matching([file], patterns)
            if files:
                yield package, files

    def _closed(self, folder: str, broken: set[str]) -> set[str]:
        """With every declaration of the package whose signature uses a broken name."""
        closed, fresh = set(broken), broken
        while names := {name for name in fresh if "." not in name}:
            surface = self._surface(folder)
            users = surface.mentioning(names)
            # An embedded field hands its methods on to the struct.
            users |= {o for o, _, m in (u.partition(".") for u in users) if m in names}
            fresh = users - closed
            closed |= fresh
        return closed

    def _files_matching(self, files: Iterable[str], patterns: list[bytes]) -> list[str]:
        compiled = [re.compile(pattern) for pattern in patterns if pattern]
        return [f for f in files if any(pattern.search(self._source(f)) for pattern in compiled)]

    def _read_selected(self, path: str) -> frozenset[str]:
        """The exported names that a file puts after a dot, or before a colon."""
        found = _MEMBER_USE.findall(self._source(path).decode(errors="replace"))
        return frozenset(sys.intern(selected or key) for selected, key in found)

    def _affect_all(self, packages: Iterable[Package]) -> None:
        self.affected |= {package.folder: True for package in packages}

    def _read_surface(self, folder: str) -> Surface:
        return read_surface(_sources(self._new, folder, self._new.package(folder).files, False))


def _sources(
    project: Project, folder: str, files: Iterable[str | None], tests: bool
) -> Iterator[tuple[str, bytes]]:
    own = project.package(folder).files
    for path in files:
        if path and path in own and paths.is_test(path) == tests:
            yield path, project.tree.read(path) or b""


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
