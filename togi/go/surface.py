"""What other code can see of a package's declarations, and how a change alters that."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from togi.go import paths, tokens
from togi.go.entities import Entity, declarations
from togi.go.header import read_header
from togi.go.syntax import GoFile

Signature = tuple[bytes, ...]

_DEPRECATED = b"Deprecated:"
_PLAIN_TYPE = re.compile(rb"\*.*|chan\b.*|bool|string|error|byte|rune|u?int\d*|float\d+", re.DOTALL)
_INCOMPARABLE = re.compile(rb"(\[\]|map\[|func\().*", re.DOTALL)
_LOCK = re.compile(rb"(sync|atomic)\..*")


@dataclass
class Surface:
    """Signatures by name, "T.m" for a method or field. A name has one for each platform."""

    signatures: dict[str, set[Signature]] = field(default_factory=dict)
    fields: dict[str, dict[str, bytes]] = field(default_factory=dict)  # struct, field, its type
    embedding: set[str] = field(default_factory=set)  # structs that embed something

    def users_of(self, names: set[str]) -> set[str]:
        """The declarations whose signatures use any of these names."""
        words = {name.rpartition(".")[2].encode() for name in names}
        users = {
            name
            for name, variants in self.signatures.items()
            if any(not words.isdisjoint(signature) for signature in variants)
        }
        # An embedded field hands its methods on to the struct.
        fields = (user.partition(".") for user in users)
        return users | {
            owner for owner, _, member in fields if member in names and owner in self.embedding
        }


@dataclass
class Delta:
    broken: set[str] = field(default_factory=set)  # a use of these may mean something else now
    added: set[str] = field(default_factory=set)
    reshaped: set[str] = field(default_factory=set)  # structs whose list of fields changed

    def __bool__(self) -> bool:
        return bool(self.broken or self.added or self.reshaped)


def read_surface(files: Iterable[tuple[str, bytes]]) -> Surface:
    surface = Surface()
    for path, source in files:
        file = GoFile(source)
        context = _Context(path, file)
        for entity, node in declarations(file):
            if entity.name not in ("_", "init"):
                context.record(surface, entity, node)
    return surface


def compare(old: Surface, new: Surface) -> Delta:
    delta = Delta(added=new.signatures.keys() - old.signatures.keys())
    delta.broken = {
        n for n, variants in old.signatures.items() if new.signatures.get(n) != variants
    }
    for name in old.fields.keys() & new.fields.keys():
        before, after = old.fields[name], new.fields[name]
        if list(before.items()) != list(after.items()):
            delta.reshaped.add(name)
            if _behaves_differently(before, after):
                delta.broken.add(name)
    # A type that loses a method may stop satisfying an interface, wherever it is passed.
    for owner, _, member in [name.partition(".") for name in delta.broken]:
        is_field = member in old.fields.get(owner, ())
        if is_exported(member) and (not is_field or owner in old.embedding):
            delta.broken.add(owner)
    return delta


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def _behaves_differently(before: dict[str, bytes], after: dict[str, bytes]) -> bool:
    """Whether a struct may have stopped being comparable, or safe to copy."""
    gained = set(after.values()) - set(before.values())
    had_lock = any(map(_LOCK.fullmatch, before.values()))
    was_comparable = not any(map(_INCOMPARABLE.fullmatch, before.values()))
    return (any(map(_LOCK.fullmatch, gained)) and not had_lock) or (
        was_comparable and not all(map(_PLAIN_TYPE.fullmatch, gained))
    )


class _Context:
    """What a declaration's meaning takes from the file around it."""

    def __init__(self, path: str, file: GoFile) -> None:
        self._file = file
        header = read_header(file.source)
        self._platform = f"{paths.platform_suffix(path)} {header.constraint}".encode()
        self._imports = {i.name.encode(): i.path.encode() for i in header.imports}
        self._implied: tuple[Node | None, Signature] = (None, ())

    def record(self, surface: Surface, entity: Entity, node: Node) -> None:
        struct = node.child_by_field_name("type") if node.type == "type_spec" else None
        if struct and struct.type == "struct_type":
            self._add(surface, entity.name, node, self._tokens(node, until=struct))
            fields = surface.fields.setdefault(entity.name, {})
            for name, declaration, kind in self._fields(struct):
                fields[name] = self._file.bytes_of(kind)
                typed = self._file.source[kind.start_byte : declaration.end_byte]
                self._add(surface, f"{entity.name}.{name}", declaration, tokens.tokens(typed))
                if not declaration.child_by_field_name("name"):
                    surface.embedding.add(entity.name)
        elif entity.kind == "const":
            self._add(surface, entity.name, node, self._constant(node))
        else:
            self._add(surface, entity.name, node, self._tokens(node, until=_body(node)))

    def _add(self, surface: Surface, name: str, node: Node, signature: Signature) -> None:
        packages = tuple(self._imports[word] for word in signature if word in self._imports)
        deprecated = _DEPRECATED if self._is_deprecated(node) else b""
        whole = (*signature, *packages, deprecated, self._platform)
        surface.signatures.setdefault(name, set()).add(whole)

    def _tokens(self, node: Node, until: Node | None) -> Signature:
        text = self._file.source[node.start_byte : until.start_byte if until else node.end_byte]
        for name in reversed(_parameter_names(node)):
            start, end = (offset - node.start_byte for offset in name.byte_range)
            text = b"%s_%s" % (text[:start], text[end:])
        return tokens.tokens(text)

    def _constant(self, spec: Node) -> Signature:
        """With what it takes from earlier lines of its group: their expression, and iota."""
        own = self._file.tokens(spec)
        group, implied = self._implied
        if spec.child_by_field_name("value") or group != spec.parent:
            implied = own
            self._implied = spec.parent, own
        if b"iota" not in implied or spec.parent is None:
            return (*own, *implied)
        specs = [child for child in spec.parent.named_children if child.type == "const_spec"]
        return (*own, *implied, b"%d" % specs.index(spec))

    def _fields(self, struct: Node) -> Iterator[tuple[str, Node, Node]]:
        for declaration in struct.named_children[-1].named_children:
            if kind := declaration.child_by_field_name("type"):
                names = map(self._file.text, declaration.children_by_field_name("name"))
                embedded = self._file.text(kind).partition("[")[0].rpartition(".")[2]
                yield from ((name, declaration, kind) for name in list(names) or [embedded])

    def _is_deprecated(self, node: Node) -> bool:
        if _DEPRECATED not in self._file.source:
            return False
        holder: Node | None = node
        while holder and holder.type not in ("source_file", "field_declaration_list"):
            above = holder.prev_named_sibling
            while above and above.type == "comment":
                if _DEPRECATED in self._file.bytes_of(above):
                    return True
                above = above.prev_named_sibling
            holder = holder.parent
        return False


def _parameter_names(node: Node) -> list[Node]:
    """In source order. They mean nothing to a function's callers."""
    return [
        name
        for parameters in node.named_children
        if parameters.type == "parameter_list"
        for parameter in parameters.named_children
        for name in parameter.children_by_field_name("name")
    ]


def _body(node: Node) -> Node | None:
    """The part of a function or variable that its type does not depend on."""
    values = node.child_by_field_name("value")
    if values is None or node.child_by_field_name("type"):
        return values or node.child_by_field_name("body")
    if values.named_child_count != 1:
        return None
    value = values.named_children[0]
    value = value.child_by_field_name("operand") or value
    if value.type.endswith("string_literal"):
        return value
    literal_type = value.child_by_field_name("type")
    counted = literal_type is not None and literal_type.type == "implicit_length_array_type"
    return None if counted else value.child_by_field_name("body")
