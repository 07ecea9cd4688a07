"""The top-level declarations of a Go file."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from togi.go import tokens
from togi.go.syntax import GoFile, descendants, last_line_of, line_of

Kind = Literal["func", "method", "type", "var", "const"]

_SPEC_KINDS: dict[str, Kind] = {
    "type_spec": "type",
    "type_alias": "type",
    "var_spec": "var",
    "const_spec": "const",
}
_GROUPS = ("type_declaration", "var_declaration", "var_spec_list", "const_declaration")


@dataclass(frozen=True, slots=True)
class Entity:
    kind: Kind
    name: str  # "Total" for a function, "Cart.Total" for a method
    line: int
    end_line: int
    text: bytes  # without its doc comment, and for a type, var or const without the keyword

    @property
    def tokens(self) -> tuple[bytes, ...]:
        return tokens.tokens(self.text)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def declarations(file: GoFile) -> Iterator[tuple[Entity, Node]]:
    """Each entity with its node, in source order. `var a, b = 1, 2` gives two that share one."""
    pending = file.root.named_children[::-1]
    while pending:
        node = pending.pop()
        kind: Kind
        if node.type in _GROUPS or node.is_error:
            pending += node.named_children[::-1]
            continue
        if node.type == "function_declaration":
            kind, prefix = "func", ""
        elif node.type == "method_declaration":
            kind, prefix = "method", f"{_receiver_type(file, node)}."
        elif node.type in _SPEC_KINDS:
            kind, prefix = _SPEC_KINDS[node.type], ""
        else:
            continue
        span = line_of(node), last_line_of(node), file.bytes_of(node)
        for name in node.children_by_field_name("name"):
            if name.is_named:
                yield Entity(kind, prefix + file.text(name), *span), node


def entities(source: bytes) -> list[Entity]:
    return [entity for entity, _ in declarations(GoFile(source))]


def entity_at(ordered: list[Entity], line: int) -> Entity | None:
    at = bisect.bisect_right(ordered, line, key=lambda entity: entity.line)
    return ordered[at - 1] if at and line <= ordered[at - 1].end_line else None


def _receiver_type(file: GoFile, method: Node) -> str:
    receiver = method.child_by_field_name("receiver")
    names = (n for n in descendants(receiver) if n.type == "type_identifier") if receiver else ()
    return file.text(next(iter(names), None))
