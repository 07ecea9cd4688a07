"""Whether a package may build only along with its tests, which is how the linter checks it."""

import re

from togi.git.change import Change
from togi.go import paths, tokens
from togi.go.project import Package
from togi.go.tests.hollow import skeleton_of


def may_need_its_tests(package: Package, change: Change) -> bool:
    """It errs towards yes."""
    edits = [
        file for file in change.files if any(_is_code_of(package, path) for path in file.paths)
    ]
    inside = (path for path in package.test_files if package.files[path].package == package.name)
    parts = (
        [part for path in inside for part in skeleton_of(change.new, path).parts] if edits else []
    )
    declared = {name for part in parts if not part.is_method for name in part.names} - {b"_"}
    # A method on one of the package's own types can serve an interface without being named.
    if any(part.is_method and not part.names <= declared for part in parts):
        return True
    for file in edits if declared else ():
        old, new = (
            (tree.read(path) or b"").splitlines() if path and _is_code_of(package, path) else []
            for tree, path in ((change.old, file.old_path), (change.new, file.new_path))
        )
        if declared.intersection(re.findall(tokens.WORD, b" ".join({*old} ^ {*new}))):
            return True
    return False


def _is_code_of(package: Package, path: str) -> bool:
    return paths.is_go(path) and not paths.is_test(path) and paths.folder_of(path) == package.folder
