"""A table-driven test taken apart into its rows and the code around them."""

import re

from tree_sitter import Node

from togi.go import nodes
from togi.go.declarations import Declaration
from togi.go.nodes import field, parts, text

_CHECKS = re.compile(r"\.(Run|Error|Fatal|Equal)|\(t,")
_ZEROES = ("nil", "0", "false", '""')


def frame_and_rows(test: Declaration) -> tuple[bytes, list[tuple[int, bytes]]]:
    """A test's text without its rows and subtests, and each of those with its table's number."""
    tables = [
        parts(field(literal, "body"))
        for literal in nodes.find(test.node, "composite_literal")
        if _drives_checks(test, literal)
    ]
    body = nodes.block_statements(field(test.node, "body"))
    tables.append([s for s in body if re.match(r'\w+\.Run\("', text(s))])
    rows = sorted(
        ((at, row) for at, table in enumerate(tables) for row in table),
        key=lambda r: r[1].start_byte,
    )
    frame, kept, position = b"", [], 0
    for at, row in rows:
        if row.start_byte >= position:
            frame += test.text[position : row.start_byte]
            position = row.end_byte + test.text.startswith(b",", row.end_byte)
            kept.append((at, _with_field_names(row)))
    return frame + test.text[position:], kept


def _drives_checks(test: Declaration, literal: Node) -> bool:
    """Whether a literal is a table that a loop checks, and not a value that is compared."""
    holder = literal.parent
    if holder is None or not text(literal).startswith(("[", "map[")):
        return False
    if holder.type == "range_clause":
        return bool(_CHECKS.search(text(holder.parent)))
    if holder.parent is None or holder.parent.type not in ("short_var_declaration", "var_spec"):
        return False
    name = text(nodes.sides(holder.parent)[0][0])
    if not test.is_function:
        return bool(
            re.search(r"(?i)tests|cases|table", name) or "struct" in text(field(literal, "type"))
        )
    loops = (
        c.parent for c in nodes.find(test.node, "range_clause") if text(field(c, "right")) == name
    )
    return not name.startswith(("want", "expect")) and any(
        _CHECKS.search(text(loop)) for loop in loops
    )


def _with_field_names(row: Node) -> bytes:
    """A row spelled one way, whether or not it names its fields."""
    value, table = nodes.bare(row), row.parent.parent if row.parent else None
    struct = next(nodes.find(field(table, "type"), "field_declaration_list"), None)
    if value.type != "literal_value" or struct is None:
        return row.text or b""
    names = [text(n) for d in parts(struct) for n in nodes.names(d)]
    cells = {
        text(field(cell, "key")) or name: text(field(cell, "value") or cell)
        for name, cell in zip([*names, *"?" * len(parts(value))], parts(value), strict=False)
    }
    given = (f"{name}: {cell}" for name, cell in sorted(cells.items()) if cell not in _ZEROES)
    return (row.text or b"") if "?" in cells else "\n".join(given).encode()
