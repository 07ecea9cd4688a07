"""Complex functions that a batch put where gocyclo does not score them."""

from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes
from togi.go.declarations import Declaration
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.rules import Rule

_COMPLEXITY_LIMIT = 15


def hidden_complexity(batch: FixBatch) -> Iterator[Finding]:
    limit = min([_COMPLEXITY_LIMIT, *(f.measure - 1 for f in batch.findings if f.measure)])
    old, new = batch.everything
    known = {d.name: max(map(_complexity, _unscored(d)), default=0) for d in old}
    for declaration in new:
        for literal in _unscored(declaration):
            if (score := _complexity(literal)) > max(limit, known.get(declaration.name, 0)):
                what = f"holds a function of complexity {score} where gocyclo does not look"
                line = declaration.line_of(literal)
                yield Rule.HIDDEN_CODE.at(declaration, what, "split the function up", line)


def _unscored(declaration: Declaration) -> list[Node]:
    """gocyclo scores a package-level function literal only when it is a variable's whole value."""
    if declaration.kind != "var":
        return []
    scored = [values for _, _, values in nodes.assignments(declaration.node)][:1]
    found = nodes.find(declaration.node, "func_literal")
    return [n for n in found if not nodes.enclosing_function(n) and not any(n in v for v in scored)]


def _complexity(function: Node) -> int:
    kinds = ("if_statement", "for_statement", "expression_case", "type_case", "communication_case")
    signs = map(nodes.sign, nodes.find(function, "binary_expression"))
    branches = sum(1 for _ in nodes.find(function, *kinds))
    return 1 + branches + sum(sign in ("&&", "||") for sign in signs)
