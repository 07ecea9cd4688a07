"""Go sources for the seal's tests."""

import textwrap


def go(body, *imports, package="shop"):
    imported = "".join(f'\t"{name}"\n' for name in sorted(imports))
    header = f"package {package}\n\n" + (f"import (\n{imported})\n\n" if imports else "")
    return header + textwrap.dedent(body).lstrip("\n").replace("    ", "\t")


def checking(*imports, package="shop", **conditions):
    """A test file with one test for each condition, which must hold."""
    tests = (
        f"func {name}(t *testing.T) {{\n\tif ok := {condition}; !ok {{\n\t\tt.Fail()\n\t}}\n}}\n"
        for name, condition in conditions.items()
    )
    return go("\n".join(tests), "testing", *imports, package=package)


START = {"doc.go": "// Package shop sells things.\npackage shop\n"}
FREE = go("""
    // Free says whether shipping costs nothing.
    func Free(total int) bool {
        return total >= 50
    }
""")
WEAK = checking(TestFree="Free(80) && !Free(10)")
EDGE = checking(TestEdge="Free(50)")


def branch(world, files, base=START):
    repo = world.repo(base)
    repo.commit(files)
    return repo


def seal(repo, *arguments, **options):
    return repo.togi("seal", "--format", "json", *arguments, **options)


def counts(outcome):
    return {name: count for name, count in outcome.json["seal"]["counts"].items() if count}


def notes(outcome):
    return "\n".join(outcome.json["seal"]["notes"])
