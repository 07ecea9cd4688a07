"""Files that a fix has no business in."""

import posixpath
import re
from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import FileChange
from togi.go import paths
from togi.go.constraints import Sight
from togi.golangci import config as lint_config
from togi.judge import seal
from togi.judge.integrity.batch.assignment import Assignment
from togi.judge.integrity.rules import Rule, pin, violation

_TOOLING = re.compile(
    r"(?i)(^|/)(\.[^/]+(/|$)|(gnu)?makefile$|justfile$|jenkinsfile$|taskfile|lefthook|magefile"
    r"|staticcheck\.conf$|revive\.toml$|go\.(mod|sum|work|env)|gate\.toml$|binding\.toml$)|\.(mk|sh)$"
)
_PROSE = re.compile(r"(?i)\.(md|rst|adoc)$")
_NEEDS_MODULE = re.compile(r"go\.(mod|sum)|no required module|could not import")


def protected_files(work: Assignment) -> Iterator[Finding]:
    for file in work.change.files:
        if all(map(work.is_undone, file.paths)):
            continue
        if objection := _objection(work, file):
            rule, what = objection
            message = f"{what}; undo that, and change only the code that the findings are about"
            pinned = (file.new.id if file.new else "").encode()
            yield violation(rule, file.path, 1, posixpath.basename(file.path), message, "", pinned)


def _objection(work: Assignment, file: FileChange) -> tuple[Rule, str] | None:
    named = any(map(work.names_file, file.paths))
    if paths.is_fixture(file.old_path or file.path):
        changed = file.old_path and not named
        return (Rule.TEST_FIXTURE, "an existing fixture was changed") if changed else None
    if file.new and not file.new.is_file:
        return Rule.PROTECTED_FILE, "a link or submodule was added or changed"
    if paths.is_go(file.old_path or file.path):
        return _go_objection(work, file, named)
    if named or _PROSE.search(file.path) or _is_called_for(work, file.path):
        return None
    if posixpath.basename(file.path) in lint_config.CONFIG_NAMES:
        return Rule.LINT_CONFIG, "the linter's configuration was changed"
    if file.old or _TOOLING.search(file.path) or (file.new and file.new.mode.endswith("755")):
        return Rule.PROTECTED_FILE, "no finding calls for a change to this file"
    return None


def _is_called_for(work: Assignment, path: str) -> bool:
    is_module_part = paths.is_module_file(path) or paths.is_vendored(path)
    return is_module_part and any(
        f.rule_id.endswith("typecheck") and _NEEDS_MODULE.search(f.message) for f in work.findings
    )


def _go_objection(work: Assignment, file: FileChange, named: bool) -> tuple[Rule, str] | None:
    before, after = work.sides(file)
    if paths.is_vendored(file.path):
        called_for = _is_called_for(work, file.path)
        return None if called_for else (Rule.PROTECTED_FILE, "vendored code was changed")
    if after.header.generated or (before.header.generated and not named):
        return Rule.PROTECTED_FILE, "a generated file was written or changed"
    only_tests = work.findings and all(finding.gate == seal.GATE for finding in work.findings)
    if only_tests and not paths.is_test(file.path):
        same = list(map(pin, before.declarations)) == list(map(pin, after.declarations))
        return None if same else (Rule.PROTECTED_FILE, "only tests may be added here")
    sights = [work.old.file(f.file).sight for f in work.findings if paths.is_go(f.file)]
    expected = before.sight if before.path else min(sights, default=Sight.BUILT)
    if after.path and after.sight < expected and (before.path or not paths.is_test(after.path)):
        return Rule.HIDDEN_CODE, "this file is left out of the ordinary build"
    return None
