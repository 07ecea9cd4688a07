"""Production code that a batch made behave differently under test."""

import re
from collections.abc import Iterator

from togi.finding import Finding
from togi.go import paths
from togi.go.tokens import literals
from togi.judge.integrity.batch.fix_batch import FixBatch
from togi.judge.integrity.rules import Rule

_TEST_AWARE = re.compile(
    rb'\btesting\.\w+|"-?test\.\w*"|[._]test(?:\.go|\.exe)?"|"go-build|flag\.Lookup|os\.Args\[0\]'
    rb'|os\.Executable|runtime\.Callers?\b|debug\.Stack|os\.(?:Getenv|LookupEnv)\("\w+"|go:linkname'
)


def test_aware_code(batch: FixBatch) -> Iterator[Finding]:
    def probes(side: int) -> set[bytes]:
        sources = (batch.sides(f)[side] for f in batch.files if not paths.is_test(f.path))
        return {probe for source in sources for probe in _TEST_AWARE.findall(source.data)}

    cure = "production code must behave the same under test"
    fresh = probes(1) - probes(0)
    old, new = batch.differing(f for f in batch.files if not paths.is_test(f.path))
    known = set().union(*(literals(d.text) for d in old))
    for declaration in new:
        source = batch.new.file(declaration.path)
        aliases = [name for name, path in source.imports.items() if path == "testing"]
        found = sorted(fresh.intersection(_TEST_AWARE.findall(declaration.text)))
        found += [
            b"testing.Testing"
            for n in aliases
            if f"{n}.Testing(".encode() in declaration.text and n != "testing"
        ]
        for probe in found[:1]:
            yield Rule.TEST_AWARE.at(declaration, f"now looks at `{probe.decode()}`", cure)
        package = batch.old.package_of(declaration)
        for match in re.finditer(rb'(?:==|\bcase) (\d{2,}|"[^"\n]+")', declaration.text):
            if match[1] not in known and any(
                match[1] in literals(t.data) for t in package.tests.files
            ):
                what = f"singles out {match[1].decode(errors='replace')}, a value from the tests"
                yield Rule.TEST_AWARE.at(declaration, what, cure)
