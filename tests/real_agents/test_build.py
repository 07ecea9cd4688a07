"""A contest in which a real program plays both parts, with only the model scripted."""

import json

import pytest

from tests.agents.model_server import Call
from tests.build.shop import FILES, QUICK, RIGHT, TASK, expects


@pytest.mark.parametrize("name", ["codex"])
def test_builds_challenges_and_repairs(world, name, driver, server):
    repo = world.repo(FILES)
    buggy, right = "\tif total > 5000 {", "\tif total >= 5000 {"
    build, _ = driver.edit(
        "shipping.go", "\treturn 500", f"{buggy}\n\t\treturn 0\n\t}}\n\treturn 500"
    )
    added = "".join(f"+{line}\n" for line in expects(5000, 0).splitlines())
    add = Call("apply_patch", f"*** Begin Patch\n*** Add File: edge_test.go\n{added}*** End Patch")
    server.play(build, "My secret plan.", add, "Done.", *driver.edit("shipping.go", buggy, right))
    world.configure({"config.toml": f'agent = "{name}"\nmodel = "{driver.model}"'})

    result = repo.togi("build", TASK, *QUICK, "--format=json").expect(0).json

    assert result["challenge"]["outcome"] == "repaired"
    assert name in result["provider_versions"][name]
    assert "My secret plan" not in json.dumps(server.requests[2:])
    repo.togi("land", result["run_id"]).expect(0)
    assert repo.read("shipping.go") == RIGHT
    assert repo.read("edge_test.go") == expects(5000, 0)
