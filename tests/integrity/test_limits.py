"""Code that is very deep, very long or malformed gets a verdict, or a refusal that names it."""

import sys
from contextlib import closing

import pytest

from tests.integrity.shop import FEATURE_FINDINGS, apply, batch_rules, branch_rules, opened
from togi.errors import ToolError
from togi.git.change import Change
from togi.git.repository import FILE_SIZE_LIMIT
from togi.judge.declaration_diff import DeclarationDiff

# Each gives statements that are nested about `n` levels of syntax deep around `inner`.
NESTINGS = {
    "blocks": lambda n, inner: "{\n" * (n // 2) + inner + "\n}" * (n // 2),
    "else if": lambda n, inner: "if x == 9 {\n} else " * n + f"{{\n{inner}\n}}",
    "closures": lambda n, inner: "func() {\n" * (n // 5) + inner + "\n}()" * (n // 5),
    "calls": lambda n, inner: f"{inner}\nx = {'f(' * (n // 2)}x{')' * (n // 2)}",
    "negations": lambda n, inner: f"if {'!' * n}ok {{\n{inner}\n}}",
    "conjunction": lambda n, inner: f"if ok{' && x > 7' * n} {{\n{inner}\n}}",
    "literals": lambda n, inner: f"{inner}\n_ = {'[]any{' * (n // 3)}nil{'}' * (n // 3)}",
}
DEEP, TOO_DEEP = 450, 3000
CHECK = "if x != 1 {\nt.Fatal()\n}"
HANDLED = "if err := save(); err != nil {\nreturn err\n}"


def write_test(body):
    text = f'package money\n\nimport "testing"\n\nfunc TestDeep(t *testing.T) {{\n{body}\n}}\n'
    return [("money/deep_test.go", "", None), ("money/deep_test.go", "", text)]


def write_code(body):
    text = f"package money\n\nfunc deep() error {{\n{body}\nreturn nil\n}}\n"
    return [("money/deep.go", "", None), ("money/deep.go", "", text)]


def weaken(shop, nest):
    base = apply(shop, *write_test(nest(CHECK)))
    apply(shop, *write_test(nest(CHECK.replace("Fatal", "Log"))))
    return shop.report("--gate", "integrity", "--base", base)


@pytest.mark.parametrize("kind", NESTINGS)
def test_a_deep_test_is_judged(shop, kind):
    outcome = weaken(shop, lambda inner: NESTINGS[kind](DEEP, inner)).expect(2)
    assert outcome.findings == [("togi/test-assertions", "money/deep_test.go")]


@pytest.mark.parametrize("kind", NESTINGS)
def test_a_test_that_is_too_deep_is_refused_by_name(shop, kind):
    outcome = weaken(shop, lambda inner: NESTINGS[kind](TOO_DEEP, inner)).expect(4)
    assert "money/deep_test.go:5: TestDeep is nested more than 500 levels" in outcome.output


def test_a_long_sum_is_not_nesting(shop):
    outcome = weaken(shop, lambda inner: f'_ = "a"{" + s" * TOO_DEEP}\n{inner}').expect(2)
    assert outcome.findings == [("togi/test-assertions", "money/deep_test.go")]


def test_a_chain_of_deep_helpers_is_judged(shop):
    helpers = "".join(
        f"\nfunc step{n}(t *testing.T) {{\n{NESTINGS['else if'](DEEP, f'step{n + 1}(t)')}\n}}\n"
        for n in range(20)
    )
    apply(shop, ("money/steps_test.go", "", f"package money\n{helpers}"))
    base = apply(shop, *write_test("step0(t)"))
    apply(shop, *write_test("t.Skip()\nstep0(t)"))
    outcome = shop.report("--gate", "integrity", "--base", base).expect(2)
    assert outcome.findings == [("togi/test-skipped", "money/deep_test.go")]


@pytest.mark.parametrize("kind", NESTINGS)
def test_deep_code_in_a_batch_is_judged(shop, kind):
    start = apply(shop, "feature", *write_code(NESTINGS[kind](DEEP, HANDLED)))
    apply(shop, *write_code(NESTINGS[kind](DEEP, "_ = save()")))
    assert "discarded-error" in batch_rules(shop, start, FEATURE_FINDINGS)


@pytest.mark.parametrize("kind", NESTINGS)
def test_code_in_a_batch_that_is_too_deep_is_refused_by_name(shop, kind):
    start = apply(shop, "feature")
    apply(shop, *write_code(NESTINGS[kind](TOO_DEEP, HANDLED)))
    with pytest.raises(ToolError, match=r"money/deep\.go:3: deep is nested more than 500 levels"):
        batch_rules(shop, start, FEATURE_FINDINGS)


def test_a_file_in_a_deep_folder_is_judged(shop):
    path = "d/" * 600 + "a.go"
    (shop.path / "a.go").write_text("package d //nolint\n")
    blob = shop.git("hash-object", "-w", "a.go")
    (shop.path / "a.go").unlink()
    shop.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")
    shop.git("commit", "-qm", "Deep")
    assert shop.report("--gate", "integrity").expect(2).findings == [("togi/new-suppression", path)]


def test_a_file_over_the_size_limit_is_named(world):
    repo = world.repo({"a.go": "package a\n"})
    repo.commit({"big/big.go": b"package big\n" + b"\n" * FILE_SIZE_LIMIT})
    said = repo.report("--gate", "integrity").expect(4).output
    assert "cannot read big/big.go: it is over the limit of 64 MiB" in said


@pytest.mark.parametrize("text", ["module (\n", 'module "a\n', "\0\n", "require a b c\n" * 20])
def test_a_malformed_go_mod_is_judged(shop, text):
    apply(shop, ("money/go.mod", "", text))
    outcome = shop.report("--gate", "integrity").expect(2)
    assert outcome.findings == [("togi/hidden-code", "money/go.mod")]


def lines_run(work):
    """How many lines of Python `work` runs, which unlike its time is the same on every machine."""
    count, previous = 0, sys.gettrace()

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize("path", ["money/codes.go", "money/codes_test.go"])
def test_work_grows_in_line_with_the_constants_in_a_group(shop, path):
    def group(size, step):
        rows = "".join(f"\tC{n} = {n * step} //nolint:mnd\n" for n in range(size))
        return [(path, "", None), (path, "", f"package money\n\nconst (\n{rows})\n")]

    def judge(base, size):
        assert branch_rules(shop, base) == {}
        with closing(opened(shop)) as repository:
            change = Change(repository, base, shop.head)
            diff = DeclarationDiff(change)
            declared = (diff.at(change.new, path, 4 + n) for n in range(size))
            assert sum(map(diff.is_touched, declared)) == size - 1

    def work(size):
        base = apply(shop, *group(size, 1))
        apply(shop, *group(size, 2))
        return lines_run(lambda: judge(base, size))

    work(10)  # the first run also imports the rules
    assert work(1200) < 4.5 * work(300)
