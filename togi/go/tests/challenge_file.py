"""What a challenger's test file may hold, and whether its test is able to fail."""

import re
from collections.abc import Iterator

from togi.go.declarations import Declaration
from togi.go.project import Project
from togi.go.syntax import GoFile, descendants
from togi.go.tests.flow import CheckAnalysis

_RUN_BY_GO = re.compile(r"(Test|Benchmark|Fuzz|Example)(?![a-z]).*|init")
_DIRECTIVE = re.compile(r"//go:|//\s*\+build|(?://|/\*)line ")
_EXITS = {"os": r"Exit", "syscall": r"Exit", "log": r"Fatal(f|ln)?"}
_PREDECLARED = re.compile(
    "any|append|bool|byte|cap|clear|close|comparable|complex(64|128)?|copy|delete|error|false|"
    "float(32|64)|imag|u?int(8|16|32|64)?|iota|len|make|max|min|new|nil|panic|print(ln)?|real|"
    "recover|rune|string|true|uintptr"
)
_NAMES = ("identifier", "type_identifier", "package_identifier")


class ChallengeFile:
    def __init__(self, project: Project, path: str) -> None:
        self._project, self._path = project, path
        source = project.file(path)
        self._file, self._imports = GoFile(source.data), source.header.imports
        self._nodes = list(descendants(self._file.root))
        self._declared = source.declarations
        self._testing = next((i.name for i in self._imports if i.path == "testing"), "testing")
        self._run_by_go = [
            declared
            for declared in self._declared
            if declared.kind == "func" and _RUN_BY_GO.fullmatch(declared.name)
        ]

    @property
    def test(self) -> Declaration:
        """The file's one test. Ask only if there are no objections."""
        return self._run_by_go[0]

    def objections(self) -> list[str]:
        """The ways in which the file does more than add one test to its package."""
        if line := self._file.error_line:
            return [f"has a syntax error at line {line}"]
        return [*self._not_one_test(), *self._side_effects(), *self._exits()]

    def why_it_cannot_fail(self) -> str | None:
        if not CheckAnalysis(self._project, plain_run=False).of(self.test).checks:
            return "it checks nothing"
        return None if self._uses_repository() else "it uses none of the repository's code"

    def _not_one_test(self) -> Iterator[str]:
        names = [declared.name for declared in self._run_by_go]
        if len(names) != 1 or not names[0].startswith("Test") or names[0] == "TestMain":
            yield f"must declare exactly one test, and declares {', '.join(names) or 'none'}"
            return
        testing = re.escape(self._testing.encode())
        signature = rb"func \S+ \( (\S+ )?\* %s \. T \) \{" % testing
        if not re.match(signature, b" ".join(self.test.tokens)):
            yield f"must declare `func {names[0]}(t *testing.T)`"

    def _side_effects(self) -> Iterator[str]:
        for node in self._nodes:
            if node.type == "comment" and _DIRECTIVE.match(self._file.text(node)):
                yield f"has the directive {self._file.text(node)}"
        own_types = {declared.name for declared in self._declared if declared.kind == "type"}
        for declared in self._declared:
            if declared.kind == "var":
                yield f"declares the package-level variable {declared.name}"
            elif declared.kind == "method" and declared.name.partition(".")[0] not in own_types:
                yield f"adds the method {declared.name} to a type of the package"
            elif _PREDECLARED.fullmatch(declared.name):
                yield f"redefines Go's own {declared.name} for the whole package"

    def _exits(self) -> Iterator[str]:
        exits = [
            f"{re.escape(i.name)}\\.{_EXITS[i.path]}" for i in self._imports if i.path in _EXITS
        ]
        for node in self._nodes:
            text = self._file.text(node) if node.type == "selector_expression" else ""
            if any(re.fullmatch(pattern, text) for pattern in exits):
                yield f"ends the process with {text}"

    def _uses_repository(self) -> bool:
        project = self._project
        if any(project.folder_of(imported.path) is not None for imported in self._imports):
            return True
        # A test can also reach the code by running it as a program.
        if any(imported.path == "os/exec" for imported in self._imports):
            return True
        others = project.package_of(self.test).files.keys() - {self._path}
        offered = {each.name for path in others for each in project.file(path).declarations}
        return any(n.type in _NAMES and self._file.text(n) in offered for n in self._nodes)
