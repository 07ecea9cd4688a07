"""Time the commands that scaling.py leaves out, on a usual job and on one ten times its size.

A usual job has 20 changed files, 20 findings and waivers, 3 specs and cycles, 200 earlier cycles
and 20 stored runs. The agents are scripts that answer at once.
"""

import contextlib
import http.client
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

import click
from scaling import FILES_PER_PACKAGE, commit, print_table, start_branch, write_tree
from timing import Timed, own_caches, timed

from togi.api import Results, Row

FINDINGS, SPECS, ROWS, RUNS = 20, 3, 200, 20
TEST = "\nfunc Test%s%d(t *testing.T) {\n\tif F%d_0(4) != %d {\n\t\tt.Fail()\n\t}\n}\n"
FALLIBLE = "\nfunc fail%(n)d() error { return nil }\n\nfunc Bad%(n)d() error {\n\t%(body)s\n}\n"
JUDGE = "from togi.api import judge; assert judge().findings"
RECORDS = """
import sys, pathlib
from togi.api import Delegation, Metrics, Ratchet, Results
rows = Results(pathlib.Path(sys.argv[1])).rows()
delegation = Delegation({"coder": ["code"], "reviewer": ["review"]}, Metrics.of(rows))
for row in rows:
    assert Ratchet().decide(f"{row.description}\\nScore: {row.score}/10")
    assert delegation.choose("execute", row.task)
"""


class Job:
    """A generated repository, `scale` times the usual size, and the times taken in it."""

    def __init__(self, folder: Path, scale: int, env: dict[str, str]) -> None:
        folder.mkdir()
        self.folder, self.root, self.scale = folder, folder / "shop", scale
        self.env = env | {"XDG_STATE_HOME": str(folder / "state")}
        self.files = FILES_PER_PACKAGE * scale
        # New code each time, so that kept caches hold nothing of it.
        self.step = random.randrange(2, 10**9)
        self.times: dict[str, str] = {}
        start_branch(self.root, self.files, self.step - 1)

    def run(self, *argv: object, code: int = 0) -> Timed:
        return timed(*argv, cwd=self.root, env=self.env).expect(code)

    def togi(self, command: str, *more: object, code: int = 0, note: str = "") -> str:
        done = self.run("togi", *command.split(), *more, code=code)
        self.note(", ".join(filter(None, [f"togi {command}", note])), done.wall)
        return done.stdout

    def note(self, name: str, seconds: float) -> None:
        self.times[name] = f"{seconds:.{2 if seconds >= 0.1 else 3}f}s"

    def copier(self, name: str, files: dict[str, str]) -> str:
        """The command of an agent that writes these files."""
        write(self.folder / name, files)
        return f"cp -R '{self.folder / name}/.' ."

    def tests(self, name: str, numbers: Iterable[int]) -> str:
        """A file of tests that pin the edited function of each of these files."""
        tests = "".join(TEST % (name, n, n, 4 + self.step) for n in numbers)
        return f'package p\n\nimport "testing"\n{tests}'

    def challenger(self, name: str) -> tuple[str, str]:
        test = {f"p0/{name.lower()}_test.go": self.tests(name, [0])}
        return "--challenger-command", self.copier(name, test)


def write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def build(job: Job) -> None:
    builder = "--builder-command", job.copier("built", {"p0/doc.go": "package p\n"})
    write_tree(job.folder / "built", job.files, job.step)
    for test in job.folder.glob("built/*/*_test.go"):
        test.unlink()
    built = job.togi("build", "Add more", "--format=json", *builder, *job.challenger("First"))
    write(job.root, {"README.md": "Shop\n"})
    commit(job.root)
    job.togi("land", json.loads(built)["run_id"], note="judged again")


def seal(job: Job) -> None:
    for package in job.root.glob("p*"):
        numbers = (int(file.stem[1:]) for file in package.glob("f*[0-9].go"))
        write(package, {"exact_test.go": job.tests("Exact", numbers)})
    commit(job.root)
    # Leads are a seal, which `togi build` has timed and the next line times again.
    job.togi("challenge --no-leads", *job.challenger("Second"))
    job.togi("seal")


def fallible(job: Job, body: str) -> dict[str, str]:
    code = "".join(FALLIBLE % {"n": n, "body": body % n} for n in range(FINDINGS))
    return {f"p{package}/bad.go": f"package p\n{code}" for package in range(job.scale)}


def findings(job: Job) -> None:
    write(job.root, fallible(job, "fail%d()\n\treturn nil"))
    commit(job.root)
    found = json.loads(job.run("togi", "run", "--report-only", "--format=json", code=1).stdout)
    for name in ("sarif", "rdjson", "github"):
        job.togi(f"run --report-only --format {name}", code=1, note="verdict reused")
    job.note("togi.api.judge, verdict reused", job.run(sys.executable, "-c", JUDGE).wall)
    job.run("togi-fix", "--no-seal", "--agent-command=true", "--max-iterations=1", code=3)
    fixer = job.copier("fixed", fallible(job, "return fail%d()"))
    job.togi("resume", "--agent-command", fixer, "--max-iterations=20", code=6)
    fingerprints = [finding["fingerprint"] for finding in found["findings"]]
    job.togi("waive", *fingerprints, "--reason=timing", note="every finding")
    job.togi("waivers list")


