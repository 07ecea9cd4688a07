"""Follows each test from the old side to the new, and reports those that were lost on the way."""

import functools
import re
from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import FileChange
from togi.go import paths
from togi.go.constraints import Sight
from togi.go.outline import Declaration
from togi.go.sources import Source
from togi.go.test_flow import Profiles
from togi.go.test_functions import kind_of_test
from togi.judge.integrity import subjects
from togi.judge.integrity.comparison import Comparison, likeness, share_kept
from togi.judge.integrity.rules import Rule
from togi.judge.integrity.weakened_tests import about, weakening

_RESTORE = "restore it, or remove the code that it tests as well"
_CANDIDATE_LIMIT = 300


def is_test_code(source: Source) -> bool:
    """A test file, or a helper package's file."""
    return paths.is_test(source.path) or "testing" in source.imports.values()


class LostTests:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.before = Profiles(comparison.old)
        self.after = Profiles(comparison.new)
        self.removals = subjects.Removals(comparison)

    def findings(self) -> Iterator[Finding]:
        for files in self.comparison.by_folder.values():
            if tests := self._test_files(files):
                yield from self._hidden_files(tests)
                yield from self._changed(tests)

    def _test_files(self, files: list[FileChange]) -> list[FileChange]:
        return [
            file
            for file in files
            if any(map(is_test_code, sides := self.comparison.sides(file)))
            and not sides[0].header.generated
        ]

    @functools.cached_property
    def _arrivals(self) -> dict[str, list[Declaration]]:
        """Every new or changed declaration of a test file, by name. Read only if a test is gone."""
        found: dict[str, list[Declaration]] = {}
        for files in self.comparison.by_folder.values():
            for declaration in self.comparison.differing(self._test_files(files))[1]:
                found.setdefault(declaration.short_name, []).append(declaration)
        return found

    def _hidden_files(self, files: list[FileChange]) -> Iterator[Finding]:
        pairs = [self.comparison.sides(file) for file in files]
        for _, after in pairs:
            if not paths.is_source(after.path) or after.sight == Sight.BUILT:
                continue
            seen = {d.name for old, _ in pairs if old.sight > after.sight for d in old.declarations}
            for test in after.declarations if seen else ():
                if test.name in seen and kind_of_test(test) and not self._still_runs(test, after):
                    limit = after.header.constraint or paths.platform_suffix(after.path)
                    what = f"is now built only for `{limit}`"
                    yield about(test, Rule.TEST_DISCOVERY, what, cure="keep it in the ordinary run")

    def _still_runs(self, test: Declaration, hidden_in: Source) -> bool:
        twins = self.comparison.new.package_of(test).named(test.short_name, True)
        return any(self.comparison.new.file(twin.path).sight > hidden_in.sight for twin in twins)

    def _changed(self, files: list[FileChange]) -> Iterator[Finding]:
        old, new = self.comparison.differing(files)
        by_name = {declaration.name: declaration for declaration in new}
        suspects = self._swapped_imports(files)
        for was in old:
            now = by_name.get(was.name)
            if kind_of_test(was) and not (now and kind_of_test(now)):
                yield from self._missing(was, now, new)
            elif now and was.name not in ("_", "init", "TestMain") and was.keyword != "type":
                if finding := weakening(was, now, self.before, self.after):
                    yield finding
                elif not kind_of_test(now) and (
                    not now.is_function or len(now.text) < 200 or not self.after.of(now).checks
                ):
                    suspects += self.comparison.new.package_of(now).users(now.short_name, True)
        yield from self._unchanged(suspects, set(by_name))
        names = {declaration.name for declaration in old}
        yield from self._born_skipped([d for d in new if d.name not in names], old)
        yield from self._unregistered(old, new)

    def _swapped_imports(self, files: list[FileChange]) -> list[Declaration]:
        """The users of a name that now stands for something in this repository."""
        found: list[Declaration] = []
        for before, after in map(self.comparison.sides, files):
            for name, path in before.imports.items():
                now = after.imports.get(name)
                if (
                    now != path
                    and re.search("assert|require|check|test.+", name)
                    and name != "testing"
                ):
                    found += (d for d in after.declarations if f"{name}.".encode() in d.text)
        return found

    def _unchanged(self, suspects: list[Declaration], done: set[str]) -> Iterator[Finding]:
        """Declarations whose own text is the same, but that lean on something that changed."""
        for now in suspects:
            if now.name not in done and now.is_function:
                done.add(now.name)
                twins = self.comparison.old.package_of(now).named(now.short_name, True)
                was = next((twin for twin in twins if twin.text == now.text), None)
                if was and (finding := weakening(was, now, self.before, self.after)):
                    yield finding

    def _born_skipped(self, new: list[Declaration], old: list[Declaration]) -> Iterator[Finding]:
        anywhere = Profiles(self.comparison.new, plain_run=False)
        for test in new:
            if b"Skip" in test.text and kind_of_test(test) and anywhere.of(test).always_skips:
                moved = any(self.before.of(d).always_skips for d in old if kind_of_test(d))
                if not moved and anywhere.of(test).dead:
                    line = anywhere.of(test).skips[0]
                    yield about(test, Rule.TEST_SKIPPED, "is always skipped", line)

    def _unregistered(self, old: list[Declaration], new: list[Declaration]) -> Iterator[Finding]:
        """Tests that run only because other code names them: suites, and lists of functions."""
        dropped = subjects.vocabulary(old) - subjects.vocabulary(new)
        for name in sorted(dropped) if old else ():
            if not re.search(r"^test[A-Z]|[sS]uite$", name):
                continue
            package = self.comparison.new.package_of(old[0])
            users = [d for d in package.users(name, True) if not d.name.startswith(f"{name}.")]
            for orphan in () if users else package.named(name, True):
                is_suite = orphan.keyword == "type" and name.lower().endswith("suite")
                if is_suite or (orphan.is_function and self.after.of(orphan).checks):
                    what = "is no longer started by any test"
                    yield about(orphan, Rule.TEST_DISCOVERY, what, cure="run it again")

    def _missing(
        self, test: Declaration, remnant: Declaration | None, nearby: list[Declaration]
    ) -> Iterator[Finding]:
        if kind_of_test(test) == "Benchmark" or self.before.of(test).always_skips:
            return
        if self._started_a_dissolved_suite(test):
            return  # each of the suite's methods is followed on its own
        if remnant and kind_of_test(test) == "Example":
            what = "lost its `// Output:` comment, so it no longer runs"
            yield about(remnant, Rule.TEST_DISCOVERY, what, cure="update the output instead")
        elif heir := self._heir(test, nearby):
            if finding := weakening(test, heir, self.before, self.after):
                yield finding
        elif not (self._is_absorbed(test, nearby) or self.removals.explain(test)):
            what = "was deleted, or can no longer be found by `go test`, while its code remains"
            yield about(test, Rule.TEST_DISCOVERY, what, cure=_RESTORE)

    def _started_a_dissolved_suite(self, test: Declaration) -> bool:
        suite = re.search(rb"suite\.Run\(\w+, (?:new\(|&)(\w+)", test.text)
        return bool(
            suite and not self.comparison.new.package_of(test).named(suite[1].decode(), True)
        )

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

    def _heir(self, test: Declaration, nearby: list[Declaration]) -> Declaration | None:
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
        used = subjects.vocabulary(subjects.with_helpers(self.comparison.new, heir))
        return remaining != wanted or not wanted or bool(remaining & used)

    def _is_absorbed(self, test: Declaration, nearby: list[Declaration]) -> bool:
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
            used = subjects.vocabulary(
                d for heir in heirs for d in subjects.with_helpers(new, heir)
            )
            gained = set().union(*(self._gained(heir) for heir in heirs))
            present = set().union(*map(_values, heirs))
            if heirs and share_kept(wanted, used) >= 0.5:
                fresh = any(
                    not self._former(heir) and (wanted & heir.words or not wanted) for heir in heirs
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

    def _former(self, declaration: Declaration) -> list[Declaration]:
        found = self.comparison.old.package_of(declaration).named(declaration.short_name, True)
        return [former for former in found if former.name == declaration.name]

    def _gained(self, declaration: Declaration) -> set[bytes]:
        return _values(declaration).difference(*map(_values, self._former(declaration)))


def _values(declaration: Declaration) -> set[bytes]:
    """Its inputs and expected values: the literals, but for the wording of failures."""
    text = re.sub(rb'\.(?:Errorf?|Fatalf?|Logf?|Run)\("(?:\\.|[^"\\\n])*"', b"(", declaration.text)
    return subjects.literals(text)
