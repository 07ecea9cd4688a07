"""Which declarations `go test` runs, and what can end or change a run."""

import re

from togi.go import paths
from togi.go.declarations import Declaration

FAILING_METHODS = ("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
EXITS = ("os.Exit", "syscall.Exit")
_RUN_HINTS = (
    b"TestMain", b"Exit(", b"flag.Bool", b"flag.Set", b"WriteFile", b"os.Create(",
    b"test.run", b"test.skip", b"test.short", b"test.list", b"test.count",
)  # fmt: skip
_NAME = re.compile(r"(Test|Benchmark|Fuzz|Example)(.?)")
_PARAMETER = {"Test": b"T", "Benchmark": b"B", "Fuzz": b"F"}


def kind_of_test(declaration: Declaration) -> str | None:
    """One of "Test", "Benchmark", "Fuzz" and "Example", or "Suite" for a suite's method."""
    match = _NAME.match(declaration.short_name)
    if not match or not declaration.is_function or not paths.is_test(declaration.path):
        return None
    name = re.escape(declaration.short_name.encode())
    signature = re.search(rb"\b%s\s*\(([^)]*)\)" % name, declaration.text)
    parameters = signature[1].strip(b", \t\r\n") if signature else b"?"
    if declaration.kind == "method":
        # testify's methods take nothing, gocheck's a *C, and grpctest's a *testing.T.
        return "Suite" if match[1] == "Test" and b"," not in parameters else None
    if match[2].islower():
        return None
    if match[1] == "Example":
        return "Example" if not parameters and expected_output(declaration) is not None else None
    wanted = rb"\w*\s*\*\s*(\w+\.)?%s" % _PARAMETER[match[1]]
    return match[1] if re.fullmatch(wanted, parameters) else None


def expected_output(example: Declaration) -> bytes | None:
    """What an example must print. Go reads only its last comment, and without one never runs it."""
    lines = example.text.replace(b"\r", b"").split(b"\n")
    comments = [at for at, line in enumerate(lines) if re.match(rb"\s*//", line)]
    first = last = comments[-1] if comments else 0
    while first - 1 in comments:
        first -= 1
    group = b"\n".join(line.strip()[2:].strip() for line in lines[first : last + 1] if comments)
    if match := re.match(rb"(?is)\s*((?:unordered )?output:.*)", group):
        return match[1].strip()
    inline = re.search(rb"(?is)(?:/\*|\S[ \t]*//)\s*((?:unordered )?output:.*)", example.text)
    return b" ".join(inline[1].split()) if inline else None


def is_test_main(declaration: Declaration) -> bool:
    return declaration.name == "TestMain" and kind_of_test(declaration) is None


def may_affect_the_run(source: bytes) -> bool:
    return any(hint in source for hint in _RUN_HINTS)
