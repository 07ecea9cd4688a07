import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.shop import BAD, FIXED, saver, use_plain_hook
from tests.support.tools import PROJECT
from tests.support.world import Repo, writes


@pytest.mark.parametrize("action", ["fix", "land", "waive"])
@pytest.mark.parametrize("kind", ["kill", pytest.param("fill", marks=pytest.mark.system)])
def test_a_fault_at_any_step_loses_nothing(tmp_path, kind, action):
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(24 << 20), "--tmpfs", tmp_path]
    argv = [sys.executable, "-m", "tests.reliability.trials", tmp_path, kind, action, "75"]
    done = subprocess.run(
        [*(small_disk if kind == "fill" else []), *argv],
        cwd=PROJECT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-500:] + done.stderr[-3000:]
    assert len(done.stdout.splitlines()) >= {"fix": 75, "land": 22, "waive": 3}[action]


def test_eight_pushes_and_a_fix_at_once(shop):
    use_plain_hook(shop)
    shop.commit(BAD)
    worktrees = []
    for n in range(8):
        shop.git("worktree", "add", "-q", "-b", f"b{n}", f"../w{n}", "main")
        worktrees.append(Repo(shop.world, shop.world.root / f"w{n}"))
        worktrees[n].commit({f"f{n}.go": saver("New", checked=n % 2 == 0)})
    with ThreadPoolExecutor(9) as pool:
        fix = pool.submit(
            shop.fix, "--no-seal", "--agent-command", shop.world.agent(writes(FIXED)).command
        )
        pushes = list(pool.map(lambda repo: repo.run("git", "push", "origin", "HEAD"), worktrees))
    fix.result().expect(6)
    for n, push in enumerate(pushes):
        assert (f"f{n}.go:6" in push.expect(n % 2).output) == bool(n % 2)
