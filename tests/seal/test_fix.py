"""The seal at the end of `togi-fix`."""

from tests.seal.shop import EDGE, FREE, WEAK, branch, checking, counts, notes
from tests.support.sandbox import needs_sandbox
from tests.support.world import writes

pytestmark = needs_sandbox


def fix(repo, agent, *arguments):
    return repo.fix("--gate", "complexity", "--agent-command", agent.command, *arguments)


def test_the_agents_tests_land_once_each_of_them_kills(world):
    repo = branch(world, {"free.go": FREE, "free_test.go": WEAK})
    start = repo.head
    agent = world.agent(
        writes({"edge_test.go": checking(TestEdge="Free(50)", TestIdle="Free(90)")}),
        writes({"edge_test.go": checking(TestEdge="Free(50)", TestSame="Free(25 * 2)")}),
    )
    result = fix(repo, agent).expect(0)
    assert (counts(result), result.findings) == ({"killed": 2}, [])
    assert "`total >= 50` -> `total > 50`" in agent.briefs[0]
    assert "TestIdle kills none of the mutants" in agent.briefs[1]
    assert repo.git("diff", "--name-only", start, "HEAD") == "edge_test.go"
    assert "mutation tests (sealed)" in repo.git("log", "-1", "--format=%B")


def test_the_agent_may_only_add_tests(world):
    repo = branch(world, {"free.go": FREE, "free_test.go": WEAK})
    start = repo.head
    agent = world.agent(
        writes({"edge_test.go": EDGE, "free.go": FREE + "\n// Edited.\n"}),
        writes({"free_test.go": WEAK.replace("80", "50")}),
    )
    result = fix(repo, agent).expect(6)
    assert "free.go: only tests and new testdata may be added" in agent.briefs[1]
    assert "TestFree was changed or removed" in notes(result)
    assert (repo.head, result.findings) == (start, [("togi/mutant-survived", "free.go")])


def test_a_new_test_must_pass_on_the_real_code_and_kill(world):
    repo = branch(world, {"free.go": FREE, "free_test.go": WEAK})
    agent = world.agent(
        writes({"edge_test.go": checking(TestEdge="!Free(50)")}),
        writes({"edge_test.go": checking(TestEdge="Free(51)")}),
    )
    result = fix(repo, agent).expect(6)
    assert "TestEdge failed" in agent.briefs[1]
    assert "the new tests kill none of the mutants" in notes(result)


def test_a_limit_that_runs_out_keeps_the_tests_that_were_won(world):
    files = {"free.go": FREE, "free_test.go": WEAK, "other.go": FREE.replace("Free", "Other")}
    repo = branch(world, files)
    agent = world.agent(writes({"edge_test.go": EDGE}))
    result = fix(repo, agent, "--max-iterations", "1").expect(6)
    assert repo.read("edge_test.go") == EDGE
    assert result.findings == [("togi/uncovered", "other.go")]
    assert "the limit of 1 iteration ran out" in notes(result)
