"""A view of the project for the agent that edits it: a file list, and the smallest files."""

import contextlib
import itertools
import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from togi.errors import ToolError, UsageError
from togi.git.tree import Tree
from togi.workflows.cycle.config import ContextConfig

_FILES_READ = 400
_FILE_BYTES = 64 * 1024


def top_folder(context: ContextConfig, root: Path) -> str:
    folder = context.project_dir.resolve()
    if not folder.is_relative_to(root):
        raise UsageError(f"context.projectDir: {folder} is outside the repository")
    return "/".join(folder.relative_to(root).parts)


def project_context(
    context: ContextConfig, tree: Tree, top: str, private: Iterable[str]
) -> dict[str, object]:
    """Only committed files are read. Half of the budget at most goes to the list."""
    texts, budget = _read_files(context, tree, top, set(private)), context.max_context_chars
    listed, whole = [], {}
    for path, text in sorted(texts.items()):
        line = f"{path} ({len(text.splitlines())} lines)"
        if budget - len(line) >= context.max_context_chars / 2:
            listed.append(line)
            budget -= len(line)
    for path, text in sorted(texts.items(), key=lambda item: len(item[1])):
        if (budget := budget - len(path) - len(text)) >= 0:
            whole[path] = text
    return {"files": listed, "contents": whole} if listed or whole else {}


def _read_files(context: ContextConfig, tree: Tree, top: str, private: set[str]) -> dict[str, str]:
    def wanted(path: str) -> bool:
        inner = posixpath.relpath(path, top or ".")
        included = _matches(inner, context.include) and path not in private
        return included and not _matches(inner, context.exclude)

    paths = (
        posixpath.join(folder, name)
        for folder, listing in tree.walk(top, lambda name: name not in context.exclude)
        for name, entry in listing.items()
        if entry.is_file and name not in context.exclude
    )
    texts = {}
    for path in itertools.islice(filter(wanted, paths), _FILES_READ):
        with contextlib.suppress(ToolError):  # too large to read at all
            data = tree.read(path) or b""
            if len(data) <= _FILE_BYTES and b"\0" not in data:
                texts[path] = data.decode(errors="replace")
    return texts


def _matches(path: str, patterns: Iterable[str]) -> bool:
    """`**/` may stand for no folder at all, and a folder stands for what it holds."""
    forms = (form for p in patterns for form in (p, p.replace("**/", ""), f"{p.rstrip('/')}/*"))
    return any(fnmatchcase(path, form) for form in forms)
