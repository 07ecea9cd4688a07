"""Whether a change only adds tests, and which."""

from dataclasses import dataclass, field

from togi.git.change import Change
from togi.go import paths
from togi.go.declarations import Declaration, read_declarations
from togi.go.tests.functions import kind_of_test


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
            _read_test_file(change, file.path, additions)
        else:
            additions.refusals.append(f"{file.path}: only tests and new testdata may be added")
    return additions


def _read_test_file(change: Change, path: str, additions: Additions) -> None:
    old, new = (read_declarations(path, t.read(path) or b"") for t in (change.old, change.new))
    names = {"init", "TestMain", *(was.name for was in old)}
    texts, kept = {was.tokens for was in old}, {now.tokens for now in new}
    additions.refusals += [
        f"{path}: {was.name} was changed or removed; only add to it"
        for was in old
        if was.tokens not in kept
        if not any(now.name == was.name and _extends(now, was) for now in new)
    ]
    for added in (now for now in new if now.tokens not in texts):
        if added.name in names or added.kind in ("var", "method"):
            additions.touches_old_tests = True
        elif kind_of_test(added):
            additions.new_tests.append((paths.folder_of(path), added.name))


def _extends(new: Declaration, old: Declaration) -> bool:
    """Whether the new declaration still has all of the old tokens, in order."""
    rest = iter(new.tokens)
    return all(token in rest for token in old.tokens)
