"""Where the work of a test went, once no test of its name is left."""

import functools
import re

from togi.go import paths, tokens
from togi.go.outline import Declaration, vocabulary
from togi.go.tests.flow import Profiles
from togi.go.tests.functions import kind_of_test
from togi.judge.integrity.comparison import Comparison, likeness, share_kept
from togi.judge.integrity.tests import subjects

_CANDIDATE_LIMIT = 300


class Heirs:
    def __init__(self, comparison: Comparison, after: Profiles) -> None:
        self.comparison = comparison
        self.after = after

    @functools.cached_property
    def _arrivals(self) -> dict[str, list[Declaration]]:
        """Every new or changed declaration of a test file, by name. Read only if a test is gone."""
        found: dict[str, list[Declaration]] = {}
        for files in self.comparison.by_folder.values():
            for declaration in self.comparison.differing(self.comparison.test_files(files))[1]:
                found.setdefault(declaration.short_name, []).append(declaration)
        return found

    def _runs(self, declaration: Declaration, like: Declaration) -> bool:
        old, new = self.comparison.old, self.comparison.new
        if (
            not paths.is_test(declaration.path)
            or new.file(declaration.path).sight < old.file(like.path).sight
        ):
            return False
        kind, package = kind_of_test(declaration), new.package_of(declaration)
        if kind == "Suite":
            suite = declaration.name.partition(".")[0]
            return any(
                "." not in user.name and user.name != "_" for user in package.users(suite, True)
            )
        if kind:
            return kind != "Benchmark"
        kept_alive = re.compile(
            rb"_ = (\w+\.)?%s\b(?!\()" % re.escape(declaration.short_name.encode())
        )
        users = package.users(declaration.short_name, True)
        return any(not kept_alive.search(user.text) for user in users)

    def of(self, test: Declaration, nearby: list[Declaration]) -> Declaration | None:
        """The same test under another name or in another package."""
        body = test.tokens[2:]
        namesakes = self._arrivals.get(test.short_name, [])
        old_package = self.comparison.old.package_of(test)
        fresh = [d for d in nearby if d.is_function and not old_package.named(d.short_name, True)]
        close = [d for d in fresh if 0.5 < len(d.text) / len(test.text) < 2][:_CANDIDATE_LIMIT]
        scored = [
            (likeness(body, d.tokens[2:]) + 0.3 * (d in namesakes), d) for d in (*namesakes, *close)
        ]
        for score, candidate in sorted(scored, key=lambda pair: -pair[0]):
            if (
                score >= 0.7
                and self._runs(candidate, test)
                and self._shares_subject(test, candidate)
            ):
                return candidate
        return None

    def _shares_subject(self, test: Declaration, heir: Declaration) -> bool:
        wanted = subjects.subjects(self.comparison.old, test)
        package = self.comparison.new.package_of(test)
        remaining = {name for name in wanted if package.named(name, False)}
        used = vocabulary(subjects.with_helpers(self.comparison.new, heir))
        return remaining != wanted or not wanted or bool(remaining & used)

    def absorb(self, test: Declaration, nearby: list[Declaration]) -> bool:
        """Whether tests that the change wrote or extended now do this one's work."""
        old, new = self.comparison.old, self.comparison.new
        twins = (d for source in new.package_of(test).tests for d in source.declarations)
        body = test.tokens[2:]
        if any(
            abs(len(d.text) - len(test.text)) < 60 and d.tokens[2:] == body and self._runs(d, test)
            for d in twins
        ):
            return True  # it was a duplicate
        elsewhere = [d for group in self._arrivals.values() for d in group][:_CANDIDATE_LIMIT]
        wanted, values = subjects.subjects(old, test), _values(test)
        for candidates in (nearby, elsewhere):
            heirs = [d for d in candidates if self._runs(d, test) and self._can_fail(d)]
            used = vocabulary(d for heir in heirs for d in subjects.with_helpers(new, heir))
            gained = set().union(*(self._gained(heir) for heir in heirs))
            present = set().union(*map(_values, heirs))
            # A private function may now be tested through its caller.
            reached = subjects.with_callees(new.package_of(test), used)
            if heirs and share_kept(wanted, reached) >= 0.5:
                fresh = share_kept(wanted, used) >= 0.5 and any(
                    not old.namesakes(heir) and (wanted & heir.words or not wanted)
                    for heir in heirs
                )
                if (fresh and wanted) or (gained & values and share_kept(values, present) >= 0.5):
                    return True
                if fresh and share_kept(test.words, used) >= 0.7:
                    return True
        return False

    def _can_fail(self, declaration: Declaration) -> bool:
        is_data = not declaration.is_function or bool(
            re.match(rb"[^{]*\) [^{]+\{", declaration.text)
        )
        return (
            is_data
            or kind_of_test(declaration) == "Example"
            or bool(self.after.of(declaration).checks)
        )

    def _gained(self, declaration: Declaration) -> set[bytes]:
        former = self.comparison.old.namesakes(declaration)
        return _values(declaration).difference(*map(_values, former))


def _values(declaration: Declaration) -> set[bytes]:
    """Its inputs and expected values: the literals, but for the wording of failures."""
    text = re.sub(rb'\.(?:Errorf?|Fatalf?|Logf?|Run)\("(?:\\.|[^"\\\n])*"', b"(", declaration.text)
    return tokens.literals(text)
