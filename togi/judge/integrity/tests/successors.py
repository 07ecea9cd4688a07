"""Finds the tests that took over from a test whose name is gone."""

import functools
import re

from togi.go import paths, tokens
from togi.go.declarations import Declaration, words_in
from togi.go.tests.flow import CheckAnalysis
from togi.go.tests.functions import kind_of_test
from togi.judge.integrity.comparison import Comparison, fraction_kept, similarity
from togi.judge.integrity.tests.code_under_test import (
    functions_under_test,
    with_callees,
    with_helpers,
)

_CANDIDATE_LIMIT = 300


class TestSuccessors:
    def __init__(self, comparison: Comparison, after: CheckAnalysis) -> None:
        self.comparison = comparison
        self.after = after

    @functools.cached_property
    def _new_declarations(self) -> dict[str, list[Declaration]]:
        """The new and changed declarations of all test files, by name."""
        found: dict[str, list[Declaration]] = {}
        for files in self.comparison.by_folder.values():
            for declaration in self.comparison.differing(self.comparison.test_files(files))[1]:
                found.setdefault(declaration.short_name, []).append(declaration)
        return found

    def _runs(self, declaration: Declaration, like: Declaration) -> bool:
        """Whether `go test` runs a declaration wherever it ran the old test `like`."""
        old, new = self.comparison.old, self.comparison.new
        is_hidden = new.file(declaration.path).visibility < old.file(like.path).visibility
        if is_hidden or not paths.is_test(declaration.path):
            return False
        kind, package = kind_of_test(declaration), new.package_of(declaration)
        if kind == "Suite":
            suite = declaration.name.partition(".")[0]
            return any(
                "." not in user.name and user.name != "_" for user in package.tests.users(suite)
            )
        if kind:
            return kind != "Benchmark"
        kept_alive = re.compile(
            rb"_ = (\w+\.)?%s\b(?!\()" % re.escape(declaration.short_name.encode())
        )
        users = package.tests.users(declaration.short_name)
        return any(not kept_alive.search(user.text) for user in users)

    def renamed(self, test: Declaration, nearby: list[Declaration]) -> Declaration | None:
        """The same test under another name or in another package."""
        body = test.tokens[2:]
        namesakes = self._new_declarations.get(test.short_name, [])
        old_package = self.comparison.old.package_of(test)
        fresh = [d for d in nearby if d.is_function and not old_package.tests.named(d.short_name)]
        close = [d for d in fresh if 0.5 < len(d.text) / len(test.text) < 2][:_CANDIDATE_LIMIT]
        scored = [
            (similarity(body, d.tokens[2:]) + 0.3 * (d in namesakes), d)
            for d in (*namesakes, *close)
        ]
        for score, candidate in sorted(scored, key=lambda pair: -pair[0]):
            if (
                score >= 0.7
                and self._runs(candidate, test)
                and self._tests_same_code(test, candidate)
            ):
                return candidate
        return None

    def _tests_same_code(self, test: Declaration, successor: Declaration) -> bool:
        wanted = functions_under_test(self.comparison.old, test)
        package = self.comparison.new.package_of(test)
        remaining = {name for name in wanted if package.production.named(name)}
        used = words_in(with_helpers(self.comparison.new, successor))
        return remaining != wanted or not wanted or bool(remaining & used)

    def cover(self, test: Declaration, nearby: list[Declaration]) -> bool:
        """Whether tests that the change wrote or extended now cover the same code as this test."""
        old, new = self.comparison.old, self.comparison.new
        twins = new.package_of(test).tests.declarations
        body = test.tokens[2:]
        if any(
            abs(len(d.text) - len(test.text)) < 60 and d.tokens[2:] == body and self._runs(d, test)
            for d in twins
        ):
            return True  # it was a duplicate
        elsewhere = [d for group in self._new_declarations.values() for d in group]
        wanted, values = functions_under_test(old, test), _values(test)
        for candidates in (nearby, elsewhere[:_CANDIDATE_LIMIT]):
            successors = [d for d in candidates if self._runs(d, test) and self._can_fail(d)]
            used = words_in(d for successor in successors for d in with_helpers(new, successor))
            gained = set().union(*(self._gained(successor) for successor in successors))
            present = set().union(*map(_values, successors))
            # A private function may now be tested through its caller.
            reached = with_callees(new.package_of(test), used)
            if successors and fraction_kept(wanted, reached) >= 0.5:
                fresh = fraction_kept(wanted, used) >= 0.5 and any(
                    not old.namesakes(successor) and (wanted & successor.words or not wanted)
                    for successor in successors
                )
                if fresh and (wanted or fraction_kept(test.words, used) >= 0.7):
                    return True
                if gained & values and fraction_kept(values, present) >= 0.5:
                    return True
        return False

    def _can_fail(self, declaration: Declaration) -> bool:
        """Data, and a function that returns a value, may feed a check and so count too."""
        if not declaration.is_function or re.match(rb"[^{]*\) [^{]+\{", declaration.text):
            return True
        return kind_of_test(declaration) == "Example" or bool(self.after.of(declaration).checks)

    def _gained(self, declaration: Declaration) -> set[bytes]:
        former = self.comparison.old.namesakes(declaration)
        return _values(declaration).difference(*map(_values, former))


def _values(declaration: Declaration) -> set[bytes]:
    """A test's inputs and expected values: its literals, except for failure messages."""
    text = re.sub(rb'\.(?:Errorf?|Fatalf?|Logf?|Run)\("(?:\\.|[^"\\\n])*"', b"(", declaration.text)
    return tokens.literals(text)
