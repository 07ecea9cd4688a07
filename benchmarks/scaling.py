"""Time each command on generated branches of growing size, and measure togi's own memory."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
from timing import Timed, git, own_caches, timed

FILES_PER_PACKAGE = 20
# togi in a process that reports its own peak, without its children's.
MEASURED = """
import resource, sys
from togi.cli.boundary import cleanup
from togi.cli.main import main
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
cleanup.callback(lambda: print(peak(), file=sys.stderr))
main()
"""
FALLIBLE = "package p\n\nfunc fail() error { return nil }\n\nfunc Bad() error {\n\t%s\n}\n"


def write_tree(root: Path, files: int, step: int) -> None:
    """Files of 140 lines. One in four is a test, and `step` edits a function in each."""
    for number in range(files):
        folder = root / f"p{number // FILES_PER_PACKAGE}"
        folder.mkdir(exist_ok=True)
        if number % 4 == 3:
            test = "func TestF%d_%d(t *testing.T) {\n\tif F%d_0(0) < -%d {\n\t\tt.Fail()\n\t}\n}\n"
            parts = [test % (number, n, number - 1, 1 if n else step) for n in range(20)]
            name, head = f"f{number}_test.go", 'package p\n\nimport "testing"\n'
        else:
            code = "func F%d_%d(n int) int {\n\tif n > 3 {\n\t\tn += %d\n\t}\n\treturn n\n}\n"
            parts = [code % (number, n, 1 if n else step) for n in range(20)]
            name, head = f"f{number}.go", "package p\n"
        (folder / name).write_text("\n".join([head, *parts]))


def commit(root: Path) -> None:
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--no-verify", "--message", "Change")


def start_branch(root: Path, files: int, step: int) -> None:
    """A new repository whose `main` holds the tree, with `feature` checked out."""
    root.mkdir()
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "init", "--quiet", "--bare", ".git/origin.git")
    git(root, "remote", "add", "origin", ".git/origin.git")
    (root / "go.mod").write_text("module example.com/shop\n\ngo 1.25\n")
    write_tree(root, files, step)
    commit(root)
    git(root, "switch", "--quiet", "--create", "feature")


def print_table(heading: str, sizes: Sequence[object], columns: list[dict[str, str]]) -> None:
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    for row in ([heading, *map(str, sizes)], ["---"] * len(rows[0]), *rows):
        print(f"| {' | '.join(row)} |")


def measure(root: Path, files: int, env: dict[str, str]) -> dict[str, str]:
    def run(*argv: object, stdin: str = "", codes: tuple[int, ...] = (0,)) -> Timed:
        return timed(*argv, cwd=root, env=env, stdin=stdin).expect(*codes)

    start_branch(root, files, 1)
    write_tree(root, files, 2)
    commit(root)
    first = run(sys.executable, "-c", MEASURED, "run", "--report-only", "--format", "json")
    integrity = next(g for g in json.loads(first.stdout)["gates"] if g["gate"] == "integrity")
    times = {
        "togi run --report-only": first.wall,
        "  of which integrity": integrity["duration_ms"] / 1000,
    }
    times["  the same again"] = run("togi", "run", "--report-only").wall
    times["togi install --no-prime"] = run("togi", "install", "--no-prime").wall
    times["git push, verdict reused"] = run("git", "push", "origin", "feature").wall
    (root / "README.md").write_text("Shop\n")
    git(root, "add", "--all")
    times["togi-staged, a README on top"] = run("togi-staged").wall
    commit(root)
    times["togi push, verdict reused"] = run("togi", "push", "origin", "feature").wall
    (root / "p0" / "bad.go").write_text(FALLIBLE % "fail()\n\treturn nil")
    (root / ".git" / "fixed").write_text(FALLIBLE % "return fail()")
    agent = f"cp {root}/.git/fixed p0/bad.go"
    commit(root)
    found = run("togi", "run", "--report-only", "--format", "json", codes=(1,))
    times["togi run --report-only, one more file"] = found.wall
    fingerprint = json.loads(found.stdout)["findings"][0]["fingerprint"]
    times["togi waive"] = run("togi", "waive", fingerprint, "--reason", "timing").wall
    times["togi waivers revoke"] = run("togi", "waivers", "revoke", fingerprint).wall
    times["togi-fix --no-seal"] = run(
        "togi-fix", "--no-seal", "--agent-command", agent, codes=(6,)
    ).wall
    for command in ("status", "doctor", "wiki lint", "version"):
        times[f"togi {command}"] = run("togi", *command.split()).wall
    cells = {name: f"{seconds:.2f}s" for name, seconds in times.items()}
    return cells | {"togi's own peak memory": f"{first.stderr.split()[-1]} MB"}


@click.command(help=__doc__)
@click.argument("sizes", nargs=-1, type=int)
def main(sizes: tuple[int, ...]) -> None:
    sizes = sizes or (20, 200, 2000)
    with tempfile.TemporaryDirectory() as folder:
        env = own_caches(Path(folder))
        # The first, small run only compiles and analyses the standard library.
        _, *columns = (
            measure(Path(folder, str(number)), files, env)
            for number, files in enumerate((4, *sizes))
        )
    print_table("Changed files", sizes, columns)


if __name__ == "__main__":
    main()
