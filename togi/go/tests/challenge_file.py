"""What a challenger's test file may hold, and whether its test is able to fail."""

import functools
import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.go import paths
from togi.go.entities import Entity, declarations, entities
from togi.go.header import read_header
from togi.go.project import Project
from togi.go.syntax import GoFile, descendants
from togi.go.tests.functions import FAILING_METHODS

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
        self._file = GoFile(project.tree.read(path) or b"")
        self._imports = read_header(self._file.source).imports
        self._nodes = list(descendants(self._file.root))
        self._declared = [entity for entity, _ in declarations(self._file)]
        self._testing = next((i.name for i in self._imports if i.path == "testing"), "testing")
        self._run_by_go = [
            entity
            for entity in self._declared
            if entity.kind == "func" and _RUN_BY_GO.fullmatch(entity.name)
        ]

    @property
    def test(self) -> Entity:
        """Of a file that has no objections."""
        return self._run_by_go[0]

    def objections(self) -> list[str]:
        """Whatever would let the file do more than add one test to its package."""
        if line := self._file.error_line:
            return [f"has a syntax error at line {line}"]
        return [*self._not_one_test(), *self._side_effects(), *self._exits()]

    def why_it_cannot_fail(self) -> str | None:
        if not any(self._may_fail_test(node) and not self._is_dead(node) for node in self._nodes):
            return "it checks nothing"
        return None if self._uses_repository() else "it uses none of the repository's code"

    def _not_one_test(self) -> Iterator[str]:
        names = [entity.name for entity in self._run_by_go]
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
        own_types = {entity.name for entity in self._declared if entity.kind == "type"}
        for entity in self._declared:
            if entity.kind == "var":
                yield f"declares the package-level variable {entity.name}"
            elif entity.kind == "method" and entity.name.partition(".")[0] not in own_types:
                yield f"adds the method {entity.name} to a type of the package"
            elif _PREDECLARED.fullmatch(entity.name):
                yield f"redefines Go's own {entity.name} for the whole package"

    def _exits(self) -> Iterator[str]:
        exits = [
            f"{re.escape(i.name)}\\.{_EXITS[i.path]}" for i in self._imports if i.path in _EXITS
        ]
        for node in self._nodes:
            text = self._file.text(node) if node.type == "selector_expression" else ""
            if any(re.fullmatch(pattern, text) for pattern in exits):
                yield f"ends the process with {text}"

    def _may_fail_test(self, node: Node) -> bool:
        """A use of `t` that reports a failure, or hands it to code that is declared elsewhere."""
        parent, name = node.parent, self._file.text(node) if node.type == "identifier" else ""
        if name == "panic":
            return True
        if parent is None or not name or name not in self._handles:
            return False
        if parent.type == "selector_expression":
            return self._file.text(parent.child_by_field_name("field")) in FAILING_METHODS
        if parent.type == "argument_list" and parent.parent:
            called = self._file.text(parent.parent.child_by_field_name("function"))
            return called not in {entity.name for entity in self._declared}
        return parent.type == "literal_element"

    @functools.cached_property
    def _handles(self) -> set[str]:
        """The names that the file gives to a `*testing.T`."""
        return {
            self._file.text(name)
            for node in self._nodes
            if node.type == "parameter_declaration"
            and self._file.text(node.child_by_field_name("type"))
            in (f"*{self._testing}.T", f"{self._testing}.TB")
            for name in node.children_by_field_name("name")
        }

    def _is_dead(self, node: Node) -> bool:
        while parent := node.parent:
            guarded = parent.type == "if_statement" and node.type == "block"
            condition = parent.child_by_field_name("condition") if guarded else None
            if condition and self._is_constant(condition):
                return True
            node = parent
        return False

    def _is_constant(self, condition: Node) -> bool:
        """It holds only literals, or compares a name with itself."""
        left, right = (condition.child_by_field_name(side) for side in ("left", "right"))
        if left and right and left.type == "identifier":
            return self._file.text(left) == self._file.text(right)
        return not any(node.type in _NAMES for node in descendants(condition))

    def _uses_repository(self) -> bool:
        project = self._project
        if any(project.folder_of(imported.path) is not None for imported in self._imports):
            return True
        # A test can also reach the code by running it as a program.
        if any(imported.path == "os/exec" for imported in self._imports):
            return True
        others = project.package(paths.folder_of(self._path)).files.keys() - {self._path}
        offered = {e.name for path in others for e in entities(project.tree.read(path) or b"")}
        return any(n.type in _NAMES and self._file.text(n) in offered for n in self._nodes)
