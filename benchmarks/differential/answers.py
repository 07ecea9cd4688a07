"""What togi, its plain run, golangci-lint and `go vet` each say about a commit."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

TYPECHECK = "golangci-lint/typecheck"
_FORMATTERS = ("gci", "gofmt", "gofumpt", "goimports", "golines", "swaggo")
_UNCAPPED = (
    "--output.json.path=stdout", "--output.text.path=stderr", "--show-stats=false",
    "--path-mode=abs", "--max-issues-per-linter=0", "--max-same-issues=0", "--uniq-by-line=false",
    "--allow-parallel-runners", "--timeout=0", "--new=false", "--new-from-rev=", "--fix=false",
)  # fmt: skip


class Said(NamedTuple):
    file: str
    line: int
    rule_id: str
    message: str

    @classmethod
    def at(cls, file: str, line: int, rule_id: str, message: str) -> "Said":
        """A path in a message depends on where the linter ran, so only the file's name is kept."""
        return cls(file, max(line, 1), rule_id, re.sub(r"[\w./@-]*/(?=[\w.]+\.go\b)", "", message))

    @property
    def kind(self) -> tuple[str, str]:
        """The finding without the places and counts that move when other code does."""
        return self.rule_id, re.sub(r"[\w./@-]+\.go\b|\d+", "", self.message)

    @property
    def is_capped(self) -> bool:
        return self.rule_id.removeprefix("golangci-lint/") in _FORMATTERS


class Checkout(NamedTuple):
    root: Path
    env: dict[str, str]

    def run(self, *argv: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
        env = self.env
        if folder:  # as togi does, so that a module that go.work leaves out still builds
            work = self.root / "go.work"
            listed = work.exists() and re.search(
                rf"(?m)^\s*(use )?(\./)?{re.escape(os.path.relpath(folder, self.root))}$",
                work.read_text(),
            )
            env = env | {"GOWORK": "" if listed else "off"}
        return subprocess.run(
            argv, cwd=folder or self.root, env=env, capture_output=True, text=True
        )

    def git(self, *arguments: str) -> str:
        done = self.run("git", *arguments)
        done.check_returncode()
        return done.stdout.strip()

    def modules(self) -> list[Path]:
        files = self.git("ls-files", "--cached", "--others", "go.mod", "*/go.mod").splitlines()
        own = (file for file in files if not re.search(r"(^|/)(testdata|vendor|[_.])", file))
        return [(self.root / file).parent for file in own if (self.root / file).exists()]

    def togi(self, base: str, *options: str) -> set[Said]:
        command = ("togi", "run", "--report-only", "--gate=lint", "--format=json", "--base", base)
        done = self.run(*command, *options)
        if done.returncode not in (0, 1):
            said = json.loads(done.stdout)["gates"] if done.returncode == 4 else done.stderr
            return {Said("", 0, "error", f"exit {done.returncode}: {said}")}
        return {
            Said.at(finding["file"], place["line"], finding["rule_id"], place["message"])
            for finding in json.loads(done.stdout)["findings"]
            for place in (finding, *finding["occurrences"])
        }

    def linter(self) -> Counter[Said]:
        found: Counter[Said] = Counter()
        for module in self.modules():
            done = self.run("golangci-lint", "run", *_UNCAPPED, "./...", folder=module)
            for issue in json.loads(done.stdout)["Issues"] or () if done.stdout else ():
                file = os.path.relpath(issue["Pos"]["Filename"], self.root)
                rule_id, message = f"golangci-lint/{issue['FromLinter']}", issue["Text"]
                said = Said.at(file, issue["Pos"]["Line"], rule_id, message)
                found[said] = 1 if file.endswith("go.mod") else found[said] + 1
        return found

    def vet(self) -> str:
        """What `go vet` says of code that does not build. Naming one analyser spares the rest."""
        runs = (self.run("go", "vet", "-framepointer", "./...", folder=m) for m in self.modules())
        return "".join(
            done.stderr
            for done in runs
            if done.returncode and "no packages to vet" not in done.stderr
        )
