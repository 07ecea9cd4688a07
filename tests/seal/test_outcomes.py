"""Mutants and tests that misbehave."""

from tests.seal.shop import (
    FREE,
    START,
    WEAK,
    branch,
    checking,
    counts,
    go,
    notes,
    seal,
)
from tests.support.sandbox import needs_sandbox

pytestmark = needs_sandbox


def test_a_mutant_that_loops_times_out(world):
    code = go("""
        func Drain(n int) (left int) {
            for left = n; left != 0; {
                left--
            }
            return
        }
    """)
    repo = branch(world, {"a.go": code, "a_test.go": checking(TestDrain="Drain(3) == 0")})
    assert counts(seal(repo).expect(0)) == {"killed": 1, "timed_out": 1}


def test_a_mutant_that_eats_memory_is_ended(world):
    code = go("func Greedy() bool {\n\treturn false\n}\n")
    test = go(
        """
        func TestGreedy(t *testing.T) {
            if Greedy() {
                hoard := make([]byte, 1200<<20)
                for at := 0; at < len(hoard); at += 4096 {
                    hoard[at] = 1
                }
                time.Sleep(time.Hour)
                t.Log(hoard[0])
            }
            time.Sleep(700 * time.Millisecond) // which earns the mutant time to grow
        }
        """,
        "testing",
        "time",
    )
    assert counts(seal(branch(world, {"a.go": code, "a_test.go": test})).expect(0)) == {"killed": 1}


def test_a_flaky_test_kills_nothing(world):
    flaky = go(
        """
        func TestMoody(t *testing.T) {
            Free(50)
            if os.Mkdir(os.Getenv("GOCACHE")+"/ran-before", 0o700) != nil {
                t.Fail()
            }
        }
        """,
        "os",
        "testing",
    )
    repo = branch(world, {"free.go": FREE, "free_test.go": WEAK, "moody_test.go": flaky})
    result = seal(repo).expect(6)
    assert counts(result) == {"killed": 1, "survived": 1}
    assert "are flaky, and so kill nothing: TestMoody" in notes(result)


def test_a_test_that_relies_on_an_earlier_one_still_kills(world):
    tests = go(
        """
        var total int

        func TestFirst(t *testing.T) { total = 50 }

        func TestSecond(t *testing.T) {
            if !Free(total) {
                t.Fail()
            }
        }
        """,
        "testing",
    )
    repo = branch(world, {"free.go": FREE, "free_test.go": tests})
    assert counts(seal(repo).expect(0)) == {"killed": 2}


def test_a_mutant_that_wrecks_a_fixture_spoils_no_other(world):
    test = go(
        """
        func TestFixture(t *testing.T) {
            _, missing := os.Stat("testdata/kept")
            if missing != nil || os.WriteFile("testdata/out", nil, 0o600) != nil {
                t.Fail()
            }
            if !Free(50) {
                os.Remove("testdata/kept")
            }
        }
        """,
        "os",
        "testing",
    )
    repo = branch(world, {"free.go": FREE, "free_test.go": test, "testdata/kept": "x"})
    assert counts(seal(repo).expect(6)) == {"survived": 2}


def test_a_mutant_that_cannot_stand_behind_the_switch_is_tried_alone(world):
    code = go("""
        type name string

        func Join(a, b name) (joined name) {
            joined = a + b
            return
        }

        func Scale(f float64) (scaled float64) {
            const side = 4
            scaled = f * (side + 2)
            return
        }
    """)
    test = checking(TestBoth='Join("a", "b") == "ab" && Scale(2) == 12')
    base = {**START, "go.mod": "module example.com/shop\n\ngo 1.12\n"}
    repo = branch(world, {"a.go": code, "a_test.go": test}, base)
    assert counts(seal(repo).expect(0)) == {"killed": 4, "not_compiled": 1}


def test_lines_keep_their_numbers_behind_the_switch(world):
    code = go(
        """
        func Line(a, b bool) (line int) {
            if a && // both
                b {
                _, _, line, _ = runtime.Caller(0)
            }
            return
        }
        """,
        "runtime",
    )
    test = checking(TestLine="Line(true, true) == 10 && Line(true, false) == 0")
    repo = branch(world, {"a.go": code, "a_test.go": test})
    assert counts(seal(repo).expect(0)) == {"killed": 2}


def test_a_program_that_a_test_builds_has_the_mutants(world):
    world.configure({"config.toml": 'sandbox = "off"\n'})  # for Go's warm cache
    code = go(
        "func main() { os.Exit(status()) }\n\nfunc status() int { return 0 }\n",
        "os",
        package="main",
    )
    test = checking(
        "os/exec", package="main", TestRuns='exec.Command("go", "run", ".").Run() == nil'
    )
    repo = branch(world, {"cmd/main.go": code, "cmd/main_test.go": test})
    assert counts(seal(repo).expect(0)) == {"killed": 1}