def cycles(job: Job) -> None:
    job.togi("cycle init")
    count, output = SPECS * job.scale, job.folder / "output"
    (job.root / "specs" / "01-write-tests.md").unlink()
    write(job.root, {f"specs/{n}.md": f"---\nname: Task {n}\n---\nDo it.\n" for n in range(count)})
    for n in range(1, ROWS * job.scale + 1):
        Results(output).append(Row("2027-01-02T09:00:00Z", n, "0", "coder", 8, "keep", "Good"))
    config = json.loads((job.root / "toryo.config.json").read_text())

    def configure(coder: str, strategy: str = "commit-revert") -> None:
        for name, agent in config["agents"].items():
            script = coder if name == "coder" else "echo 'Score: 8/10'"
            agent |= {"adapter": "custom", "command": "sh", "args": ["-c", script]}
        config.update(outputDir=str(output), ratchet={"gitStrategy": strategy})
        write(job.root, {"toryo.config.json": json.dumps(config)})

    configure(job.copier("cycled", {"p0/more.go": "package p\n\nfunc More() int { return 1 }\n"}))
    job.togi("cycle check")
    job.togi("cycle run -n 1", note="a new Go file")
    for strategy in ("commit-revert", "none", "branch-per-task"):
        configure("echo $$ > note-$$.txt", strategy)
        note = f"a text file for each spec, {strategy}"
        report = json.loads(job.togi("cycle run", "-n", count, "--format=json", note=note))
    job.togi("land", report["run_id"])
    job.togi("cycle status")
    done = job.run(sys.executable, "-c", RECORDS, output)
    job.note("togi.api, metrics and a decision for each row", done.wall)


def ledger(job: Job) -> None:
    """Copies of the runs so far fill it."""
    runs = sorted(job.folder.glob("state/togi/*/runs/*"))
    for n in range(RUNS * job.scale - len(runs)):
        run = runs[n % len(runs)]
        copy = run.with_name(f"{run.name}-{n}")
        shutil.copytree(run, copy, ignore=shutil.ignore_patterns("calls", "attempts", "logs"))
    job.togi("status --all")
    started, argv = time.perf_counter(), ["togi", "dashboard", "--port=0"]
    with contextlib.ExitStack() as held:
        server = subprocess.Popen(
            argv, cwd=job.root, env=job.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        held.enter_context(server)
        held.callback(server.terminate)
        assert server.stdout
        if "http://" not in (said := server.stdout.readline().decode()):
            raise SystemExit(said)
        address = said.split()[-1]
        fetch(address, "/")
        job.note("togi dashboard, to its first answer", time.perf_counter() - started)
        for name in ("overview", "results", "specs", "runs"):
            job.note(f"  /api/{name}", fetch(address, f"/api/{name}"))
        job.note("  /api/runs, as after each event", fetch(address, "/api/runs"))
        longest = max(runs, key=lambda run: (run / "events.jsonl").stat().st_size)
        # Only the original's id ends so.
        job.note("  /api/runs/RUN, the longest", fetch(address, f"/api/runs/{longest.name[8:]}"))


def fetch(address: str, path: str) -> float:
    parts, started = urlsplit(address), time.perf_counter()
    with contextlib.closing(http.client.HTTPConnection(parts.netloc)) as connection:
        connection.request("GET", f"{path}?{parts.query}")
        response = connection.getresponse()
        body = response.read()
    if response.status != 200:
        raise SystemExit(f"{path}: {response.status} {body!r}")
    return time.perf_counter() - started


def rest(job: Job) -> None:
    job.togi("wiki show", "small-composable-functions")
    job.run("togi", "install", "--no-prime")
    job.togi("uninstall")
    for command in ("demo", "demo --cycle"):
        if job.scale == 1:
            job.togi(command)
        else:
            job.times[f"togi {command}"] = "has one size"


@click.command(help=__doc__)
@click.option(
    "--caches",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep Go's and the linter's caches in this folder.",
)
def main(caches: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        kept = own_caches(caches or folder)
        env = own_caches(folder) | {key: kept[key] for key in ("GOCACHE", "GOLANGCI_LINT_CACHE")}
        # This only compiles and analyses the standard library, also for the race detector.
        build(Job(folder / "warm-up", 1, env))
        jobs = [Job(folder / str(scale), scale, env) for scale in (1, 10)]
        for job in jobs:
            for stage in (build, seal, findings, cycles, ledger, rest):
                stage(job)
                print(f"{job.scale}x: {stage.__name__} is done", file=sys.stderr)
    print_table("Command", ("Usual", "Ten times"), [job.times for job in jobs])


if __name__ == "__main__":
    main()
