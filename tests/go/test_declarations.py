import shutil
from pathlib import Path

import pytest

from tests.support.tools import go_env
from togi.go.declarations import read_declarations
from togi.go.syntax import GoFile


def described(source):
    return [f"{e.kind} {e.name} {e.line} {e.end_line}" for e in read_declarations("", source)]


def test_declarations_agree_with_go_parser_on_gos_own_source(world):
    files = [
        path for path in Path(go_env("GOROOT")["GOROOT"], "src").rglob("*.go") if path.is_file()
    ]
    program = shutil.copy(Path(__file__).with_name("declarations.go.txt"), world.root / "main.go")
    printed = world.run("go", "run", program, stdin="\n".join(map(str, files))).expect(0).stdout
    listings = [part.splitlines() for part in f"\n{printed}".split("\nFILE ")[1:]]
    assert len(listings) > 5000
    assert [path for path, *rows in listings if described(Path(path).read_bytes()) != rows] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("func F() *int {\n\treturn new(1 + 2)\n}\nvar V = 1\n", ["func F 2 4", "var V 5 5"]),
        ("func (l *List[T]) Map[\nU any](f func(T) U) {\n}\n", ["method List.Map 2 4"]),
        ("type Last struct{ a int }", ["type Last 2 2"]),
    ],
)
def test_valid_go_that_the_grammar_lacks(source, expected):
    data = f"package p\n{source}".encode()
    assert described(data) == expected
    assert GoFile(data).error_line is None
