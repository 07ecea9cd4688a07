"""In a batch, existing tests may only gain rows and subtests, or follow a production rename."""

import re
from collections import Counter
from collections.abc import Iterator

from togi.finding import Finding
from togi.go import nodes, paths, tokens
from togi.go.declarations import Declaration, words_in
from togi.go.tests.functions import expected_output, is_test_main, kind_of_test
from togi.go.tests.table_rows import frame_and_rows
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.batch.logic.dropped import lost_logic
from togi.judge.integrity.rules import Rule, evidence_of

_CURE = "leave existing tests and their helpers as they are, and add new tests instead"
_REPORT = re.compile(rb'(\.(?:Errorf?|Fatalf?|Logf?)\(\s*)"(?:\\.|[^"\\\n])*"|\b\w+\.Helper\(\)')
_CHANGES_SHARED_STATE = re.compile(
    r"os\.(Setenv|Unsetenv|Chdir|WriteFile|Remove\w*|Rename)|flag\.Set"
)
_BUILT_IN = ("len", "true", "false", "nil", "panic", "min", "max", "append", "string", "error")


def frozen_tests(batch: FixBatch) -> Iterator[Finding]:
    old, new = batch.tests
    places = {(paths.folder_of(d.path), d.name): d for d in new}
    known = {d.name for d in old}
    added = [d for d in new if d.name not in known or d.name == "init"]
    for was in old:
        now = places.get((paths.folder_of(was.path), was.name))
        renamed = [d for d in added if kind_of_test(d) == kind_of_test(was)]
        if any(_only_grew(batch, was, d) for d in ([now] if now else renamed)):
            continue
        if not _was_asked_for(batch, was, now):
            yield Rule.TEST_BEHAVIOR.at(now or was, "was changed or removed", _CURE)
    for declaration in added:
        unchanged = any(
            d and evidence_of(d) == evidence_of(declaration)
            for d in (*old, batch.at_merge_base(declaration))
        )
        if not unchanged and (what := _reaches_other_tests(batch, declaration)):
            cure = "keep what a new test sets up inside it, and undo it in t.Cleanup"
            yield Rule.TEST_BEHAVIOR.at(declaration, what, cure)
    yield from _swapped_imports(batch)


def _was_asked_for(batch: FixBatch, was: Declaration, now: Declaration | None) -> bool:
    asked = batch.findings_in(was)
    if any(f.rule_id.startswith("togi/test-") for f in asked) or batch.is_orphaned(was):
        return True  # the rules for a branch still judge the result
    if batch.undoes_violations:
        original = batch.at_merge_base(was)
        if evidence_of(original) == evidence_of(now) or (not now and not kind_of_test(was)):
            return True
    if not asked or not now or any(lost_logic(batch, [was], batch.tests[1])):
        return False
    rewritten = {finding.line for finding in asked if not finding.rule_id.endswith("complexity")}
    kept = Counter(kind for d in batch.tests[1] for kind, _ in _comparisons(d))
    return not Counter(kind for kind, line in _comparisons(was) if line not in rewritten) - kept


def _comparisons(test: Declaration) -> Iterator[tuple[str, int]]:
    """A test's comparisons, in terms that survive the renaming of variables."""
    for node in nodes.find(test.node, "binary_expression"):
        sign, right = nodes.sign(node), nodes.text(nodes.field(node, "right"))
        if sign in nodes.COMPARISONS and right != "nil":
            yield sign + (right if not right[:1].isalpha() else ""), test.line_of(node)


