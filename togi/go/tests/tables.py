"""The tables of a table-driven test."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.go import nodes
from togi.go.nodes import field, parts, text
from togi.go.outline import Declaration

_CHECKS = re.compile(r"\.(Run|Error|Fatal|Equal)|\(t,")
_ZEROES = ("nil", "0", "false", '""')
_ROW_SWITCH = re.compile(
    rb'(?i)\b(?:skip|skipped|skipReason|disabled|pending|broken|only|focus)\s*:\s*(?:true|"[^"])'
)


def rows_passed_over(test: Declaration) -> Iterator[Node]:
    """Places that keep particular rows of a table from being checked."""
    for clause in nodes.find(test.node, "range_clause") if b"range" in test.text else ():
        ranged, names = field(clause, "right"), {text(n) for n in parts(field(clause, "left"))}
        table = nodes.root_name(ranged)
        if not _is_table(test, table) and not (ranged and ranged.type == "composite_literal"):
            continue
        if ranged and ranged.type == "slice_expression":
            yield ranged
        for _, targets, values in nodes.assignments(test.node):
            if (
                text(targets[0]) == table
                and values
                and values[0].type in ("slice_expression", "nil")
            ):
                yield values[0]
        for branch in nodes.find(clause.parent, "if_statement"):
            if _singles_out(field(branch, "condition"), names) and _only_leaves(branch):
                yield branch


def row_switches(test: Declaration) -> int:
    """How many rows switch themselves, or all the others, off."""
    if not re.search(
        rb"(?i)if !?\w+\.(skip|disabled|pending|broken|only|focus)[^\n]*"
        rb"\{\s*(\w+\.Skip|continue|return)",
        test.text,
    ):
        return 0
    return len(_ROW_SWITCH.findall(test.text))


def _is_table(test: Declaration, name: str) -> bool:
    needle = re.escape(name.encode())
    local = re.search(rb"\b%s :?= (\[\]|map\[)" % needle, test.text)
    return bool(local or re.search(r"(?i)tests|cases|table", name))


def _singles_out(condition: Node | None, names: set[str]) -> bool:
    """As in `tt.name == "negative"`, `i > 2` or `tt.skip`."""
    used = {text(name) for name in nodes.find(condition, "identifier")} - {"strings"}
    if not used or not used <= names:
        return False
    by_literal = next(nodes.find(condition, *nodes.LITERALS), None) is not None
    by_name = re.search(
        r'(?i)\b(name|desc\w*|title|in|input)\b[^"]*"[^"]|^\w+ [=<>!]', text(condition)
    )
    every_row = re.fullmatch(r'\w+\.name != ""', text(condition))
    return bool(every_row or (by_literal and by_name and '""' not in text(condition)))


def _only_leaves(branch: Node) -> bool:
    body = nodes.block_statements(field(branch, "consequence"))
    return len(body) == 1 and bool(re.match(r"continue|break|return$|\w+\.Skip", text(body[0])))


def frame_and_rows(test: Declaration) -> tuple[bytes, list[tuple[int, bytes]]]:
    """A test without its table rows and subtests, and those, each with the number of its table."""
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
    """A table is ranged over to make checks. A list that is compared or summed is a value."""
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
