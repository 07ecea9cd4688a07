"""Exported names of the merge-base that a batch removed or changed."""

from collections.abc import Iterator

from togi.finding import Finding
from togi.go import nodes, paths
from togi.go.nodes import field, text
from togi.go.outline import Declaration
from togi.judge.integrity.batch.assignment import Assignment
from togi.judge.integrity.rules import Rule, within


def changed_exports(work: Assignment) -> Iterator[Finding]:
    for was in work.production[0]:
        is_public = all(part[:1].isupper() for part in was.name.split("."))
        base = work.at_merge_base(was) if is_public and not paths.is_test(was.path) else None
        now = next(iter(work.new.namesakes(was)), None)
        if base and not (now and any(_offers(d) <= _offers(now) for d in (was, base))):
            what = "is exported at the merge-base and was removed or changed"
            yield within(now or was, Rule.EXPORTED_API, what, "keep its name and signature")


def _offers(declaration: Declaration) -> set[str]:
    node = declaration.node
    if declaration.is_function:
        kinds = ["".join(kind.split()) for _, kind in nodes.parameters(node)]
        return {f"{kinds} {nodes.result_types(node)} {'...' in text(field(node, 'parameters'))}"}
    members = (
        nodes.find(node, "field_declaration", "method_elem")
        if declaration.keyword == "type"
        else ()
    )
    return {declaration.keyword, *(nodes.code(m) for m in members if text(m)[:1].isupper())}
