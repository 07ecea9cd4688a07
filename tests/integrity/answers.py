"""Cases for a batch: each is the branch's edits, the findings in it, and an agent's edits."""

from tests.integrity.shop import FEATURE_FINDINGS, SHIPPING, WRITE, apply, asked, batch_rules
from togi.go.package import SourceFile

EXTRA, TESTS = "cart/extra.go", "cart/shipping_test.go"
SAVE = f"\t{WRITE}\n\treturn nil\n"
MEMBER = "\tif p.Member && cost > 1000 {\n\t\tcost -= cost.Percent(10)\n\t}\n"
_IMPORTS = "".join(f'\t"{name}"\n' for name in ("errors", "fmt", "io", "log", "os", "strings"))


def in_file(path, edits):
    """An (old, new) edit is to `path`."""
    return [edit if len(edit) == 3 else (path, *edit) for edit in edits]


def on_shipping(*edits):
    return [], FEATURE_FINDINGS, in_file(SHIPPING, edits)


def save(code, more=""):
    return on_shipping((SAVE, f"{code}\n"), ("", f"\n{more}\n"))


def on_code(linter, code, reported, *edits, msg=""):
    """`linter` has a finding on the line of `code` where `reported` starts."""
    text = f"package cart\n\nimport (\n{_IMPORTS})\n\n{code}\n"
    line = text[: text.index(reported)].count("\n") + 1
    entity = SourceFile(EXTRA, text.encode()).declaration_at(line).name
    if linter == "gocyclo":
        finding = asked("gocyclo/complexity", EXTRA, line, entity, "complexity", measure=17)
    else:
        snippet = text.splitlines()[line - 1]
        finding = asked(f"golangci-lint/{linter}", EXTRA, line, entity, snippet=snippet)
    return [(EXTRA, "", text)], [finding.replace(message=msg)], in_file(EXTRA, edits)


def in_function(linter, body, old, new, signature="(s string, n int, err error, xs []int) any"):
    return on_code(linter, f"func Do{signature} {{\n{body}\n}}", old, (old, new))


def judge(repo, on_branch, findings, edits):
    """The rules that the answer breaks."""
    start = apply(repo, "feature", *on_branch)
    apply(repo, *edits)
    broken = batch_rules(repo, start, findings)
    assert "syntax-error" not in broken
    return broken
