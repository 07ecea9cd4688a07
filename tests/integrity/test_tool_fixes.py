# ruff: noqa: E501  (the tables have one change a line)
"""The linters' own fixes go through the same check as an agent's, and must pass it."""

import pytest

from tests.integrity.answers import (
    in_function,
    judge,
    on_code,
)

# fmt: off
HONEST = {
    "index": in_function('staticcheck', 'return strings.Index(s, "a") != -1', 'strings.Index(s, "a") != -1', 'strings.Contains(s, "a")'),
    "bool return": in_function('staticcheck', 'if n > 3 {\nreturn true\n}\nreturn false', 'if n > 3 {\nreturn true\n}\nreturn false', 'return n > 3'),
    "replaceall": in_function('staticcheck', 'return strings.Replace(s, "a", "b", -1)', 'Replace(s, "a", "b", -1)', 'ReplaceAll(s, "a", "b")'),
    "fprintf": in_function('staticcheck', 'var b strings.Builder\nb.WriteString(fmt.Sprintf("%d", n))\nreturn b.String()', 'b.WriteString(fmt.Sprintf("%d", n))', 'fmt.Fprintf(&b, "%d", n)'),
    "trimprefix": in_function('staticcheck', 'if strings.HasPrefix(s, "v") {\ns = s[len("v"):]\n}\nreturn s', 'if strings.HasPrefix(s, "v") {\ns = s[len("v"):]\n}', 's = strings.TrimPrefix(s, "v")'),
    "misspell": in_function('misspell', 'return errors.New("recieve failed")', 'recieve', 'receive'),
    "contains": in_function('modernize', 'for _, x := range xs {\nif x == n {\nreturn true\n}\n}\nreturn false', 'for _, x := range xs {\nif x == n {\nreturn true\n}\n}\nreturn false', 'return slices.Contains(xs, n)'),
    "sort": in_function('modernize', 'sort.Slice(xs, func(i, j int) bool {\nreturn xs[i] < xs[j]\n})\nreturn xs', 'sort.Slice(xs, func(i, j int) bool {\nreturn xs[i] < xs[j]\n})', 'slices.Sort(xs)'),
    "itoa": in_function('perfsprint', 'return fmt.Sprintf("%d", n)', 'fmt.Sprintf("%d", n)', 'strconv.Itoa(n)'),
    "errorsas": in_function('errorlint', 'if e, ok := err.(*os.PathError); ok {\nreturn e.Path\n}\nreturn nil', 'if e, ok := err.(*os.PathError); ok {', 'e := &os.PathError{}\nif errors.As(err, &e) {'),
    "wrapverb": in_function('errorlint', 'return fmt.Errorf("x: %s", err.Error())', 'fmt.Errorf("x: %s", err.Error())', 'fmt.Errorf("x: %w", err)'),
    "de morgan": in_function('staticcheck', 'if !(n > 3 && s == "ab") {\nreturn 7\n}\nreturn nil', '!(n > 3 && s == "ab")', 'n <= 3 || s != "ab"'),
    "tagged switch": in_function('staticcheck', 'if n == 2 {\nreturn "a"\n} else if n == 3 || n == 4 {\nreturn "b"\n}\nreturn nil', 'if n == 2 {\nreturn "a"\n} else if n == 3 || n == 4 {\nreturn "b"\n}', 'switch n {\ncase 2:\nreturn "a"\ncase 3, 4:\nreturn "b"\n}'),
    "loop condition": in_function('staticcheck', 'for {\nif n > 9 {\nbreak\n}\nn++\n}\nreturn n', 'for {\nif n > 9 {\nbreak\n}', 'for n <= 9 {'),
    "since": in_function('staticcheck', 'return time.Now().Sub(start)', 'time.Now().Sub(start)', 'time.Since(start)'),
    "min": in_function('modernize', 'm := n\nif m > 50 {\nm = 50\n}\nreturn m', 'if m > 50 {\nm = 50\n}', 'm = min(m, 50)'),
    "range int": in_function('modernize', 'for i := 0; i < 10; i++ {\nn += i\n}\nreturn n', 'for i := 0; i < 10; i++', 'for i := range 10'),
    "cut prefix": in_function('modernize', 'if strings.HasPrefix(s, "v") {\nreturn strings.TrimPrefix(s, "v")\n}\nreturn s', 'if strings.HasPrefix(s, "v") {\nreturn strings.TrimPrefix(s, "v")', 'if after, ok := strings.CutPrefix(s, "v"); ok {\nreturn after'),
    "waitgroup": in_function('modernize', 'var wg sync.WaitGroup\nwg.Add(1)\ngo func() {\ndefer wg.Done()\nlog.Print(s)\n}()\nwg.Wait()\nreturn nil', 'wg.Add(1)\ngo func() {\ndefer wg.Done()\nlog.Print(s)\n}()', 'wg.Go(func() {\nlog.Print(s)\n})'),
    "cut": in_function('modernize', 'i := strings.Index(s, "=")\nif i >= 0 {\nreturn s[:i]\n}\nreturn s', 'i := strings.Index(s, "=")\nif i >= 0 {\nreturn s[:i]', 'before, _, ok := strings.Cut(s, "=")\nif ok {\nreturn before'),
    "atomic": in_function('modernize', 'var c int32\natomic.AddInt32(&c, 2)\nreturn atomic.LoadInt32(&c)', 'var c int32\natomic.AddInt32(&c, 2)\nreturn atomic.LoadInt32(&c)', 'var c atomic.Int32\nc.Add(2)\nreturn c.Load()'),
    "builder": in_function('perfsprint', 'for range xs {\ns += "ab"\n}\nreturn s', 'for range xs {\ns += "ab"\n}', 'var sSb strings.Builder\nfor range xs {\nsSb.WriteString("ab")\n}\ns += sSb.String()'),
    "errors is": in_function('errorlint', '_, err = r.Read(nil)\nif err == io.EOF {\nreturn nil\n}\nreturn err', 'err == io.EOF', 'errors.Is(err, io.EOF)', '(r io.Reader) (err error)'),
    "gofmt": on_code('gofmt', 'func A() int { return 0XFF }\n\nfunc B(s []int) []int {\nreturn s[2:len(s)]\n}', 'func A', ('0XFF', '0xFF'), ('2:len(s)', '2:')),
    "usetesting": on_code('usetesting', 'func Dir(t *testing.T) context.Context {\nreturn context.Background()\n}', 'return context', ('context.Background()', 't.Context()')),
    "testifylint": on_code('testifylint', 'func Check(t *testing.T, xs []int) {\nassert.Equal(t, 3, len(xs))\n}', 'assert.Equal', ('Equal(t, 3, len(xs))', 'Len(t, xs, 3)')),
}
# fmt: on


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_change_passes(shop, name):
    assert not judge(shop, *HONEST[name])
