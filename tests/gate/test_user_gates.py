"""Gates that a user adds as data."""

import json

import pytest

from tests.support.shop import BAD, FILES, saver, user_gate

TODO = {"todo.go": "package shop\n\n// TODO: new\nfunc Later() {}\n"}
GREP = '["grep", "-Hn", "TODO", "{{.files}}"]'


def prints(world, text):
    (world.root / "printed").write_text(text)
    return json.dumps(["cat", str(world.root / "printed")])


def test_a_gate_in_the_go_togis_format_loads_unchanged(shop):
    binding = r"""
        language = "go"
        tool = "staticcheck"
        command = ["staticcheck", "-checks={{.checks}}", "./..."]
        finding_exit_codes = [1]
        normalizer = 'regex:(?P<file>[^:]+):(?P<line>\d+):\d+: (?P<text>.+) \((?P<code>\w+)\)'
        rule_id = "staticcheck/any"
        message = "{{.code}}: {{.text}}"
        settings = { checks = "SA*" }
        severity_map = { default = "error" }
        aliases = { "staticcheck/*" = "avoid-known-bug-patterns" }

        [version]
        command = ["staticcheck", "-version"]
        pattern = '\(v?(\d+\.\d+\.\d+)\)'
        constraint = ">=0.5.0 <1.0.0"
    """
    shop.world.configure(user_gate("static", "[]") | {"gates/static/go/binding.toml": binding})
    shop.world.configure({"gates/clippy/gate.toml": "", "gates/clippy/rust/binding.toml": ""})
    shop.commit({"same.go": "package shop\n\nfunc Same(a int) bool { return a == a }\n"})
    [finding] = shop.report("--gate", "static").expect(1).json["findings"]
    assert finding["message"].startswith("SA4000: identical expressions")
    assert finding["page"] == "avoid-known-bug-patterns"


def test_a_users_gate_replaces_a_shipped_one_and_gets_only_touched_files(world):
    repo = world.repo(
        {**FILES, "older.go": "package shop\n\n// TODO: old\n", "todo.go": "package shop\n"}
    )
    world.configure(user_gate("lint", GREP, "success_exit_codes = [0, 1]"))
    repo.commit({**BAD, **TODO, "older.go": "package shop\n\n// TODO: old\n\nvar X int\n"})
    assert repo.report().expect(1).findings == [("lint/rule", "todo.go")]


def test_rule_and_severity_come_from_regex_groups_on_stderr(shop):
    binding = r"""
output = "stderr"
ignore_lines = '#.*'
normalizer = 'regex:(?P<file>\S+):(?P<line>\d+) (?P<level>\w) (?P<rule>\w+) (?P<text>.+)'
rule_id = "own/{{.rule}}"
severity = "{{.level}}"
severity_map = { E = "error", I = "info" }"""
    command = '["sh", "-c", "printf \'# x\\\\nbad.go:5 I tip a\\\\nbad.go:6 E bug b\\\\n\' >&2"]'
    shop.world.configure(user_gate("own", command, binding))
    shop.commit(BAD)
    found = shop.report("--gate", "own").expect(1).json["findings"]
    assert [(f["rule_id"], f["severity"], f["blocking"]) for f in found] == [
        ("own/tip", "info", False),
        ("own/bug", "error", True),
    ]


ITEM = {"rule_id": "own/rule", "file": "./bad.go", "line": 6, "message": "no", "severity": "error"}
PLACE = {"artifactLocation": {"uri": "b%61d.go"}, "region": {"startLine": 6}}
RESULT = {"ruleId": "rule", "message": {"text": "no"}, "locations": [{"physicalLocation": PLACE}]}


@pytest.mark.parametrize(
    ("normalizer", "document"),
    [
        ("exec", [ITEM]),
        ("exec", ITEM),
        ("exec", {"findings": [ITEM]}),
        ("sarif", {"runs": [{"results": [RESULT]}]}),
    ],
)
def test_structured_output(shop, normalizer, document):
    command = prints(shop.world, json.dumps(document))
    shop.world.configure(user_gate("own", command, f'normalizer = "{normalizer}"'))
    shop.commit(BAD)
    assert shop.report("--gate", "own").expect(1).findings == [("own/rule", "bad.go")]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo surprise", "does not match"),
        ("echo bad.go:99: far", "line 99"),
        ("echo ../x.go:1: out", "not in the commit"),
        ("exit 1", "exited 1"),
        ("echo old.go:6: old; echo panic >&2; exit 1", "panic"),
        ("kill -9 $$", "exited -9"),
        ("echo >> old.go", "edited old.go"),
    ],
)
def test_a_gate_that_cannot_be_trusted_is_errored(shop, script, cause):
    shop.world.configure(
        user_gate("own", json.dumps(["sh", "-c", script]), "finding_exit_codes = [1]")
    )
    shop.commit(BAD)
    before = shop.snapshot()
    assert cause in shop.report("--gate", "own").expect(4).json["gates"][0]["error"]
    assert shop.snapshot() == before


def test_a_gate_can_judge_other_files_than_go(world):
    repo = world.repo({"notes.md": "TODO: old\n"})
    world.configure(user_gate("todo", GREP, "success_exit_codes = [0, 1]", 'inputs = ["*.md"]'))
    repo.commit({"notes.md": "TODO: old\nTODO: new\n", "todo.go": saver("TODO")})
    [finding] = repo.report("--gate", "todo").expect(1).json["findings"]
    assert (finding["file"], finding["line"]) == ("notes.md", 2)


def test_editing_a_gates_script_makes_it_run_again(shop):
    shop.world.configure(user_gate("own", prints(shop.world, "")))
    shop.commit(BAD)
    shop.report("--gate", "own").expect(0)
    prints(shop.world, "bad.go:6: now\n")
    shop.report("--gate", "own").expect(1)


@pytest.mark.parametrize(
    ("command", "binding", "cause"),
    [
        ('["x", "{{.nothing}}"]', "", "'nothing', which is not in [settings]"),
        ('["x", "-f={{.files}}"]', "", "an argument of its own"),
        ('["x"]', "normalizer = 'regex:('", "bad regular expression"),
        ('["x"]', 'normalizer = "clippy-json"', "normalizer must be"),
        ('["x"]', "finding_exit_codes = [0]", "exit codes"),
        ('["x"]', "comand = 1", "comand: unknown key"),
        ("[", "", "not valid TOML"),
    ],
)
def test_a_broken_gate_file_is_named(shop, command, binding, cause):
    shop.world.configure(user_gate("own", command, binding))
    message = shop.report().expect(64).stderr
    assert "own/go/binding.toml" in message
    assert cause in message
