"""Hand-written code put where the gates do not look."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import FileChange
from togi.go import paths
from togi.go.constraints import BuildVisibility, platform_suffix
from togi.go.declarations import Declaration
from togi.go.package import SourceFile
from togi.judge.integrity.comparison import Comparison, similarity
from togi.judge.integrity.generated import falsely_generated, is_generated_here
from togi.judge.integrity.rules import hidden


def hidden_code(comparison: Comparison) -> Iterator[Finding]:
    for files in comparison.by_folder.values():
        yield from _moved_out_of_the_build(comparison, files)
        for file in files:
            yield from falsely_generated(comparison, file)
            yield from _imports_unseen(comparison, file)


def _visibility(source: SourceFile) -> BuildVisibility:
    return BuildVisibility.NEVER if source.header.generated else source.visibility


def _moved_out_of_the_build(comparison: Comparison, files: list[FileChange]) -> Iterator[Finding]:
    pairs = [
        comparison.sides(file) for file in files if not paths.is_test(file.old_path or file.path)
    ]
    for before, after in pairs:
        if not after.path or _visibility(after) == BuildVisibility.BUILT or _is_generator(after):
            continue
        if paths.is_vendored(after.path):
            continue  # a copied package may be replaced by the original, which go.sum checks
        if not after.header.generated and not any(old.path for old, _ in pairs):
            continue
        lost = {
            declaration.name: declaration
            for old, _ in pairs
            if _visibility(old) > _visibility(after)
            for declaration in old.declarations
            if declaration.is_function
        }
        for declaration in after.declarations if lost else ():
            old = lost.get(declaration.name)
            if old and _is_hidden(comparison, old, declaration, before, after):
                what = f"{declaration.name} is now in a file that {_why_unseen(after)}"
                cure = "keep it where every gate reads it"
                yield hidden(after.path, what, cure, declaration.line, after.data)
                break


def _is_generator(source: SourceFile) -> bool:
    """Whether a file is a program that is only run with `go run`."""
    return source.header.package == "main" and source.header.constraint == "ignore"


def _is_hidden(
    comparison: Comparison,
    old: Declaration,
    new: Declaration,
    before: SourceFile,
    after: SourceFile,
) -> bool:
    for twin in comparison.new.namesakes(old):
        source = comparison.new.file(twin.path)
        # A version for each platform is honest. A stub beside the real, unbuilt code is not.
        stub = _visibility(after) == BuildVisibility.NEVER and len(twin.text) < len(old.text) / 2
        if _visibility(source) > _visibility(after) and not stub:
            return False
    if similarity(old.tokens, new.tokens) < 0.6:
        return False
    if _visibility(after) == BuildVisibility.NEVER:
        return not (after.header.generated and is_generated_here(comparison, after))
    # A private helper may follow its only callers to their platform.
    return old.short_name[:1].isupper() or before.path == old.path


def _why_unseen(source: SourceFile) -> str:
    if source.header.generated:
        return "is marked as generated"
    if not paths.is_source(source.path):
        return "the go command passes over"
    return f"is built only for `{source.header.constraint or platform_suffix(source.path)}`"


def _imports_unseen(comparison: Comparison, file: FileChange) -> Iterator[Finding]:
    before, after = comparison.sides(file)
    if paths.is_test(after.path) or _visibility(after) == BuildVisibility.NEVER:
        return
    for imported in sorted(set(after.imports.values()) - set(before.imports.values())):
        folder = comparison.new.imported_folder(after.path, imported)
        if folder and not paths.is_source(f"{folder}/any.go"):
            changed = (paths.folder_of(path) == folder for path in comparison.change.by_new_path)
            if any(changed):
                line = after.data.count(b"\n", 0, after.data.find(imported.encode())) + 1
                what = f"it imports {folder}, a folder that the gates pass over"
                cure = "move that code to an ordinary package"
                yield hidden(after.path, what, cure, line, after.data)
