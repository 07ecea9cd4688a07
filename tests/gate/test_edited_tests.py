"""The linter is spared the tests that an edit leaves alone in its own file, and loses nothing."""

import pytest

from tests.support.shop import ERRCHECK, FILES, TYPECHECK, UNUSED, spy

CHECKS = "".join(
    f'\tif Add({n}, 0) != {n} {{\n\t\tt.Error(errors.New("wrong"))\n\t}}\n\n' for n in range(200)
)
SOURCE = f"""package shop

import (
\t"errors"
\t"os"
\t"strings"
\t"testing"
)

func TestBig(t *testing.T) {{
\tsave()
\tt.Log(size(), os.Args)
{CHECKS}}}

func size() int {{
\treturn len(strings.Repeat("large enough to be blanked", 2))
}}

func save() {{}}

func TestSmall(t *testing.T) {{
\tt.Log(errors.New(os.Args[0]))
}}

func logf(t *testing.T, format string, args ...any) {{
\tt.Logf(format, args...)
}}

func once() int {{ return 1 }}

func TestEdited(t *testing.T) {{
\tlogf(t, "%d", once())
}}

var Last = 1
"""
CONFIG = """version: "2"
linters:
  enable: [misspell, nolintlint]
formatters:
  enable: [gofmt, gofumpt, goimports]
"""
LONE = """
func lone() int { return 2 }

func TestLone(t *testing.T) {
\tt.Log("the other user", lone())
}
"""
EDITED = 'logf(t, "%d", once())'


@pytest.fixture
def repo(world):
    return world.repo({**FILES, "one_test.go": SOURCE, ".golangci.yml": CONFIG})


def linted(repo, code):
    """The findings, and for each run of the linter whether it saw the big test's body."""
    seen = repo.world.root / "seen"
    spy(repo.world, "golangci-lint", f"[ $1 = run ] && grep -c wrong one_test.go >> {seen}")
    repo.commit()
    findings = repo.report("--gate", "lint").expect(code).json["findings"]
    placed = [(f["rule_id"].removeprefix("golangci-lint/"), f["snippet"].strip()) for f in findings]
    return placed, [count != "0" for count in seen.read_text().split()]


@pytest.mark.parametrize(
    ("old", "new", "rule", "snippet"),
    [
        (EDITED, f'{EDITED}\n\tlogf(t, "%d", "text")', "govet", 'logf(t, "%d", "text")'),
        (EDITED, f'{EDITED}\n\tos.Chdir("a")', "errcheck", 'os.Chdir("a")'),
        ("var Last = 1", "var Last = 1 // recieve", "misspell", "var Last = 1 // recieve"),
    ],
)
def test_a_finding_below_a_blanked_test_is_in_its_place(repo, old, new, rule, snippet):
    repo.replace("one_test.go", old, new)
    findings, seen = linted(repo, 1)
    assert (findings, seen[0]) == ([(rule, snippet)], False)


def test_an_edit_that_stops_naming_a_helper_with_another_user_takes_one_run(world):
    source = SOURCE.replace(EDITED, f"{EDITED}\n\tt.Log(lone())") + LONE
    repo = world.repo({"add.go": FILES["add.go"], "one_test.go": source})
    repo.replace("one_test.go", "\n\tt.Log(lone())", "")
    assert linted(repo, 0) == ([], [False])


def test_a_formatting_fault_below_a_blanked_test_is_found(repo):
    repo.replace("one_test.go", EDITED, 'logf(t,"%d",  once())')
    findings, seen = linted(repo, 1)
    assert {snippet for _, snippet in findings} == {'logf(t,"%d",  once())'}
    assert not seen[0]


def test_the_tools_own_fix_lands_in_the_right_place(repo):
    repo.replace("one_test.go", EDITED, f"{EDITED} // recieve")
    repo.commit()
    repo.togi("run", "--no-seal", "--gate", "lint").expect(6)
    assert repo.read("one_test.go") == SOURCE.replace(EDITED, f"{EDITED} // receive")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("once())", "1)", UNUSED),
        ("func save() {}", "func save() error { return nil }", ERRCHECK),
        ('\t"strings"\n', "", TYPECHECK),
        ('\t"strings"\n', '\tstrings "bytes"\n', TYPECHECK),
        ("func TestEdited", "func TestBig", TYPECHECK),
    ],
)
def test_what_an_edit_does_to_its_neighbours_is_found(repo, old, new, rule):
    repo.replace("one_test.go", old, new)
    repo.commit()
    assert set(repo.report("--gate", "lint").expect(1).findings) == {(rule, "one_test.go")}


def test_a_file_that_starts_to_be_built_is_read_whole(world):
    broken = SOURCE.replace("\tsave()", "\tmissing()")
    repo = world.repo({**FILES, "one_test.go": f"//go:build never\n\n{broken}"})
    repo.commit({"one_test.go": broken})
    assert repo.report("--gate", "lint").expect(1).findings == [(TYPECHECK, "one_test.go")]


def test_a_directive_for_the_file_is_not_blamed_for_a_blank(world):
    config = CONFIG.partition("formatters")[0]
    silenced = "//nolint:errcheck // why\n"
    silenced += SOURCE.replace("\tsave()", '\tsave()\n\tos.Chdir("a")')
    repo = world.repo({"add.go": FILES["add.go"], "one_test.go": silenced, ".golangci.yml": config})
    repo.replace("one_test.go", EDITED, f"{EDITED}\n\tt.Log(1)")
    assert linted(repo, 0) == ([], [False, True])
