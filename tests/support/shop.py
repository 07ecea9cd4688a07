"""The fixture that most tests share: a module whose `main` holds one old finding."""

import pytest
import yaml

from tests.support.tools import PROJECT

ERRCHECK = "golangci-lint/errcheck"
TYPECHECK = "golangci-lint/typecheck"
UNUSED = "golangci-lint/unused"
COMPLEXITY = "gocyclo/complexity"


def saver(name, *, checked=False, package="shop", header="", comment=""):
    """A file with one function, which ignores an error on line 6 unless it is `checked`."""
    body = "return os.Remove(path)" if checked else f"os.Remove(path){comment}\n\treturn nil"
    return (
        f'{header}package {package}\n\nimport "os"\n\n'
        f"func {name}(path string) error {{\n\t{body}\n}}\n"
    )


def branchy(name, complexity, extra=""):
    branches = "".join(f"\tif n == {n} {{\n\t\tn++\n\t}}\n" for n in range(complexity - 1))
    return f"\nfunc {name}(n int) int {{\n{branches}{extra}\treturn n\n}}\n"


def go_file(package, *declarations, uses=None):
    imports = [f"import {uses}"] if uses else []
    return "\n\n".join([f"package {package}", *imports, *declarations]) + "\n"


def go_test(name, body, package="shop", imports=()):
    lines = "".join(f'\t"{path}"\n' for path in sorted(["testing", *imports]))
    return f"package {package}\n\nimport (\n{lines})\n\nfunc {name}(t *testing.T) {{\n{body}\n}}\n"


def linters(*names):
    return {".golangci.yml": f'version: "2"\nlinters:\n  default: none\n  enable: {list(names)}\n'}


FILES = {
    "old.go": saver("Old"),
    "add.go": "package shop\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
    "add_test.go": go_test("TestAdd", '\tif Add(1, 2) != 3 {\n\t\tt.Error("wrong sum")\n\t}'),
}
BAD = {"bad.go": saver("Bad")}
FIXED = {"bad.go": saver("Bad", checked=True)}


@pytest.fixture
def shop(world):
    return world.repo(FILES)


def use_plain_hook(repo, *options):
    repo.togi("install", "--no-prime", *options).expect(0)


def use_pre_commit(repo, runner="pre-commit"):
    """The project's own manifest, run from the togi under test and not from a fresh install."""
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [h | {"language": "system"} for h in hooks]}]}
    (repo.path / ".git" / "info" / "exclude").write_text(".pre-commit-config.yaml\n")
    repo.write({".pre-commit-config.yaml": yaml.safe_dump(config)})
    repo.run(runner, "install", "-t", "pre-push").expect(0)


@pytest.fixture(params=["plain", "pre-commit"])
def hooked(request, shop):
    {"plain": use_plain_hook, "pre-commit": use_pre_commit}[request.param](shop)
    return shop


def spy(world, tool, before=""):
    """Put a wrapper before the real tool. Returns a function that lists the calls so far."""
    real = world.run("sh", "-c", f"command -v {tool}").stdout.strip()
    log = world.root / f"{tool}.calls"
    log.touch()
    world.script(tool, f'#!/bin/sh\necho "$*" >> {log}\n{before}\nexec {real} "$@"\n')
    return lambda: [call for call in log.read_text().splitlines() if call != "version"]


def user_gate(name, command, binding="", gate=""):
    """The files of a gate whose tool prints `file:line: text`, unless `binding` says otherwise."""
    defaults = {
        "normalizer": r"'regex:(?P<file>[^:]+):(?P<line>\d+): ?(?P<text>.+)'",
        "rule_id": f'"{name}/rule"',
        "message": '"{{.text}}"',
        "severity_map": '{ default = "error" }',
    }
    usual = "".join(f"{k} = {v}\n" for k, v in defaults.items() if f"{k} =" not in binding)
    return {
        f"gates/{name}/gate.toml": f'name = "{name}"\ndescription = "A test\'s gate"\n'
        f'cost_class = "fast"\nfix_policy = "llm-fix"\nscope = "diff"\n{gate}\n',
        f"gates/{name}/go/binding.toml": f'language = "go"\ntool = "{name}"\n'
        f"command = {command}\n{usual}{binding}\n",
    }
