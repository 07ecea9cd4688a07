"""A kept sample of each stored file opens, and what is old is pruned."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.shop import BAD, FIXED

SAMPLES = Path(__file__).with_name("samples") / "1"


@pytest.fixture
def restored(shop):
    """State as format 1 wrote it: a waiver, and a fix whose landing was refused."""
    shop.commit(BAD)
    shutil.copytree(SAMPLES / "repository", shop.world.state / shop.git("rev-parse", "main"))
    return shop


def test_the_report_and_the_events(restored):
    assert restored.togi("status", "--all").expect(0).stdout.split()[1:] == [
        "fix",
        "blocked",
        "holds",
        "work",
    ]
    report = restored.togi("status", "--format", "json").expect(0).json
    assert report["fix"]["fixed"][0]["snippet"] == "\tos.Remove(path)"


def test_the_waivers(restored):
    assert restored.report().expect(0).json["waivers"][0]["reason"] == "best effort"


def test_the_kept_work(restored):
    restored.togi("land", "2027").expect(0)
    assert restored.read("bad.go") == FIXED["bad.go"]


def test_the_remembered_id_outlives_a_new_root_commit(restored):
    restored.togi("waivers", "list").expect(0)
    [memory] = restored.world.state.glob("clones/*.json")
    assert (
        json.loads(memory.read_text()).keys()
        == json.loads((SAMPLES / "clone.json").read_text()).keys()
    )
    restored.git("switch", "-q", "--orphan", "reborn")
    restored.commit({"a.txt": "a"})
    assert "best effort" in restored.togi("waivers", "list").stdout


def test_a_newer_format_is_refused_and_left_alone(restored):
    [waivers] = restored.world.state.glob("*/waivers.toml")
    waivers.write_text("version = 2\n")
    assert "cannot read" in restored.report().expect(64).stderr
    assert waivers.read_text() == "version = 2\n"


def test_old_workspaces_and_excess_results_are_pruned(shop):
    cache = shop.world.cache
    old = [
        cache / "workspaces/gone/slot-0.lock",
        cache / "workspaces/gone/slot-0/file",
        cache / "results/old",
    ]
    for path in old:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.truncate(path, 300 << 20)
        os.utime(path, (0, 0))
    shop.commit(BAD)
    shop.report().expect(1)
    assert [path.exists() for path in old[1:]] == [False, False]
    assert len(list(cache.glob("workspaces/*/slot-0"))) == 1
