"""The brief for tests that kill surviving mutants."""

from collections.abc import Sequence

from togi.agents.briefs import compose, findings_section, pages_section, refusals_section
from togi.finding import Finding

_SEAL = """\
# Add tests that notice the mistakes below

You are in a checkout of a Go branch whose tests pass. Each finding is a mutant, a small deliberate
mistake that no test noticed, or else changed code that no test reaches. The files hold the real
code, not the mutants. Only the files count: the tests are run, and the mutants are tried again.

- Only add: tests, rows in existing tables, helpers in `_test.go` files, new files in `testdata`.
- Leave everything that exists as it is: the code, its tests, their fixtures and all configuration.
- Each new test must pass on the real code, and fail on at least one of these mutants.
- Code that no test reaches has mutants too. Assert on what it does; do not merely run it.
- The tests run with no network and an empty home folder, and the linters check them too.
- Follow the repository's conventions. Do not run git.
- Pass over a mutant that behaves exactly like the real code. If only those are left, change
  nothing, and end with a line that reads `GIVE UP: ` and why.
"""


def seal_brief(findings: Sequence[Finding], refusals: Sequence[str] = ()) -> str:
    return compose(
        _SEAL, findings_section(findings), refusals_section(refusals), pages_section(findings)
    )
