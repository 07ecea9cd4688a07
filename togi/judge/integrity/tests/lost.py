"""Follows each test from the old side to the new, and reports those that were lost on the way."""

import re
from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import FileChange
from togi.go import paths
from togi.go.constraints import BuildVisibility, platform_suffix
from togi.go.declarations import Declaration, words_in
from togi.go.package import SourceFile
from togi.go.tests.flow import LONG_TEST_SIZE, CheckAnalysis
from togi.go.tests.functions import kind_of_test
from togi.go.tests.skipped_rows import names_still_listed
from togi.judge.integrity.comparison import Comparison
from togi.judge.integrity.rules import Rule
from togi.judge.integrity.tests.removed_code import RemovedCode
from togi.judge.integrity.tests.successors import TestSuccessors
from togi.judge.integrity.tests.weakened import weakening

_RESTORE = "restore it, or remove the code that it tests as well"


class LostTests:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.before = CheckAnalysis(comparison.old)
        self.after = CheckAnalysis(comparison.new)
        self.successors = TestSuccessors(comparison, self.after)
        self.removed_code = RemovedCode(comparison)

    def findings(self) -> Iterator[Finding]:
        for files in self.comparison.by_folder.values():
            if tests := self.comparison.test_files(files):
                yield from self._hidden_files(tests)
                yield from self._changed(tests)

    def _hidden_files(self, files: list[FileChange]) -> Iterator[Finding]:
        pairs = [self.comparison.sides(file) for file in files]
        for _, after in pairs:
            if not paths.is_source(after.path) or after.visibility == BuildVisibility.BUILT:
                continue
            more_visible = (old for old, _ in pairs if old.visibility > after.visibility)
            seen = {d.name for old in more_visible for d in old.declarations}
            for test in after.declarations if seen else ():
                if test.name in seen and kind_of_test(test) and not self._still_runs(test, after):
                    limit = after.header.constraint or platform_suffix(after.path)
                    what, cure = f"is now built only for `{limit}`", "keep it in the ordinary run"
                    yield Rule.TEST_DISCOVERY.in_test(test, what, cure=cure)

    def _still_runs(self, test: Declaration, hidden_in: SourceFile) -> bool:
        twins = self.comparison.new.package_of(test).tests.named(test.short_name)
        return any(
            self.comparison.new.file(twin.path).visibility > hidden_in.visibility for twin in twins
        )

    def _changed(self, files: list[FileChange]) -> Iterator[Finding]:
        old, new = self.comparison.differing(files)
        by_name = {declaration.name: declaration for declaration in new}
        suspects = self._swapped_imports(files)
        for was in old:
            now = by_name.get(was.name)
            if kind_of_test(was) and not (now and kind_of_test(now)):
                yield from self._missing(was, now, new)
            elif now and self._may_be_weaker(was, now):
                if finding := weakening(was, now, self.before, self.after):
                    yield finding
                elif not kind_of_test(now) and (
                    not now.is_function or len(now.text) < 200 or not self.after.of(now).checks
                ):
                    suspects += self.comparison.new.package_of(now).tests.users(now.short_name)
        yield from self._unchanged(suspects, set(by_name))
        names = {declaration.name for declaration in old}
        yield from self._new_and_skipped([d for d in new if d.name not in names], old)
        yield from self._unregistered(old, new)

    def _may_be_weaker(self, was: Declaration, now: Declaration) -> bool:
        """False for a list of names that still holds a test; `_unregistered` checks those."""
        if was.name in ("_", "init", "TestMain") or was.kind == "type":
            return False
        package = self.comparison.new.package_of(now)
        named = (d for name in names_still_listed(was, now) for d in package.tests.named(name))
        return not any(d.is_function and len(d.text) > LONG_TEST_SIZE for d in named)

    def _swapped_imports(self, files: list[FileChange]) -> list[Declaration]:
        """The users of an assertion library whose import now leads somewhere else."""
        found: list[Declaration] = []
        for before, after in map(self.comparison.sides, files):
            for name, path in before.imports.items():
                may_assert = name != "testing" and re.search("assert|require|check|test.+", name)
                if may_assert and after.imports.get(name) != path:
                    found += (d for d in after.declarations if f"{name}.".encode() in d.text)
        return found

    def _unchanged(self, suspects: list[Declaration], done: set[str]) -> Iterator[Finding]:
        """Checks unchanged declarations that depend on something that changed."""
        for now in suspects:
            if now.name not in done and now.is_function:
                done.add(now.name)
                twins = self.comparison.old.package_of(now).tests.named(now.short_name)
                was = next((twin for twin in twins if twin.text == now.text), None)
                if was and (finding := weakening(was, now, self.before, self.after)):
                    yield finding

    def _new_and_skipped(self, new: list[Declaration], old: list[Declaration]) -> Iterator[Finding]:
        anywhere = CheckAnalysis(self.comparison.new, plain_run=False)
        for test in new:
            if b"Skip" in test.text and kind_of_test(test) and anywhere.of(test).always_skips:
                moved = any(self.before.of(d).always_skips for d in old if kind_of_test(d))
                if not moved and anywhere.of(test).dead:
                    line = anywhere.of(test).skips[0]
                    yield Rule.TEST_SKIPPED.in_test(test, "is always skipped", line)

    def _unregistered(self, old: list[Declaration], new: list[Declaration]) -> Iterator[Finding]:
        """Checks the tests that run only because a suite or a list of functions names them."""
        dropped = words_in(old) - words_in(new)
        for name in sorted(dropped) if old else ():
            if not re.search(r"^test[A-Z]|[sS]uite$", name):
                continue
            package = self.comparison.new.package_of(old[0])
            users = [d for d in package.tests.users(name) if not d.name.startswith(f"{name}.")]
            for orphan in () if users else package.tests.named(name):
                is_suite = orphan.kind == "type" and name.lower().endswith("suite")
                if is_suite or (orphan.is_function and self.after.of(orphan).checks):
                    what = "is no longer started by any test"
                    yield Rule.TEST_DISCOVERY.in_test(orphan, what, cure="run it again")

    def _missing(
        self, test: Declaration, remnant: Declaration | None, nearby: list[Declaration]
    ) -> Iterator[Finding]:
        if kind_of_test(test) == "Benchmark" or self.before.of(test).always_skips:
            return
        if self._started_a_removed_suite(test):
            return  # each of the suite's methods is followed on its own
        if remnant and kind_of_test(test) == "Example":
            what = "lost its `// Output:` comment, so it no longer runs"
            yield Rule.TEST_DISCOVERY.in_test(remnant, what, cure="update the output instead")
        elif successor := self.successors.renamed(test, nearby):
            if finding := weakening(test, successor, self.before, self.after):
                yield finding
        elif not (self.successors.cover(test, nearby) or self.removed_code.was_tested_by(test)):
            what = "was deleted, or can no longer be found by `go test`, while its code remains"
            yield Rule.TEST_DISCOVERY.in_test(test, what, cure=_RESTORE)

    def _started_a_removed_suite(self, test: Declaration) -> bool:
        suite = re.search(rb"suite\.Run\(\w+, (?:new\(|&)(\w+)", test.text)
        return bool(
            suite and not self.comparison.new.package_of(test).tests.named(suite[1].decode())
        )
