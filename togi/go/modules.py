"""go.mod and go.work files, as the go command reads them."""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from togi import process
from togi.git.tree import Tree
from togi.go import toolchain
from togi.state import cache

# The linter takes its version of Go from `toolchain`, and `ignore` says what is code at all.
_DIALECT_VERBS = ("go", "godebug", "ignore", "module", "toolchain")
_TIMEOUT = 60
_READING_ATTEMPTS = 5


class Module(NamedTuple):
    folder: str
    directives: frozenset[tuple[str, ...]]  # each as its words, such as ("go", "1.24")

    @property
    def path(self) -> str:
        return next((d[-1] for d in self.directives if d[0] == "module"), "")

    @property
    def dialect(self) -> list[str]:
        """The lines that decide what the module's code means. Go's patch release does not."""
        lines = (" ".join(d) for d in self.directives if d[0] in _DIALECT_VERBS)
        return sorted(re.sub(r"^((?:go |toolchain go)\d+\.\d+).*", r"\1", line) for line in lines)

    @property
    def local_folders(self) -> list[str]:
        """The folders in its `replace` and `use` directives, from the repository's root."""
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
    if data is None:
        return None
    return Module(folder, cache.remembered(lambda: directives(data, name), name, data))


def directives(data: bytes, name: str = "go.mod") -> frozenset[tuple[str, ...]]:
    """A line that Go refuses becomes ("unreadable", line), and the other lines still count."""
    import tempfile

    lines, unreadable = data.split(b"\n"), set[tuple[str, ...]]()
    argv = [toolchain.go_program(), name.removeprefix("go."), "edit", "-json"]
    env = toolchain.go_environment(GOTOOLCHAIN="local", GOFLAGS="-mod=mod", GO111MODULE="on")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, name)
        for _ in range(_READING_ATTEMPTS):
            file.write_bytes(b"\n".join(lines))
            result = process.run([*argv, file], cwd=Path("/"), env=env, timeout=_TIMEOUT)
            if result.ok:
                return frozenset({*_as_words(json.loads(result.stdout)), *unreadable})
            refused = re.findall(rf"(?m)^.*?/{name}:(\d+)", result.error_text)
            if not refused:
                result.check()
            for at in (min(int(number), len(lines)) - 1 for number in refused):
                unreadable.add(("unreadable", lines[at].decode(errors="replace")))
                lines[at] = b""
    return frozenset({("unreadable", data.decode(errors="replace"))})


def _as_words(parsed: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    def words(entry: dict[str, Any]) -> list[str]:
        if "Old" in entry:
            return [*words(entry["Old"]), "=>", *words(entry["New"])]
        if "Key" in entry:
            return [f"{entry['Key']}={entry['Value']}"]
        keys = ("Path", "DiskPath", "Version", "Low", "High")
        return [entry[key] for key in keys if entry.get(key)]

    for verb, value in parsed.items():
        for entry in value if isinstance(value, list) else filter(None, [value]):
            if arguments := [entry] if isinstance(entry, str) else words(entry):
                yield verb.lower(), *arguments
