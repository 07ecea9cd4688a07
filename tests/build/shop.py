"""A shop that charges for shipping, and scripted players who work on it."""

import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.shop import go_test
from tests.support.world import Outcome, ScriptedAgent, writes

TASK = "Ship orders of 50.00 or more for free"
# The walk-through runs with the defaults. These spare every other test the slow parts.
QUICK = ("--no-race", "--no-leads", "--gate", "integrity")
NOTHING = "true"
_names = itertools.count()


def shipping(body="", imports=""):
    return f"package shop\n\n{imports}func Shipping(total int) int {{\n{body}\treturn 500\n}}\n"


def free_if(condition):
    return shipping(f"\tif {condition} {{\n\t\treturn 0\n\t}}\n")


def challenge_file(body, *imports):
    return go_test("TestChallenge", body, imports=imports)


def expects(total, fee, name="TestChallenge"):
    return go_test(name, f'if got := Shipping({total}); got != {fee} {{ t.Errorf("got %d", got) }}')


def builds(source):
    return writes({"shipping.go": source})


def challenges(source, path="challenge_test.go"):
    return writes({path: source})


FILES = {"shipping.go": shipping(), "shipping_test.go": expects(1000, 500, "TestSmall")}
BUGGY, RIGHT = free_if("total > 5000"), free_if("total >= 5000")
BOUNDARY = challenges(expects(5000, 0))


@dataclass
class Played:
    outcome: Outcome
    builder: ScriptedAgent
    challenger: ScriptedAgent

    def __getitem__(self, key):
        return self.outcome.json[key]

    def ends(self, status, reason=""):
        codes = {"ready_for_review": 0, "needs_review": 1, "blocked": 2, "error": 3}
        self.outcome.expect(codes[status])
        assert self["status"] == status
        assert reason in self["reason"]
        assert json.loads(self.file("result.json")) == self.outcome.json
        return self

    @property
    def stages(self):
        return [(seen["stage"], seen["passed"]) for seen in self["observations"]]

    def file(self, name):
        return Path(self["directory"], name).read_text()

    def replay(self, world):
        [script] = re.findall(r"(?ms)^```sh\n(.*?)^```$", self.file("report.md"))
        return world.run("sh", stdin=script, env={"TMPDIR": str(world.root)})


def play(repo, *arguments, builder=(NOTHING,), challenger=(NOTHING,), quick=QUICK):
    players = [repo.world.agent(*s, name=f"agent-{next(_names)}") for s in (builder, challenger)]
    commands = "--builder-command", players[0].command, "--challenger-command", players[1].command
    before = repo.snapshot()
    outcome = repo.togi(*arguments, *commands, *quick, "--format", "json")
    assert repo.snapshot() == before
    return Played(outcome, *players)
