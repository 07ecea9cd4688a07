"""The real programs that the tests run. A missing one fails the tests."""

import os
import subprocess
from pathlib import Path

PROJECT = Path(__file__).parents[2]
# Kept between runs, with the caches that make a second run quick.
KEPT = PROJECT / ".tools"
TOOLS = KEPT / "bin"

GO_TOOLS = {
    "golangci-lint": "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0",
    "gocyclo": "github.com/fzipp/gocyclo/cmd/gocyclo@v0.6.0",
    "staticcheck": "honnef.co/go/tools/cmd/staticcheck@v0.7.0",
    "lefthook": "github.com/evilmartians/lefthook@v1.13.6",
}


def go_env(*names):
    printed = subprocess.check_output(["go", "env", *names], text=True)
    return dict(zip(names, printed.splitlines(), strict=True))


def install():
    for name, module in GO_TOOLS.items():
        if not (TOOLS / name).exists():
            print(f"building {module}", flush=True)
            subprocess.run(
                ["go", "install", module], env={**os.environ, "GOBIN": str(TOOLS)}, check=True
            )
