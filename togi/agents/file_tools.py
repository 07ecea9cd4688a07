"""Tools that let a bare model read and edit the workspace, and nothing else."""

import inspect
import os
from collections.abc import Callable, Iterator
from pathlib import Path

ANSWER_LIMIT = 24_000


class _Refusal(Exception):
    """Told to the model, which may try again."""


class FileTools:
    """Each tool's docstring and parameters are what the model is told about it."""

    def __init__(self, folder: Path, *, read_only: bool) -> None:
        self._folder = folder.resolve()
        tools: list[Callable[..., str]] = [self.list_files, self.read_file, self.search]
        tools += [] if read_only else [self.edit_file, self.write_file, self.delete_file]
        self._tools = {tool.__name__: tool for tool in tools}

    def schemas(self) -> list[dict[str, object]]:
        return [{"type": "function", "function": _schema(tool)} for tool in self._tools.values()]

    def call(self, name: str, arguments: dict[str, object]) -> str:
        if name not in self._tools:
            return f"error: there is no tool {name!r}; the tools are {', '.join(self._tools)}"
        tool = self._tools[name]
        try:
            return tool(**_checked(tool, arguments))
        except OSError as error:
            return f"error: {error.strerror}"
        except (_Refusal, ValueError, RuntimeError) as error:  # a symlink loop is a RuntimeError
            return f"error: {error}"

    def list_files(self, path: str = ".") -> str:
        """List one folder of the repository. Names of folders end in a slash."""
        entries = (entry for entry in self._inside(path).iterdir() if entry.name != ".git")
        return _bounded(iter(sorted(f"{e.name}{'/' * e.is_dir()}\n" for e in entries)))[0]

    def read_file(self, path: str, first_line: int = 1) -> str:
        """Read a file, or as much of it as fits, starting at first_line."""
        skipped = max(first_line - 1, 0)
        text, shown = _bounded(iter(_lines(self._inside(path))[skipped:]))
        return text if shown is None else f"{text} Go on at first_line={skipped + shown + 1}."

    def search(self, text: str, path: str = ".") -> str:
        """Find the lines that hold this exact text, in one file or in the Go files of a folder."""
        hits = (
            f"{file.relative_to(self._folder)}:{number}: {line.strip()}\n"
            for file in _go_files(self._inside(path))
            for number, line in enumerate(_lines(file), 1)
            if text in line
        )
        return _bounded(hits)[0] or "no match"

    def edit_file(self, path: str, old_text: str, new_text: str) -> str:
        """Replace old_text, which must occur exactly once in the file, with new_text."""
        file = self._inside(path)
        content, old, new = file.read_bytes(), old_text.encode(), new_text.encode()
        if (count := content.count(old)) != 1:
            raise _Refusal(f"old_text occurs {count} times in {path}, and must occur once")
        file.write_bytes(content.replace(old, new))
        return f"edited {path}"

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of it."""
        file = self._inside(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode())
        return f"wrote {path}"

    def delete_file(self, path: str) -> str:
        """Delete a file."""
        self._inside(path).unlink()
        return f"deleted {path}"

    def _inside(self, path: str) -> Path:
        target = (self._folder / path).resolve()
        if not target.is_relative_to(self._folder):
            raise _Refusal(f"{path} is outside the repository")
        if ".git" in map(str.lower, target.relative_to(self._folder).parts):
            raise _Refusal(f"{path} belongs to git")
        return target


def _schema(tool: Callable[..., str]) -> dict[str, object]:
    parameters = inspect.signature(tool).parameters.values()
    kinds = {str: "string", int: "integer"}
    return {
        "name": tool.__name__,
        "description": tool.__doc__,
        "parameters": {
            "type": "object",
            "properties": {p.name: {"type": kinds[p.annotation]} for p in parameters},
            "required": [p.name for p in parameters if p.default is p.empty],
        },
    }


def _checked(tool: Callable[..., str], arguments: dict[str, object]) -> dict[str, object]:
    checked = {}
    for name, parameter in inspect.signature(tool).parameters.items():
        value = arguments.get(name, parameter.default)
        if parameter.annotation is int and isinstance(value, str):
            value = int(value)  # small models quote their numbers
        if not isinstance(value, parameter.annotation):
            raise _Refusal(f"{tool.__name__} needs {name}, of type {parameter.annotation.__name__}")
        checked[name] = value
    return checked


def _lines(file: Path) -> list[str]:
    return [line.decode(errors="replace") for line in file.read_bytes().splitlines(keepends=True)]


def _go_files(top: Path) -> Iterator[Path]:
    if top.is_file():
        yield top
    for folder, below, names in os.walk(top):
        below[:] = sorted(set(below) - {"vendor"})
        files = (Path(folder, name) for name in sorted(names) if name.endswith(".go"))
        yield from (file for file in files if not file.is_symlink())


def _bounded(lines: Iterator[str]) -> tuple[str, int | None]:
    """As many lines as fit in one answer, and their number if that is not all of them."""
    text = ""
    for count, line in enumerate(lines):
        if text and len(text) + len(line) > ANSWER_LIMIT:
            return f"{text}There is more.", count
        text += line[:ANSWER_LIMIT]
    return text, None
