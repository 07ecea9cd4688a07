"""Code taken out of `./...` through go.mod, go.work or vendor/."""

import posixpath
from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import Change, FileChange
from togi.git.tree import Tree
from togi.go import modules, paths
from togi.judge.integrity.rules import hidden


def hidden_modules(change: Change) -> Iterator[Finding]:
    vendors: dict[str, FileChange] = {}
    for file in change.files:
        name = posixpath.basename(file.path)
        if paths.is_vendored(file.path):
            if file.new_path and paths.is_go(name) and not paths.is_fixture(file.path):
                vendors.setdefault(f"/{file.path}".partition("/vendor/")[0][1:], file)
        elif name in ("go.mod", "go.work") and file.new_path and paths.is_source(f"{file.path}.go"):
            yield from _module_file(change, file)
    for folder, file in vendors.items():
        yield from _vendored_by_hand(change, folder, file)


def _module(tree: Tree, path: str) -> modules.Module:
    folder, name = posixpath.split(path)
    return modules.read_module(tree, folder, name) or modules.Module(folder, frozenset())


def _module_file(change: Change, file: FileChange) -> Iterator[Finding]:
    old, new = _module(change.old, file.path), _module(change.new, file.path)
    if file.path.endswith("go.work"):
        for folder in sorted(set(old.local_folders) - set(new.local_folders)):
            if change.new.entry(posixpath.join(folder, "go.mod")):
                yield hidden(
                    file.path, f"the module in {folder or '.'} left go.work", "put it back"
                )
    elif not file.old_path and _leaves_its_module(change, new.folder):
        what = f"a new go.mod takes {new.folder} out of its module's `./...`"
        yield hidden(file.path, what, "remove it, or list the module in go.work")
    for folder in sorted(set(new.local_folders) - set(old.local_folders)):
        unseen = not folder.startswith(("..", "/")) and not paths.is_source(f"{folder}/any.go")
        if unseen and any(path.startswith(f"{folder}/") for path in change.by_new_path):
            what = f"a module is replaced by {folder}, a folder that the gates pass over"
            yield hidden(file.path, what, "move that code to an ordinary folder")


def _leaves_its_module(change: Change, folder: str) -> bool:
    if folder in _module(change.new, "go.work").local_folders:
        return False
    if not folder or not any(map(paths.is_go, change.old.listing(folder))):
        return False
    return any(
        all(tree.entry(posixpath.join(above, "go.mod")) for tree in (change.old, change.new))
        for above in paths.upward(paths.folder_of(folder))
    )


def _vendored_by_hand(change: Change, folder: str, file: FileChange) -> Iterator[Finding]:
    """`go mod vendor` copies only modules that go.sum lists or that go.mod replaces."""
    path = posixpath.join(folder, "go.mod")
    old, new = _module(change.old, path), _module(change.new, path)
    sums = change.new.read(posixpath.join(folder, "go.sum")) or b""
    replaced = {words[1] for words in new.directives if words[0] == "replace" and words[1:]}
    cure = "keep your own code outside vendor/, and let `go mod vendor` write that folder"
    for verb, *words in sorted(new.directives - old.directives):
        if verb == "require" and words and words[0] not in replaced:
            copied = change.new.listing(posixpath.join(folder, "vendor", words[0]))
            if copied and f"{words[0]} ".encode() not in sums:
                yield hidden(path, f"{words[0]} is vendored but is not in go.sum", cure)
    listing = posixpath.join(folder, "vendor/modules.txt")
    untouched = old == new and listing not in change.by_new_path
    if untouched and new.path and not new.local_folders:
        yield hidden(file.path, "vendored code changed although no dependency did", cure)
