"""Seeded properties of scope and fingerprints, and fuzzing of the parsers."""

import contextlib
import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from togi.errors import ToolError, UsageError
from togi.finding import Finding
from togi.git import pushes
from togi.git.change import Change
from togi.git.repository import Repository
from togi.git.store import IDENTITY
from togi.go.header import source_lines
from togi.go.tests.run import TestRun as GoTestRun
from togi.judge.declaration_diff import DeclarationDiff
from togi.judge.gates.definitions import load_gates
from togi.judge.gates.normalizers import normalize
from togi.judge.scope import Scope

NAMES = [f"F{n}" for n in range(6)]
FILES = ["a.go", "b.go", "lib/c.go"]
# Where each function lies, and how it is laid out: neither is a change to it.
layouts = st.tuples(
    st.permutations(NAMES),
    st.lists(st.sampled_from(FILES), min_size=6, max_size=6),
    st.sampled_from(["\t", "  ", "\t// note\n\t", "\n\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
edits = st.sets(st.sampled_from(NAMES))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")
    subprocess.run(["git", "init", "-q", folder], check=True)
    return Repository.find(folder, env={"PATH": "/usr/bin:/bin:/usr/local/bin", **IDENTITY})


def sources(layout, edited=()):
    order, homes, indent, newline = layout
    files = dict.fromkeys(FILES, "package p\n")
    for name, home in zip(order, homes, strict=True):
        calls = [f'old("{name}")', *(["added()"] if name in edited else []), "last()"]
        files[home] += (
            f"\nfunc {name}() {{\n" + "".join(f"{indent}{call}\n" for call in calls) + "}\n"
        )
    return {path: text.replace("\n", newline).encode() for path, text in files.items()}


def commit(repository, files):
    stream = b"commit refs/heads/x\ncommitter t <t@example.com> 0 +0000\ndata 0\ndeleteall\n"
    for path, data in files.items():
        stream += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data)
    repository.output("fast-import", "--force", "--quiet", stdin=stream)
    return repository.line("rev-parse", "x")


def findings_in(files):
    """As if a linter objected to every call."""
    return [
        Finding(
            gate="lint", rule_id="a/b", file=path, line=number, snippet=line, message=line.strip()
        )
        for path, data in files.items()
        for number, line in enumerate(source_lines(data), 1)
        if line.endswith(")")
    ]


@settings(max_examples=40)
@given(layouts, layouts, edits)
def test_only_real_edits_are_touched_and_only_their_findings_are_ours(repository, old, new, edited):
    before, after = sources(old), sources(new, edited)
    change = Change(repository, commit(repository, before), commit(repository, after))
    diff = DeclarationDiff(change)
    declared = [diff.at(change.new, f.file, f.line) for f in findings_in(after)]
    assert {d.name for d in declared if diff.is_touched(d)} == edited
    ours = Scope(change).own(findings_in(after), lambda _: findings_in(before))
    assert sorted((f.entity, f.message, f.mark) for f in ours) == [
        (n, "added()", "new") for n in sorted(edited)
    ]


lines = st.lists(
    st.sampled_from(
        [b"a\n", b"b\r\n", b"\n", b"@@ -1 +1 @@\n", b"\xff\x0c\n", b"diff --git x\n", b"-- y\n"]
    )
)


@settings(max_examples=40)
@given(lines, lines, st.booleans())
def test_hunks_leave_out_only_what_both_sides_share(repository, old, new, final_newline):
    new = [*new, b"end\n" if final_newline else b"end"]
    change = Change(
        repository, *(commit(repository, {"a é b.go": b"".join(side)}) for side in (old, new))
    )
    [hunks] = change.hunks(change.by_new_path).values()
    kept_old = [line for n, line in enumerate(old, 1) if not any(n in h.old for h in hunks)]
    kept_new = [line for n, line in enumerate(new, 1) if not any(n in h.new for h in hunks)]
    assert kept_old == kept_new


spaces = st.text(" \t\u00a0\u2003", min_size=1)


@given(st.lists(st.text("ab(\x1c", min_size=1), min_size=1), spaces, st.integers(1), st.text())
def test_a_fingerprint_follows_the_words_and_not_the_line(words, gap, line, message):
    def fingerprint(**fields):
        return Finding(
            **{"gate": "g", "rule_id": "a/b", "line": 1, "message": "", **fields}
        ).fingerprint

    plain = fingerprint(file="a/b.go", snippet=" ".join(words))
    assert plain == fingerprint(
        file="./a/x/../b.go", snippet=gap + gap.join(words), line=line, message=message
    )
    assert plain != fingerprint(file="a/b.go", snippet=" ".join(words) + "\x1c")


KEYS = st.sampled_from([
    "Issues", "Report", "Pos", "Filename", "Line", "Text", "FromLinter", "SuggestedFixes", "runs",
    "results", "message", "text", "locations", "physicalLocation", "ruleId", "findings", "file",
    "line", "rule_id", "Action", "Test", "Warnings",
])  # fmt: skip
documents = st.recursive(
    st.none() | st.integers() | st.text(max_size=4) | st.just("a/b"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=6),
).map(json.dumps)


@pytest.mark.parametrize("normalizer", ["golangci-json", "sarif", "exec", None])
@given(text=documents | st.text())
def test_a_normalizer_reads_whole_issues_or_says_that_it_cannot(normalizer, text):
    binding = load_gates()["vet"].binding
    with contextlib.suppress(ToolError):
        issues = normalize(
            binding.replace(normalizer=normalizer or binding.normalizer), text
        ).issues
        assert all(isinstance(issue.line, int) and "/" in issue.rule_id for issue in issues)


hook_words = st.sampled_from(
    [b"refs/heads/x", b"(delete)", b"0" * 40, b"1" * 40, b"0" * 64, b"\n", b"\xff", b"\0"]
)


@given(st.lists(hook_words).map(b" ".join) | st.binary())
def test_hook_input_that_names_no_commit_is_refused_or_empty(repository, stdin):
    with contextlib.suppress(UsageError):
        assert pushes.from_git(repository, "origin", stdin) == []


@given(st.binary() | documents.map(str.encode), st.sampled_from([b"", b"\n"]))
def test_noise_around_a_tests_events_changes_nothing(noise, end):
    events = [{"Action": action, "Package": "p", "Test": "TestA"} for action in ("run", "pass")]
    clean, noisy = GoTestRun(), GoTestRun()
    lines = [json.dumps(event).encode() for event in events]
    clean.read(b"\n".join(lines))
    noisy.read(b"\n".join([noise, lines[0], noise, lines[1], noise]) + end)
    assert len(clean.passed) == 1
    assert noisy.passed == clean.passed
