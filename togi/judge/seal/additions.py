"""Whether a change only adds tests, and which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from togi.git.change import Change, FileChange
from togi.go import paths
from togi.go.entities import Entity, entities

_TEST = re.compile(r"(?!TestMain$)(Test|Example|Fuzz)(?![a-z]).*")


@dataclass
class Additions:
    refusals: list[str] = field(default_factory=list)
    new_tests: list[tuple[str, str]] = field(default_factory=list)  # folder and name
    # True when the old tests may behave differently, as after a new row in a table.
    touches_old_tests: bool = False


def read_additions(change: Change) -> Additions:
    additions = Additions()
    for file in change.files:
        if paths.is_fixture(file.path) and file.old_path is None:
            continue
        if paths.is_test(file.path) and file.old_path in (None, file.new_path):
            _read_test_file(change, file, additions)
        else:
            additions.refusals.append(f"{file.path}: only tests and new testdata may be added")
    return additions


def _read_test_file(change: Change, file: FileChange, additions: Additions) -> None:
    old, new = (entities(tree.read(file.path) or b"") for tree in (change.old, change.new))
    additions.refusals += [
        f"{file.path}: {entity.name} was changed or removed; only add to it"
        for entity in old
        if not any(other.name == entity.name and _extends(other, entity) for other in new)
    ]
    names, texts = {entity.name for entity in old}, {entity.tokens for entity in old}
    for entity in (entity for entity in new if entity.tokens not in texts):
        if entity.name in (*names, "init", "TestMain") or entity.kind in ("var", "method"):
            additions.touches_old_tests = True
        elif entity.kind == "func" and _TEST.fullmatch(entity.name):
            additions.new_tests.append((paths.folder_of(file.path), entity.name))


def _extends(new: Entity, old: Entity) -> bool:
    return _is_subsequence(old.tokens, new.tokens)


def _is_subsequence(short: Sequence[bytes], long: Sequence[bytes]) -> bool:
    rest = iter(long)
    return all(token in rest for token in short)
