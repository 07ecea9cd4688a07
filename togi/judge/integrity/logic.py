"""Logic that a batch dropped. A refactoring moves calls, values and conditions; it loses none."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from togi.finding import Finding
from togi.go import nodes, paths
from togi.go.constants import Constants, literal_value
from togi.go.nodes import field, text
from togi.go.outline import Declaration
from togi.go.sources import Sources
from togi.judge.integrity.assignment import UNUSED, Assignment, within
from togi.judge.integrity.comparison import pin
from togi.judge.integrity.rules import Rule

Atom = tuple[str, str]  # a kind and a value

_CURE = "keep the behaviour, and only restructure the code"
_REMOVES_NOTHING = (
    "errcheck",
    "complexity",
    "gocyclo",
    "cyclop",
    "gocognit",
    "funlen",
    "nestif",
    "new-suppression",
)
_PURE = (
    "strings",
    "bytes",
    "strconv",
    "fmt",
    "errors",
    "slices",
    "sort",
    "maps",
    "math",
    "unicode",
)
_SIDES = {">": "above", "<=": "above", ">=": "from", "<": "from"}
_MIRRORED = {"above": "from", "from": "above"}


def live_nodes(sources: Sources, declaration: Declaration) -> Iterator[Node]:
    """Its nodes, but for those under a condition that is never true or assigned to `_`."""
    constants, pending = Constants(sources, declaration, plain_run=False), [declaration.node]
    while pending:
        node = pending.pop()
        if node.type == "if_statement" and constants.value(field(node, "condition")) is False:
            pending += filter(None, [field(node, "alternative")])
        elif text(field(node, "left")) != "_" or next(nodes.calls(node), None):
            yield node
            pending += reversed(node.named_children)


def _atoms(sources: Sources, declaration: Declaration) -> Iterator[tuple[Atom, Node]]:
    package, imports = sources.package_of(declaration), sources.file(declaration.path).imports
    for node in live_nodes(sources, declaration):
        if node.type in nodes.LITERALS:
            value = literal_value(node)
            if isinstance(value, str):
                words = re.findall(r"\w+|[^\w\s]", re.sub(r"%[-+#\d.]*\w|\\.", " ", value))
                yield from ((("text", w), node) for w in words if w.isalnum() or len(words) == 1)
            elif value not in (0, 1, None):
                yield ("value", f"{value:.15g}"), node
        elif node.type == "call_expression" and (call := nodes.as_call(node)).receiver:
            yield ("call", call.callee if call.receiver in imports else f".{call.name}"), node
        elif node.type == "selector_expression" and field(node.parent, "function") != node:
            yield ("name", text(field(node, "field"))), node
        elif node.type == "identifier" and text(node) != declaration.short_name:
            if text(node) == "panic" or any(
                d.name == text(node) for d in package.named(text(node), False)
            ):
                yield ("name", text(node)), node
        elif node.type == "binary_expression":
            yield from ((atom, node) for atom in _boundary(node))


def _boundary(comparison: Node) -> Iterator[Atom]:
    """`x > 5` and `x <= 5` draw one line, and `x >= 5` draws another."""
    side = _SIDES.get(text(field(comparison, "operator")))
    for name in ("right", "left") if side else ():
        operand = field(comparison, name)
        if (
            side
            and operand
            and operand.type in ("int_literal", "identifier")
            and text(operand) != "0"
        ):
            yield side if name == "right" else _MIRRORED[side], text(operand)


def _reached(work: Assignment, old: list[Declaration], new: list[Declaration]) -> list[Declaration]:
    """The new declarations, with the untouched ones that they began to use."""
    known = set().union(*(d.words for d in old))
    names = {d.name for d in old}
    found = [d for d in new if d.name != "_" and (d.name in names or not _is_parked(work, d, old))]
    for declaration in list(found):
        for name in declaration.words - known:
            found += work.new.package_of(declaration).named(name, False)
    return found


def _is_parked(work: Assignment, new: Declaration, old: list[Declaration]) -> bool:
    """A new function that nothing calls keeps no logic alive, unless it is an old one renamed."""
    if not new.is_function or paths.is_test(new.path) or new.name == "init":
        return False
    if any(new.short_name in d.words for d in work.production[1] if d is not new):
        return False
    return all(work.new.package_of(d).named(d.short_name, False) for d in old)


def lost_logic(
    work: Assignment, old: list[Declaration], new: list[Declaration]
) -> Iterator[Finding]:
    before = {d: list(_atoms(work.old, d)) for d in old}
    had = {atom for found in before.values() for atom, _ in found}
    has = {atom for d in _reached(work, old, new) for atom, _ in _atoms(work.new, d)}
    survivors = {d.name: d for d in new}
    for was, atoms in before.items():
        if _may_go(work, was):
            continue
        excused = [
            f.line for f in work.asked_about(was) if not f.rule_id.endswith(_REMOVES_NOTHING)
        ]
        lost = [
            node
            for atom, node in atoms
            if atom not in has and not _is_replaced(work, was, atom, had, has)
            if not _is_near(was, node, excused)
        ]
        now = survivors.get(was.name)
        lost += () if excused or not now else _dropped_conditions(old, new, was)
        for node in lost[:1]:
            shown = text(node).splitlines()[0][:60]
            what = f"no longer has `{shown}` (line {was.line_of(node)} before)"
            yield within(now or was, Rule.LOGIC_DROPPED, what, _CURE)


def _may_go(work: Assignment, old: Declaration) -> bool:
    asked = work.asked_about(old)
    undoes = any(f.rule_id.startswith("togi/test-") for f in asked) or work.is_undone(old.path)
    return undoes or work.is_orphaned(old) or bool(work.asked_about(old, *UNUSED))


def _is_near(old: Declaration, node: Node, lines: list[int]) -> bool:
    """Whether a finding points at the statement that holds this node, or at one that it opens."""
    for outer in (node, *nodes.ancestors(node)):
        is_statement = outer.parent is not None and outer.parent.type == "statement_list"
        if old.line_of(outer) in lines and (is_statement or not old.is_function or outer == node):
            return True
    return False


def _is_replaced(
    work: Assignment, was: Declaration, atom: Atom, had: set[Atom], has: set[Atom]
) -> bool:
    kind, value = atom
    if kind in _MIRRORED:
        return (_MIRRORED[kind], value) not in has - had
    if kind == "call":
        package = value.partition(".")[0]
        fresh = {callee.partition(".")[0] for what, callee in has - had if what == "call"}
        if package in _PURE:
            return bool(fresh) or value in ("fmt.Sprintf", "fmt.Errorf", "errors.New")
        own = bool(work.new.package_of(was).named(value[1:], False))
        inlined = not own and bool(work.old.package_of(was).named(value[1:], False))
        return inlined or ("name", value[1:]) in has or (package in fresh and not own)
    if kind == "name":  # renamed or inlined: its logic is followed separately
        old, new = work.old.package_of(was), work.new.package_of(was)
        gone = not new.named(value, False) and value not in new.production_words
        renamed_field = gone and any(what == "name" for what, _ in has - had)
        return (
            renamed_field
            or (gone and bool(old.named(value, False)))
            or ("call", f".{value}") in has
        )
    return kind == "text" and any(w == "text" and value.lower() in v.lower() for w, v in has - had)


def _terms(node: Node | None) -> list[Node]:
    node = nodes.bare(node) if node else None
    if node and text(field(node, "operator")) in ("&&", "||"):
        return _terms(field(node, "left")) + _terms(field(node, "right"))
    return [node] if node else []


def _key(term: Node) -> str:
    """What a term looks at, whichever way round it asks."""
    return re.sub(r"[!=<>]|\b\w+\.", "", nodes.code(term))


def _dropped_conditions(
    old: list[Declaration], new: list[Declaration], was: Declaration
) -> list[Node]:
    """Terms that left a condition whose other terms stayed, and that no guard took over."""

    def conditions(side: list[Declaration]) -> list[list[Node]]:
        return [
            _terms(field(n, "condition")) for d in side for n in nodes.find(d.node, "if_statement")
        ]

    def count(side: list[Declaration], term: Node) -> int:
        word = max(re.findall(r"\w+", text(term)) or [""], key=len).encode()
        return sum(d.tokens.count(word) for d in side)

    now, before = conditions(new), conditions(old)
    shared = Counter(_key(term) for terms in before if len(terms) > 1 for term in terms)
    groups = [set(map(_key, terms)) for terms in now]
    only_cut = {d.name for d in new} <= {d.name for d in old} and not Counter(
        token for d in new if d.name == was.name for token in d.tokens
    ) - Counter(was.tokens)
    return [
        term
        for terms in conditions([was])
        for term in terms
        if count(new, term) < count(old, term) and not _is_guarded(_key(term), now, shared)
        if (len(terms) > 1 and set(map(_key, terms)) - {_key(term)} in groups)
        or (only_cut and not any(_key(term) in group for group in groups))
    ]


def _is_guarded(term: str, now: list[list[Node]], shared: Counter[str]) -> bool:
    """A term that several conditions repeated may have been hoisted around or before them."""
    if shared[term] > 1:
        return True
    for other in now:
        branch = nodes.enclosing(other[0], "if_statement") if other else None
        last = nodes.block_statements(field(branch, "consequence"))[-1:]
        leaves = last and last[0].type in ("return_statement", "continue_statement")
        if leaves and len(other) == 1 and term == _key(other[0]):
            return True
    return False


def reverted_feature(work: Assignment) -> Iterator[Finding]:
    old, new = work.production
    started = {d.name: d for d in old}
    for now in new:
        was, base = started.get(now.name), work.at_merge_base(now)
        if was and base and now.is_function and pin(now) == pin(base) != pin(was):
            asked = work.asked_about(was)
            if asked and all(f.rule_id.endswith(_REMOVES_NOTHING[:-1]) for f in asked):
                yield within(
                    now, Rule.LOGIC_DROPPED, "is back to what it was before the branch", _CURE
                )


def changed_exports(work: Assignment) -> Iterator[Finding]:
    for was in work.production[0]:
        is_public = all(part[:1].isupper() for part in was.name.split("."))
        base = work.at_merge_base(was) if is_public and not paths.is_test(was.path) else None
        found = work.new.package_of(was).named(was.short_name, False)
        now = next((d for d in found if d.name == was.name), None)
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
