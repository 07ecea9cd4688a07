"""Which mutants a piece of code has. Running each table row through Go would take minutes."""

import pytest

from togi.go.declarations import read_declarations
from togi.go.mutants.operators import mutants_of
from togi.go.mutants.syntax import Names
from togi.go.syntax import GoFile


def changes(signature, body):
    imports = 'import ("net/http"; "time")'
    source = f"package p\n{imports}\nconst size = 4\nfunc (r *R) f{signature} {{\n{body}\n}}\n"
    file = GoFile(source.encode())
    names = Names([file])
    return [
        mutant.after or f"no {mutant.before}"
        for entity in read_declarations("p.go", file.source)
        for mutant in mutants_of("p.go", file, entity, file.node_at(entity.span), names)
        if not mutant.is_probe
    ]


@pytest.mark.parametrize(
    ("signature", "body", "expected"),
    [
        ("() bool", "return a < b", ["a <= b", "a >= b"]),
        ("() bool", "return a && b && c", ["a && b || c", "(a || b)"]),
        ("() bool", "return a || b || c", ["(a || b) && c", "a && b"]),
        ("()", "if len(a) > 0 { x := a[0] }", ["len(a) >= 0", "len(a) <= 0"]),
        ("()", "if !ok { save() }", ["ok", "no save()"]),
        ("() int", "return a * b", ["return 0", "a / b"]),
        ("() int", "return http.StatusOK", ["return http.StatusOK + 1"]),
        ("() (a, b string)", 'return x, ""', ['return "", ""', 'return x, "mutant"']),
        ("() (*T, error)", "return t, nil", ["return nil, nil"]),
        ("() *R", "r.n = 1\nreturn r", ["no r.n = 1"]),
        ("() Money", "return sum(a)", ["return *new(Money)"]),
        ("() (int, error)", "if err != nil { return n, err }", ["err == nil", "return n, nil"]),
        ("()", "if bad { return }\nn++", ["!bad", "no return", "no n++"]),
        ("()", "if bad { panic(a + b) }", ["!bad", "no panic(a + b)"]),
    ],
)
def test_operators(signature, body, expected):
    assert changes(signature, body) == expected


@pytest.mark.parametrize(
    "body",
    [
        'log.Printf("%d", a+b)',
        's.logger.With("a", 1).Info("done")',
        'if verbose && n > 1 { fmt.Fprintln(os.Stderr, "many") }',
        'err := fmt.Errorf("%d too many", a-b)',
        "list := make([]int, 0, len(a)+len(b))",
        "b.Grow(n * 2)",
        "mu.Lock()\ndefer mu.Unlock()",
        "wait := 5 * time.Second",
        "var room [size + 1]byte",
        'name := a + b + "!"',
        "_ = unused",
        "s.items = make([]int, 0, n)",
        "for range a { continue }",
    ],
)
def test_noise_has_no_mutants(body):
    assert changes("()", body) == []


@pytest.mark.parametrize(
    ("signature", "body", "equivalent"),
    [
        ("()", "if a > b { a = b }", "a >= b"),
        ("()", "if len(a) > 0 { visit(a) }", "len(a) >= 0"),
        ("()", "if len(a) == 0 { return }\nvisit(a)", "no return"),
        ("() int", "if a < b { return a }\nreturn b", "a <= b"),
        ("()", "sort.Slice(s, func(i, j int) bool { return s[i] < s[j] })", "s[i] <= s[j]"),
    ],
)
def test_a_change_that_makes_no_difference_is_left_out(signature, body, equivalent):
    assert changes(signature, body)
    assert equivalent not in changes(signature, body)
