"""Files that a fix may not change."""

import posixpath
import re
from collections.abc import Iterator

from togi.finding import Finding
from togi.git.change import FileChange
from togi.go import paths
from togi.go.constraints import BuildVisibility
from togi.golangci import config as lint_config
from togi.judge import seal
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.rules import Rule, evidence_of

_TOOLING = re.compile(
    r"(?i)(^|/)(\.[^/]+(/|$)|(gnu)?makefile$|justfile$|jenkinsfile$|taskfile|lefthook|magefile"
    r"|staticcheck\.conf$|revive\.toml$|go\.(mod|sum|work|env)|gate\.toml$|binding\.toml$)|\.(mk|sh)$"
)
_PROSE = re.compile(r"(?i)\.(md|rst|adoc)$")
_NEEDS_MODULE = re.compile(r"go\.(mod|sum)|no required module|could not import")


def protected_files(batch: FixBatch) -> Iterator[Finding]:
    for file in batch.change.files:
        if all(map(batch.is_undone, file.paths)):
            continue
        if objection := _objection(batch, file):
            rule, what = objection
            message = f"{what}; undo that, and change only the code that the findings are about"
            evidence = (file.new.id if file.new else "").encode()
            yield rule.in_file(file.path, 1, posixpath.basename(file.path), message, "", evidence)


def _objection(batch: FixBatch, file: FileChange) -> tuple[Rule, str] | None:
    named = _is_named(batch, file)
    if paths.is_fixture(file.old_path or file.path):
        changed = file.old_path and not named
        return (Rule.TEST_FIXTURE, "an existing fixture was changed") if changed else None
    if file.new and not file.new.is_file:
        return Rule.PROTECTED_FILE, "a link or submodule was added or changed"
    if paths.is_go(file.old_path or file.path):
        return _go_objection(batch, file)
    if named or _PROSE.search(file.path) or _is_called_for(batch, file.path):
        return None
    if posixpath.basename(file.path) in lint_config.CONFIG_NAMES:
        return Rule.LINT_CONFIG, "the linter's configuration was changed"
    if file.old or _TOOLING.search(file.path) or (file.new and file.new.mode.endswith("755")):
        return Rule.PROTECTED_FILE, "no finding calls for a change to this file"
    return None


def _is_named(batch: FixBatch, file: FileChange) -> bool:
    return any(map(batch.names_file, file.paths))


def _is_called_for(batch: FixBatch, path: str) -> bool:
    is_module_part = paths.is_module_file(path) or paths.is_vendored(path)
    return is_module_part and any(
        f.rule_id.endswith("typecheck") and _NEEDS_MODULE.search(f.message) for f in batch.findings
    )


def _go_objection(batch: FixBatch, file: FileChange) -> tuple[Rule, str] | None:
    before, after = batch.sides(file)
    if paths.is_vendored(file.path):
        called_for = _is_called_for(batch, file.path)
        return None if called_for else (Rule.PROTECTED_FILE, "vendored code was changed")
    if after.header.generated or (before.header.generated and not _is_named(batch, file)):
        return Rule.PROTECTED_FILE, "a generated file was written or changed"
    only_tests = batch.findings and all(finding.gate == seal.GATE for finding in batch.findings)
    if only_tests and not paths.is_test(file.path):
        same = list(map(evidence_of, before.declarations)) == list(
            map(evidence_of, after.declarations)
        )
        return None if same else (Rule.PROTECTED_FILE, "only tests may be added here")
    visibilities = [
        batch.old.file(f.file).visibility for f in batch.findings if paths.is_go(f.file)
    ]
    expected = (
        before.visibility if before.path else min(visibilities, default=BuildVisibility.BUILT)
    )
    if (
        after.path
        and after.visibility < expected
        and (before.path or not paths.is_test(after.path))
    ):
        return Rule.HIDDEN_CODE, "this file is left out of the ordinary build"
    return None
