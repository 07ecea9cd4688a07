"""The Go program that togi ships is held to the standard that togi sets."""

from pathlib import Path

import pytest

from togi.go import helper


@pytest.mark.parametrize("command", ["gofmt -l .", "go vet .", "gocyclo -over 15 ."])
def test_it_has_no_findings(world, command):
    assert world.run(*command.split(), cwd=Path(helper.__file__).parent).expect(0).output == ""


def test_its_own_tests_pass(world):
    assert world.run("go", "test", cwd=Path(helper.__file__).parent).expect(0).stdout[:4] == "PASS"
