"""Every togi command that the manual shows, run as it is written.

Each scene is a list of steps. A step is a command with its exit code and a pattern for what it
prints, or a function that prepares the repository.
"""

import re
import signal
import subprocess
import time
import urllib.request

import pytest

from tests.build import shop as shipping
from tests.docs.pages import shown_commands
from tests.seal.shop import FREE, WEAK
from tests.support.shop import BAD, FILES, FIXED
from tests.support.world import writes
from togi.agents.definitions import SHIPPED
from togi.sandbox.backends import why_unavailable

SHOWN = shown_commands()
# It plays every part, and tells which from the brief.
STAND_IN = f"""#!/bin/sh
case "$(cat)" in
*"# Fix the findings"*) [ -z "$IDLE" ] || exit 0
{writes(FIXED)};;
*"# Build the task"* | *"# Repair the code"*) {shipping.builds(shipping.RIGHT)};;
*"# Challenge the change"*) grep -q ">=" shipping.go && exit
{shipping.BOUNDARY};;
*"# Phase: execute"*) echo line >> notes.txt;;
*"# Phase: review"*) echo "Score: 8/10";;
esac
""".encode()
LANDED = r"landed [0-9a-f]{12}"


def branch(files):
    """Starts `feat` afresh, with these files."""

    def prepare(repo):
        repo.git("reset", "-q", "--hard", "main")
        repo.commit(files)

    return prepare


def drafts(files):
    return lambda repo: repo.write(files)


def own_agent(repo):
    repo.write({"my-agent": STAND_IN})
    (repo.path / "my-agent").chmod(0o755)
    branch(BAD)(repo)


def warmed(repo):
    for _ in range(1000):
        if re.search("warm +findings", repo.togi("status", "--all").stdout):
            return
        time.sleep(0.3)
    pytest.fail("nothing was judged in the background")


SCENES = {
    "the first steps": [
        branch(BAD),
        ("togi install", 0, "installed .*pre-push"),
        ("git push", 1, "bad.go:6"),
        ("togi-fix --agent codex", 6, f"{LANDED}.*togi: unsealed"),
        ("git push", 0, "new branch"),
        ("togi doctor", 0, "pre-push runs togi"),
        ("togi uninstall", 0, "removed .*pre-push"),
    ],
    "fixing": [
        branch(BAD),
        ("togi-fix --agent ollama --model qwen3.5:27b", 6, LANDED),
        own_agent,
        ("togi-fix --agent-command './my-agent --quiet'", 6, LANDED),
        branch(BAD),
        ("IDLE=1 togi-fix --no-seal --agent codex --max-iterations 1", 3, "togi: rails"),
        ("togi resume --max-iterations 40", 6, LANDED),
        branch(BAD),
        ('togi-pre-push --fix --agent codex "$@"', 6, f"{LANDED}.*this push is stopped"),
        branch(BAD),
        ("togi push --agent codex -u origin HEAD", 0, f"{LANDED}.*new branch"),
    ],
    "judging": [
        branch(BAD),
        ("togi warm", 0, ""),
        warmed,
        ("togi run --report-only --base origin/main", 1, "bad.go:6"),
        ("togi status --format json", 0, '"verdict": "findings"'),
        ('togi waive 0c2963a2 --reason "the file is only read" --expires 30d', 0, "expires"),
        ("togi waivers list", 0, "the file is only read"),
        ("togi waivers list --toml >> .togi-waivers.toml", 0, ""),
        ("togi waivers revoke 0c2963a2", 0, "revoked"),
        (
            "git add --all && git commit -qm Add && togi run --report-only --accept-new-waivers",
            0,
            "waived",
        ),
        ("echo '//nolint' >> bad.go && git add bad.go", 0, ""),
        ("togi-staged --gate integrity --gate complexity", 2, "new-suppression"),
        ("togi install --warm", 0, "installed .*post-commit"),
    ],
    "the seal": [
        branch({"free.go": FREE, "free_test.go": WEAK}),
        ("togi seal", 6, "togi: unsealed"),
        ("togi seal --base origin/main --shard 1/4", 6, "1 killed, 1 survived"),
    ],
    "a contest": [
        branch(shipping.FILES),
        (
            'togi build --builder codex --challenger claude "Free shipping from 50.00"',
            0,
            "ready_for_review",
        ),
        ("togi land 20270102T090000", 0, LANDED),
        branch(shipping.FILES),
        (
            f'togi build --builder codex --challenger claude "{shipping.TASK}"',
            0,
            "ready_for_review",
        ),
        branch({**shipping.FILES, "shipping.go": shipping.BUGGY}),
        ("togi challenge --challenger claude", 1, "found a fault"),
        ("togi challenge --challenger claude --builder codex --repair", 0, "is repaired"),
        ("togi land RUN", 0, LANDED),
    ],
    "cycles": [
        ("togi cycle init", 0, "wrote toryo.config.json"),
        ("togi cycle check", 0, "task 01-write-tests"),
        ("togi cycle run -n 3", 0, "3 kept"),
        drafts({"specs/parser.md": "Parse dates.\n"}),
        ("togi cycle run -n 3 --task parser", 0, "cycle 6: parser.*3 kept"),
        ("togi cycle status", 0, "6 kept"),
        ("togi cycle status --export report.md", 0, "wrote .*report.md"),
        ("togi land RUN", 0, LANDED),
        ("togi dashboard", 130, '"cycles": 6'),
        ("togi dashboard --port 4000", 130, '"cycles": 6'),
        ("mv toryo.config.json nightly.json", 0, ""),
        ("togi cycle check --config nightly.json", 0, "task parser"),
        ("togi dashboard --port 0 --config nightly.json", 130, '"name": "reviewer"'),
    ],
    "the rest": [
        ("togi version", 0, r"togi \d"),
        ('eval "$(_TOGI_COMPLETE=bash_source togi)"', 0, "complete .*_togi_completion togi"),
        ("togi wiki show", 0, "small-composable-functions .shipped"),
        ("togi wiki eject small-composable-functions", 0, "wiki/small-composable-functions.md"),
        ("togi wiki show small-composable-functions", 0, "override"),
        ("togi wiki lint", 0, "0 dangling, 0 conflicting"),
    ],
    "the demo": [
        (
            "togi demo",
            0,
            "agent is a script.*togi: findings.*attempt 1: refused.*new-suppression"
            ".*landed.*seal: sealed.*togi: merge-ready",
        ),
    ],
    "the demo of cycles": [("togi demo --cycle", 0, "dashboard is at.*2 kept, 1 discarded")],
}


