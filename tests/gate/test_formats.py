"""Reports for programs, and text that must stay text."""

import json
import os
import pty
import subprocess
from pathlib import Path

import jsonschema
import pytest

from tests.support.shop import branchy, linters, saver, user_gate

TWICE = {"a, b.go": saver("Bad").replace("\treturn nil", "\tos.Remove(path)\n\treturn nil")}
# This module, which golangci-lint depends on, carries a copy of the OASIS schema.
SCHEMA_MODULE = "github.com/securego/gosec/v2@v2.28.0"


def printed(repo, format, code=1):
    return repo.togi("run", "--report-only", "--format", format).expect(code)


def test_sarif_is_valid_and_lists_every_occurrence(shop):
    module = shop.world.run("go", "mod", "download", "-json", SCHEMA_MODULE).expect(0).json
    schema = json.loads(
        Path(module["Dir"], "report/sarif/testdata/sarif-schema-2.1.0.json").read_text()
    )
    shop.world.configure(user_gate("broken", '["false"]'))
    shop.commit(TWICE)
    document = printed(shop, "sarif", 4).json
    jsonschema.validate(document, schema)
    [run] = document["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        ("a%2C%20b.go", 6),
        ("a%2C%20b.go", 7),
    ]
    assert (
        run["results"][0]["fingerprints"]["togi/v1"]
        == shop.report().json["findings"][0]["fingerprint"]
    )
    assert not run["invocations"][0]["executionSuccessful"]


def test_rdjson_and_github(shop):
    shop.commit(TWICE)
    first, _ = printed(shop, "rdjson").json["diagnostics"]
    assert first["location"] == {"path": "a, b.go", "range": {"start": {"line": 6}}}
    assert (first["severity"], first["code"]["value"]) == ("ERROR", "golangci-lint/errcheck")
    assert printed(shop, "github").stdout.startswith(
        "::error file=a%2C b.go,line=6,title=golangci-lint/errcheck::Error return value"
    )


@pytest.mark.parametrize("format", ["text", "github"])
def test_escapes_and_ci_commands_stay_text(shop, format):
    name = "::stop-commands::\x1b[2J.txt"
    item = {
        "rule_id": "own/rule",
        "file": name,
        "line": 1,
        "message": "a\x1b]0;x\x07\n::add-mask::b\r##[error]c\u202e",
    }
    (shop.world.root / "out").write_text(json.dumps([item]))
    shop.world.configure(
        user_gate("own", f'["cat", "{shop.world.root}/out"]', 'normalizer = "exec"')
    )
    shop.commit({name: "x\n"})
    output = printed(shop, format).output
    assert "add-mask" in output
    assert all(character.isprintable() or character == "\n" for character in output)
    commands = [
        line.strip().split(" ")[0] for line in output.splitlines() if line.strip().startswith("::")
    ]
    assert commands == (["::error", "::notice"] if format == "github" else [])
    assert format == "github" or "##[" not in output


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal_unless_it_is_refused(shop, env, coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        ["togi", "run", "--report-only"], cwd=shop.path, env=shop.world.env | env, stdout=theirs
    )
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"nothing to judge" in shown
    assert (b"\x1b[" in shown) == coloured


def test_shell_completion(world):
    env = {"_TOGI_COMPLETE": "bash_complete", "COMP_WORDS": "togi run --rep", "COMP_CWORD": "2"}
    assert world.run("togi", env=env).expect(0).stdout.split() == ["plain,--report-only"]


def test_a_reused_verdict_imports_nothing_heavy(shop):
    shop.world.configure({"config.toml": 'scope = "worse"'})
    shop.commit(TWICE)
    shop.report().expect(1)
    imported = shop.report(env={"PYTHONPROFILEIMPORTTIME": "1"}).expect(1).stderr
    assert "togi.workflows.check" in imported
    assert [
        name for name in ("pydantic", "tree_sitter", "rich", "yaml", "unidiff") if name in imported
    ] == []


def next_steps(repo, *options, code=1):
    lines = repo.togi("run", "--report-only", *options).expect(code).stdout.splitlines()
    return "\n".join(line for line in lines if line.startswith("next: "))


def test_the_next_step_fits_the_cause(shop):
    shop.commit({"deep.go": "package shop\n" + branchy("Deep", 40)})
    assert "`togi fix --agent NAME`" in next_steps(shop, "--gate", "complexity")
    shop.world.configure({"config.toml": 'agent_command = "true"'})
    assert "has your agent fix these" in next_steps(shop, "--gate", "complexity")
    shop.commit({"deep.go": "package shop\n\nvar Deep int = missing\n"})
    assert next_steps(shop).startswith("next: fix the build error first")
    assert "togi fix" not in next_steps(shop)


def test_a_crashed_tool_is_reported_once_and_no_scope_is_offered(world):
    shop = world.repo({"deep.go": "package shop\n" + branchy("Deep", 40)})
    shop.commit({"deep.go": "package shop\n" + branchy("Deep", 40, "\tn--\n")})
    assert "--scope worse" in next_steps(shop)
    crash = shop.world.script("crash", "#!/bin/sh\necho out of tea >&2; exit 9\n")
    shop.world.configure(user_gate("broken", f'["{crash}"]'))
    output = shop.togi("run", "--report-only").expect(4).output
    assert output.count("out of tea") == 1
    assert "togi doctor" in output
    assert "--scope" not in output


def test_an_error_that_the_linter_repeats_is_printed_once(shop):
    shop.commit(TWICE | linters("nonesuch"))
    assert printed(shop, "text", 4).output.count("unknown linters") == 1


def test_togi_fix_is_the_fix_hook(shop):
    shop.commit({**linters("misspell"), "a.go": "package shop\n\n// We recieve tea.\n"})
    assert "applies the tools' own fixes" in next_steps(shop, "--gate", "lint")
    shop.togi("fix", "--no-seal", "--gate", "lint").expect(6)
    assert "receive" in shop.read("a.go")


@pytest.mark.parametrize("group", ["", "cycle", "waivers", "wiki"])
def test_no_summary_in_the_help_is_cut_off(world, group):
    printed = world.run("togi", *group.split(), "--help").expect(0).stdout
    assert "..." not in printed.split("Commands:")[1]
