"""The mutants of the lines that a branch changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from togi.go import paths
from togi.go.declarations import read_declarations
from togi.go.mutants.mutant import Mutant
from togi.go.mutants.operators import mutants_of
from togi.go.mutants.syntax import Names
from togi.go.syntax import GoFile
from togi.judge.built_files import built_files
from togi.judge.declaration_diff import DeclarationDiff
from togi.judge.seal import GATE
from togi.judge.tool_runner import ToolRunner
from togi.verdict import NotAnalysed


class Shard(NamedTuple):
    number: int = 1
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        number, _, of = text.partition("/")
        if not (number.isdecimal() and of.isdecimal() and 1 <= int(number) <= int(of)):
            raise ValueError("expected I/N with I from 1 to N, such as 2/4")
        return cls(int(number), int(of))


WHOLE = Shard()


@dataclass
class Selection:
    mutants: list[Mutant] = field(default_factory=list)
    not_analysed: list[NotAnalysed] = field(default_factory=list)


def select(runner: ToolRunner, base: str, head: str, shard: Shard = WHOLE) -> Selection:
    change, project, selection = runner.change(base, head), runner.project(head), Selection()
    diff = DeclarationDiff(change)
    changed = {
        path
        for path in change.by_new_path
        if paths.is_source(path) and not paths.is_test(path) and project.is_hand_written(path)
    }
    built = _built(runner, head, set(map(paths.folder_of, changed)))
    for path in sorted(changed - {path for files in built.values() for path in files}):
        reason = "not built on this machine"
        selection.not_analysed.append(NotAnalysed(file=path, gate=GATE, reason=reason))
    for folder_files in built.values():
        files = {path: GoFile(project.tree.read(path) or b"") for path in sorted(folder_files)}
        names = Names(files.values())
        for path in sorted(changed & folder_files):
            selection.mutants += _on_changed_lines(path, files[path], names, diff)
    selection.mutants = _share(selection.mutants, shard)
    return selection


def _built(runner: ToolRunner, head: str, folders: set[str]) -> dict[str, set[str]]:
    return {
        folder: {path for path in files if not paths.is_test(path)}
        for module, members in runner.project(head).by_module(folders).items()
        for folder, files in built_files(
            runner, head, module, members, runner.settings.build_tags
        ).items()
    }


def _on_changed_lines(
    path: str, file: GoFile, names: Names, diff: DeclarationDiff
) -> Iterator[Mutant]:
    # `var a, b = 1, 2` is two declarations with one span.
    for declaration in {d.span: d for d in read_declarations(path, file.source)}.values():
        if diff.is_touched(declaration):
            edited = diff.edited_lines(declaration).keys()
            for mutant in mutants_of(
                path, file, declaration, file.node_at(declaration.span), names
            ):
                if not edited.isdisjoint(_lines_of(mutant, file.source)):
                    yield mutant


def _lines_of(mutant: Mutant, source: bytes) -> range:
    """A call or a return that spans lines is changed by a change to any of them."""
    code = source[mutant.start : mutant.end]
    is_simple = not (mutant.is_expression or mutant.is_probe or b"func(" in code)
    return range(mutant.line, mutant.line + 1 + is_simple * code.count(b"\n"))


def _share(mutants: list[Mutant], shard: Shard) -> list[Mutant]:
    """A declaration stays in one shard, so that its findings are those of a whole run."""
    groups: dict[tuple[str, str], list[Mutant]] = {}
    for mutant in mutants:
        groups.setdefault((mutant.path, mutant.entity), []).append(mutant)
    shares: list[list[Mutant]] = [[] for _ in range(min(shard.of, len(groups)))]
    for group in sorted(groups.values(), key=len, reverse=True):
        min(shares, key=len).extend(group)
    ours = {mutant for share in shares[shard.number - 1 : shard.number] for mutant in share}
    return [mutant for mutant in mutants if mutant in ours]