def _only_grew(batch: FixBatch, was: Declaration, now: Declaration) -> bool:
    if was.name.startswith("Example") and expected_output(was) != expected_output(now):
        return False
    (old_frame, old_rows), (new_frame, new_rows) = map(frame_and_rows, (was, now))
    before, after = (tokens.tokens(_REPORT.sub(rb"\1", text)) for text in (old_frame, new_frame))
    if len(before) != len(after):
        return False
    renames = {a: b for a, b in zip(before, after, strict=True) if a != b}
    own_name = was.short_name.encode(), now.short_name.encode()
    if tuple(renames.get(token, token) for token in before) != after:
        return False
    if not all(pair == own_name or _is_production_rename(batch, *pair) for pair in renames.items()):
        return False
    spare = Counter((table, tokens.tokens(row)) for table, row in new_rows)
    for table, row in old_rows:
        spelled = tokens.tokens(row)
        twins = [(table, spelled)] if spare[table, spelled] else spare
        match = next(
            (k for k in twins if spare[k] and k[0] == table and _follows(batch, spelled, k[1])),
            None,
        )
        if match is None:
            return False
        spare[match] -= 1
    return True


def _follows(batch: FixBatch, old: tuple[bytes, ...], new: tuple[bytes, ...]) -> bool:
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(
        a == b or _is_production_rename(batch, a, b) for a, b in pairs
    )


def _is_production_rename(batch: FixBatch, old_token: bytes, new_token: bytes) -> bool:
    """Whether production code renamed the old token to the new one."""
    old, new = (token.decode(errors="replace") for token in (old_token, new_token))
    before, after = batch.production
    holders = [d for d in before if old_token in d.text and old in d.words]
    if not (old.isidentifier() and holders and new in words_in(after)):
        return False
    was, now = (side.package_of(holders[0]) for side in (batch.old, batch.new))
    return (
        not now.production.named(old)
        and not was.production.named(new)
        and (
            bool(was.production.named(old) and now.production.named(new))
            or (old not in now.production.words and new not in was.production.words)
        )
    )


def _reaches_other_tests(batch: FixBatch, new: Declaration) -> str:
    package, old_package = batch.new.package_of(new), batch.old.package_of(new)
    owner = new.name.rpartition(".")[0]
    if (
        owner
        and not kind_of_test(new)
        and (old_package.tests.named(owner) or old_package.production.named(owner))
    ):
        called = any(package.tests.users(new.short_name))
        if new.short_name[0].isupper() and (
            not called or any(old_package.tests.users(new.short_name))
        ):
            return "adds a method that changes how an existing type behaves in tests"
    if new.name in _BUILT_IN:
        return "shadows a built-in name"
    at_start = new.name in ("init", "_") or is_test_main(new)
    restores = not at_start and re.search(rb"\bdefer\b|\.Cleanup\(|return func", new.text)
    local = {
        nodes.text(name)
        for binder, targets, _ in nodes.assignments(new.node)
        for name in (targets if binder.type != "assignment_statement" else ())
    } | {name for name, _ in nodes.parameters(new.node)}
    for _, targets, _ in () if restores else nodes.assignments(new.node):
        for name in sorted({nodes.root_name(target) for target in targets} - local - {"_"}):
            shared = (*package.production.named(name), *old_package.tests.named(name))
            if any(d.kind == "var" for d in shared) or _is_own_import(batch, new, name):
                return f"sets {name}, which existing tests depend on"
    for _, call in nodes.calls(new.node) if at_start else ():
        own = package.production.named(call.name) or _is_own_import(batch, new, call.receiver)
        if own or _CHANGES_SHARED_STATE.fullmatch(call.callee):
            return f"calls {call.callee} before every existing test"
    return ""


def _is_own_import(batch: FixBatch, user: Declaration, name: str) -> bool:
    imported = batch.new.file(user.path).imports.get(name)
    return bool(imported) and batch.new.imported_folder(user.path, imported or "") is not None


def _swapped_imports(batch: FixBatch) -> Iterator[Finding]:
    for before, after in map(batch.sides, batch.files):
        if not paths.is_test(before.path) or batch.names_file(before.path):
            continue
        for name, path in before.imports.items():
            if name != "_" and after.imports.get(name) != path:
                kept = {d.name for d in before.declarations}
                for user in [d for d in after.users(name) if d.name in kept][:1]:
                    yield Rule.TEST_BEHAVIOR.at(user, f"now uses a different `{name}`", _CURE)
