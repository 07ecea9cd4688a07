"""A short, seeded part of benchmarks/differential."""

import sys

import pytest

from tests.support.tools import PROJECT


@pytest.mark.parametrize(("seed", "config"), [(1, "standard"), (2, "typed"), (3, "fast")])
def test_random_changes_get_the_findings_of_the_plain_run(world, seed, config):
    options = ["--seed", seed, "--config", config, "--samples", 8, "--changes", 16]
    done = world.run(sys.executable, PROJECT / "benchmarks" / "differential", *options).expect(0)
    assert done.stdout.endswith(" changes, 0 differences\n")
    assert "'findings': 0," not in done.stdout
