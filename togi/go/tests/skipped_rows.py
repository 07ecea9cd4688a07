"""The ways in which a table-driven test leaves some of its rows out."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from togi.go import nodes, tokens
from togi.go.declarations import Declaration
from togi.go.nodes import field, parts, text

_ROW_SWITCH = (
    rb'(?i)\b(?:skip|skipped|skipReason|disabled|pending|broken|only|focus)\s*:\s*(?:true|"[^"])'
)
_LIST_OF_NAMES = rb"(var \w+ = [^\n]*[{(])((?:\s*+\w++,)*+)\s*[})]"


def names_still_listed(old: Declaration, new: Declaration) -> list[str]:
    """The names that a variable still lists, if it is a plain list and only its names changed."""
    if new.kind != "var":
        return []
    texts = (tokens.without_comments(d.text) for d in (old, new))
    before, after = (re.fullmatch(_LIST_OF_NAMES, each) for each in texts)
    if not (before and after and before[1] == after[1]):
        return []
    return sorted(tokens.words(before[2]) & tokens.words(after[2]))


def row_skips(test: Declaration) -> Iterator[Node]:
    """Places that keep particular rows of a table from being checked."""
    for clause in nodes.find(test.node, "range_clause") if b"range" in test.text else ():
        ranged, names = field(clause, "right"), {text(n) for n in parts(field(clause, "left"))}
        table = nodes.root_name(ranged)
        if not _is_table(test, table) and not (ranged and ranged.type == "composite_literal"):
            continue
        if ranged and ranged.type == "slice_expression":
            yield ranged
        for _, targets, values in nodes.assignments(test.node):
            is_cut = values and values[0].type in ("slice_expression", "nil")
            if is_cut and text(targets[0]) == table:
                yield values[0]
        for branch in nodes.find(clause.parent, "if_statement"):
            if _singles_out(field(branch, "condition"), names) and _only_leaves(branch):
                yield branch


def count_disabled_rows(test: Declaration) -> int:
    """How many rows switch themselves, or all the others, off."""
    if not re.search(
        rb"(?i)if !?\w+\.(skip|disabled|pending|broken|only|focus)[^\n]*"
        rb"\{\s*(\w+\.Skip|continue|return)",
        test.text,
    ):
        return 0
    return len(re.findall(_ROW_SWITCH, test.text))


def _is_table(test: Declaration, name: str) -> bool:
    needle = re.escape(name.encode())
    local = re.search(rb"\b%s :?= (\[\]|map\[)" % needle, test.text)
    return bool(local or re.search(r"(?i)tests|cases|table", name))


def _singles_out(condition: Node | None, names: set[str]) -> bool:
    """Whether a condition picks particular rows, as `tt.name == "negative"` and `i > 2` do."""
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
