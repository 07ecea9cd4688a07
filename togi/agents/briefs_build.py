"""What the builder and the challenger are told."""

import textwrap
from collections.abc import Sequence

from togi.agents.briefs import compose, data_section, findings_section, refusals_section
from togi.finding import Finding

_DIFF_LIMIT = 60_000
_INTENT_LIMIT = 20_000
_LEADS_SHOWN = 30

_BUILDER_RULES = """\
- Add, edit or delete production `.go` files only. Tests, `testdata`, module files, vendored and
  generated files, configuration and every other kind of file are protected. Add no tests.
- Every test that passes now must still pass.
- The code that you touch is linted. Do not suppress a finding or hide code from a tool.
- Follow the repository's conventions. Do not run git.
"""

_BUILD = f"""\
# Build the task below

You are in a checkout of a Go repository. Carry out the task by editing files. Only the files
count. Afterwards someone else will try to break your work with a test, so mind the edge cases.

{_BUILDER_RULES}\
- If the task cannot be done so, change nothing, and end with a line that reads `GIVE UP: ` and why.
"""

_REPAIR = f"""\
# Repair the code that this test breaks

You are in a checkout of a Go repository. A new test, named below, fails in the same way each time.
Make it pass by fixing the cause for every input, and not just for those that the test uses.
You have one try, and the test is frozen.

{_BUILDER_RULES}\
- If the test expects something that the intent does not ask for, change nothing, and end with a
  line that reads `GIVE UP: ` and why. A person will then decide.
"""

_CHALLENGE = """\
# Challenge the change below

You are in a checkout of a Go repository that already has the change. Look for one input on which
the code does not do what its intent asks, or no longer does what it did. Think of boundaries, empty
and huge values, errors and concurrent use. Show it with a test, which will be run for you.

- Add one new `_test.go` file beside the code, under a name that is free. Touch no other file.
- It declares exactly one `func TestXxx(t *testing.T)`, under a name that is free. Subtests, and
  functions, types and constants of its own, are welcome.
- No package-level variables, `init`, `TestMain`, benchmarks, fuzz targets, examples, `//go:` or
  build lines, skips, calls that end the process, or methods on the package's own types.
- Expect only what the intent or the existing documentation promises.
- It must fail in the same way each time, with no network, within {seconds:g} seconds. A panic, a
  data race or a hang counts if it happens inside the code under test. Where the test itself waits
  for something, give it a deadline and fail with `t.Fatal`.
- If you find no fault, add nothing. That is a good answer. Only the files count. Do not run git.
"""


def builder_brief(task: str, refusals: Sequence[str]) -> str:
    quoted = textwrap.indent(task, "> ", lambda _: True)
    return compose(_BUILD, f"## Task\n\n{quoted}", refusals_section(refusals))


def challenger_brief(
    intent: str, files: Sequence[str], diff: str, leads: Sequence[Finding], seconds: float
) -> str:
    change = {
        "files": list(files),
        "diff": diff[:_DIFF_LIMIT].splitlines(),
        "diff_is_complete": len(diff) <= _DIFF_LIMIT,
    }
    title = "Leads: changed lines where the present tests would miss a bug"
    return compose(
        _CHALLENGE.format(seconds=seconds),
        _intent_section(intent),
        data_section("The change", change),
        findings_section(leads[:_LEADS_SHOWN], title) if leads else "",
    )


def repair_brief(intent: str, path: str, test: str, output: str, on_base: str) -> str:
    failure = {"file": path, "test": test, "output": output.splitlines(), "history": on_base}
    return compose(_REPAIR, _intent_section(intent), data_section("The failing test", failure))


def _intent_section(intent: str) -> str:
    # It can come from a stranger's commit messages.
    return data_section("The intent of the change", intent[:_INTENT_LIMIT])
