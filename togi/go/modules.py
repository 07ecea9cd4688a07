"""go.mod and go.work files."""

import posixpath
import re
from typing import NamedTuple

from togi.git.tree import Tree

_WORD = re.compile(r'"([^"]*)"|`([^`]*)`|(//.*)|([()]|[^\s()]+)')


def directives(data: bytes) -> list[tuple[str, ...]]:
    """Each directive as its words, with those of a block each given the block's verb."""
    found, block = [], ""
    for line in data.decode("utf-8-sig", errors="replace").splitlines():
        words = [a or b or plain for a, b, comment, plain in _WORD.findall(line) if not comment]
        if words[-1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif words:
            found.append((block, *words) if block else tuple(words))
    return found


class Module(NamedTuple):
    folder: str
    directives: frozenset[tuple[str, ...]]

    @property
    def path(self) -> str:
        return next((d[-1] for d in self.directives if d[0] == "module"), "")

    @property
    def dialect(self) -> list[str]:
        """The lines that decide what its code means. A patch release of Go changes nothing."""
        lines = (" ".join(d) for d in self.directives if d[0] in ("go", "godebug", "module"))
        return sorted(re.sub(r"^(go \d+\.\d+).*", r"\1", line) for line in lines)

    @property
    def local_folders(self) -> list[str]:
        """The folders that it replaces modules with, or as a go.work uses, from the repo's root."""
        targets = (d[-1] for d in self.directives if d[0] in ("replace", "use"))
        local = (t for t in targets if t.startswith((".", "/")))
        return sorted(map(self.resolve, local))

    def resolve(self, target: str) -> str:
        """A path that the file names, from the repository's root."""
        path = posixpath.normpath(posixpath.join(self.folder, target))
        return "" if path == "." else path

    def relative(self, path: str) -> str:
        """A file or package as an argument to a tool that runs in the module's folder."""
        inner = posixpath.relpath(path or ".", self.folder or ".")
        return inner if inner == "." else f"./{inner}"


def read_module(tree: Tree, folder: str, name: str = "go.mod") -> Module | None:
    data = tree.read(posixpath.join(folder, name))
    return None if data is None else Module(folder, frozenset(directives(data)))