def test_every_command_that_is_shown_has_a_scene():
    played = {step[0] for steps in SCENES.values() for step in steps if not callable(step)}
    assert SHOWN.keys() - played == set()


@pytest.mark.parametrize("scene", SCENES)
def test_the_commands_do_what_the_manual_says(world, scene):
    world.script("stand-in", STAND_IN)
    for name in ("ollama", *(path.stem for path in SHIPPED.glob("*.toml"))):
        world.configure({f"agents/{name}.toml": 'command = ["stand-in"]\nconfined_by = "itself"'})
    if why_unavailable():
        world.configure({"config.toml": 'sandbox = "off"'})
    repo = world.repo(FILES)
    repo.git("config", "push.default", "current")
    for step in SCENES[scene]:
        if callable(step):
            step(repo)
            continue
        command, code, pattern = step
        exited, printed = (serve if "dashboard" in command else run)(repo, filled_in(repo, command))
        assert exited == code, f"{command}\n{printed}"
        assert re.search(pattern, printed, re.DOTALL), f"{command}\n{printed}"
        assert [line for line in SHOWN.get(command, ()) if line not in printed] == [], printed


def filled_in(repo, command):
    """With this repository's own run and fingerprint in place of the manual's."""

    def newest_run(_):
        return repo.togi("status", "--format", "json").json["run_id"]

    def fingerprint(_):
        return repo.togi("status", "--format", "json").json["findings"][0]["fingerprint"][:8]

    return re.sub("0c2963a2", fingerprint, re.sub("RUN|20270102T090000", newest_run, command))


def run(repo, command):
    """With the arguments and the input that git gives a pre-push hook."""
    pushed = f"refs/heads/feat {repo.head} refs/heads/feat {'0' * 40}\n"
    script = f"exec 2>&1\n{command}" + "\ncomplete -p togi" * ("_TOGI_COMPLETE" in command)
    done = repo.run("bash", "-ec", script, "bash", "origin", "../shop.git", stdin=pushed)
    return done.code, done.stdout


def serve(repo, command):
    """On a free port, since the one that is shown may be the reader's own dashboard."""
    argv = [*command.split(), "--port", "0"]
    with subprocess.Popen(argv, cwd=repo.path, env=repo.world.env, stdout=subprocess.PIPE) as togi:
        try:
            address = togi.stdout.readline().split()[-1].decode().replace("/?", "/api/overview?")
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(address) as answer:
                printed = answer.read().decode()
        finally:
            togi.send_signal(signal.SIGINT)
    return togi.returncode, printed
