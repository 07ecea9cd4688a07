"""In a batch, existing tests may only gain rows and subtests, or follow a production rename."""

import re
from collections import Counter
from collections.abc import Iterator

from togi.finding import Finding
from togi.go import nodes, paths, tokens
from togi.go.outline import Declaration, vocabulary
from togi.go.tests.functions import expected_output, is_test_main, kind_of_test
from togi.go.tests.rows import frame_and_rows
from togi.judge.integrity.batch.assignment import Assignment
from togi.judge.integrity.batch.logic.dropped import lost_logic
from togi.judge.integrity.rules import Rule, pin, within

_CURE = "leave existing tests and their helpers as they are, and add new tests instead"
_REPORT = re.compile(rb'(\.(?:Errorf?|Fatalf?|Logf?)\(\s*)"(?:\\.|[^"\\\n])*"|\b\w+\.Helper\(\)')
_SETS_THE_STAGE = re.compile(r"os\.(Setenv|Unsetenv|Chdir|WriteFile|Remove\w*|Rename)|flag\.Set")
_BUILT_IN = ("len", "true", "false", "nil", "panic", "min", "max", "append", "string", "error")


def frozen_tests(work: Assignment) -> Iterator[Finding]:
    old, new = work.tests
    places = {(paths.folder_of(d.path), d.name): d for d in new}
    known = {d.name for d in old}
    added = [d for d in new if d.name not in known or d.name == "init"]
    for was in old:
        now = places.get((paths.folder_of(was.path), was.name))
        renamed = [d for d in added if kind_of_test(d) == kind_of_test(was)]
        if any(_only_grew(work, was, d) for d in ([now] if now else renamed)):
            continue
        if not _was_asked_for(work, was, now):
            yield within(now or was, Rule.TEST_BEHAVIOR, "was changed or removed", _CURE)
    for declaration in added:
        unchanged = any(
            d and pin(d) == pin(declaration) for d in (*old, work.at_merge_base(declaration))
        )
        if not unchanged and (what := _reaches_other_tests(work, declaration)):
            cure = "keep what a new test sets up inside it, and undo it in t.Cleanup"
            yield within(declaration, Rule.TEST_BEHAVIOR, what, cure)
    yield from _swapped_imports(work)


def _was_asked_for(work: Assignment, was: Declaration, now: Declaration | None) -> bool:
    asked = work.asked_about(was)
    if any(f.rule_id.startswith("togi/test-") for f in asked) or work.is_orphaned(was):
        return True  # the rules for a branch still judge the result
    if work.undoes_violations:
        original = work.at_merge_base(was)
        if pin(original) == pin(now) or (not now and not kind_of_test(was)):
            return True
    if not asked or not now or any(lost_logic(work, [was], work.tests[1])):
        return False
    rewritten = {finding.line for finding in asked if not finding.rule_id.endswith("complexity")}
    kept = Counter(kind for d in work.tests[1] for kind, _ in _comparisons(d))
    return not Counter(kind for kind, line in _comparisons(was) if line not in rewritten) - kept


def _comparisons(test: Declaration) -> Iterator[tuple[str, int]]:
    """How it compares, in terms that survive the renaming of variables."""
    for node in nodes.find(test.node, "binary_expression"):
        sign, right = nodes.sign(node), nodes.text(nodes.field(node, "right"))
        if sign in nodes.COMPARISONS and right != "nil":
            yield sign + (right if not right[:1].isalpha() else ""), test.line_of(node)


def _only_grew(work: Assignment, was: Declaration, now: Declaration) -> bool:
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
    if not all(pair == own_name or _is_witnessed(work, *pair) for pair in renames.items()):
        return False
    spare = Counter((table, tokens.tokens(row)) for table, row in new_rows)
    for table, row in old_rows:
        spelled = tokens.tokens(row)
        twins = [(table, spelled)] if spare[table, spelled] else spare
        match = next(
            (k for k in twins if spare[k] and k[0] == table and _follows(work, spelled, k[1])), None
        )
        if match is None:
            return False
        spare[match] -= 1
    return True


def _follows(work: Assignment, old: tuple[bytes, ...], new: tuple[bytes, ...]) -> bool:
    pairs = zip(old, new, strict=False)
    return len(old) == len(new) and all(a == b or _is_witnessed(work, a, b) for a, b in pairs)


def _is_witnessed(work: Assignment, old_token: bytes, new_token: bytes) -> bool:
    """Whether production code gave up the one name and took up the other."""
    old, new = (token.decode(errors="replace") for token in (old_token, new_token))
    before, after = work.production
    holders = [d for d in before if old_token in d.text and old in d.words]
    if not (old.isidentifier() and holders and new in vocabulary(after)):
        return False
    was, now = (side.package_of(holders[0]) for side in (work.old, work.new))
    return (
        not now.named(old, False)
        and not was.named(new, False)
        and (
            bool(was.named(old, False) and now.named(new, False))
            or (old not in now.production_words and new not in was.production_words)
        )
    )


def _reaches_other_tests(work: Assignment, new: Declaration) -> str:
    package, old_package = work.new.package_of(new), work.old.package_of(new)
    owner = new.name.rpartition(".")[0]
    if (
        owner
        and not kind_of_test(new)
        and any(old_package.named(owner, side) for side in (True, False))
    ):
        called = any(package.users(new.short_name, True))
        if new.short_name[0].isupper() and (
            not called or any(old_package.users(new.short_name, True))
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
            shared = (*package.named(name, False), *old_package.named(name, True))
            if any(d.keyword == "var" for d in shared) or _is_own_import(work, new, name):
                return f"sets {name}, which existing tests depend on"
    for _, call in nodes.calls(new.node) if at_start else ():
        own = package.named(call.name, False) or _is_own_import(work, new, call.receiver)
        if own or _SETS_THE_STAGE.fullmatch(call.callee):
            return f"calls {call.callee} before every existing test"
    return ""


def _is_own_import(work: Assignment, user: Declaration, name: str) -> bool:
    imported = work.new.file(user.path).imports.get(name)
    return bool(imported) and work.new.imported_folder(user.path, imported or "") is not None


def _swapped_imports(work: Assignment) -> Iterator[Finding]:
    for before, after in map(work.sides, work.files):
        if not paths.is_test(before.path) or work.names_file(before.path):
            continue
        for name, path in before.imports.items():
            if name != "_" and after.imports.get(name) != path:
                kept = {d.name for d in before.declarations}
                for user in [d for d in after.declarations if d.name in kept and name in d.words][
                    :1
                ]:
                    yield within(user, Rule.TEST_BEHAVIOR, f"now uses a different `{name}`", _CURE)
