"""Whether a package may build only along with its tests, which is how the linter checks it."""

import re

from togi.git.change import Change
from togi.git.tree import Tree
from togi.go import paths, tokens
from togi.go.project import Package
from togi.go.tests.hollow import skeleton_of


def may_need_its_tests(package: Package, change: Change) -> bool:
    """It errs towards yes."""
    inside = [path for path in package.test_files if package.files[path].package == package.name]
    if not (inside and (words := _changed_words(package.folder, change))):
        return False
    parts = [part for path in inside for part in skeleton_of(change.new, path).parts]
    declared = {name for part in parts if not part.is_method for name in part.names} - {b"_"}
    # A method on one of the package's own types can serve an interface without being named.
    return bool(declared & words) or any(p.is_method and not p.names <= declared for p in parts)


def _changed_words(folder: str, change: Change) -> set[bytes]:
    """Those on the lines that come or go, in the package's code."""

    def lines(tree: Tree, path: str | None) -> set[bytes]:
        if path is None or paths.folder_of(path) != folder or paths.is_test(path):
            return set()
        return set((tree.read(path) or b"").splitlines()) if paths.is_go(path) else set()

    changed = (
        lines(change.old, file.old_path) ^ lines(change.new, file.new_path)
        for file in change.in_folder(folder)
    )
    return {word for each in changed for word in re.findall(tokens.WORD, b" ".join(each))}
