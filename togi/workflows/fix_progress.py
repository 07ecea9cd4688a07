"""The verified work of a fix run so far, and the checks that further work must pass."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from togi.finding import Finding
from togi.git.change import Change
from togi.judge.integrity import check_batch
from togi.judge.judgement import Judgement
from togi.judge.suite import Suite
from togi.state.ledger import Work
from togi.state.schema import plain
from togi.verdict import SANDBOX_CURE, FixSummary
from togi.workflows.commit_message import fix_message
from togi.workflows.session import Session

_GATE_HINT = f"a gate failed in the sandbox; if it works outside, {SANDBOX_CURE}"


@dataclass
class FixProgress:
    session: Session
    suite: Suite
    summary: FixSummary
    commit: str
    judgement: Judgement
    authors: list[str] = field(default_factory=list)

    def judge(self, commit: str) -> Judgement:
        return self.session.judge.judge(self.session.range.merge_base, commit)

    def refusals(self, commit: str, asked: Sequence[Finding], *, shrink: bool = True) -> list[str]:
        """The reasons to refuse `commit` as the next step. The cheapest checks come first."""
        batch = self.session.runner.change(self.commit, commit)
        if not batch.files:
            return ["no file changed"]
        if violations := self._integrity_violations(batch, asked):
            return violations
        self.suite.establish_for(self.commit, commit)
        after, notes = self.judge(commit), self.session.report.notes
        if after.errors and self.session.runner.is_confined and _GATE_HINT not in notes:
            notes.append(_GATE_HINT)
        regressions = self._regressions(after, shrink=shrink)
        return regressions or [str(failure) for failure in self.suite.verify(self.commit, commit)]

    def advance(self, commit: str, author: str) -> None:
        """Take in a commit that has no refusals, and store the whole of the work so far."""
        after = self.judge(commit)
        self.summary.fixed += extra_findings(self.judgement.blockers, after.blockers)
        self.commit, self.judgement = commit, after
        self.authors = list(dict.fromkeys([*self.authors, author]))
        self.session.record(after)
        self.save()

    def save(self) -> None:
        session = self.session
        work = Work(
            kind="fix",
            branch=session.target.branch,
            head=session.range.head,
            message=fix_message(session.report, self.summary, self.authors),
            options=plain(session.options.replace(in_hook=False)),
        )
        session.run.keep(work, session.runner.change(work.head, self.commit).patch())

    def _integrity_violations(self, batch: Change, asked: Sequence[Finding]) -> list[str]:
        session = self.session
        branch = session.runner.change(session.range.merge_base, self.commit)
        violations, _ = session.judge.waivers.apply(check_batch(batch, branch, asked), batch.new)
        return list(map(str, violations))

    def _regressions(self, after: Judgement, *, shrink: bool) -> list[str]:
        before = self.judgement.blockers
        sizes = {f.anchor: f.measure or 0 for f in sorted(before, key=lambda f: f.measure or 0)}
        grown = [
            f for f in after.blockers if (f.measure or 0) > sizes.get(f.anchor, f.measure or 0)
        ]
        problems = [
            f"new finding at {finding}" for finding in extra_findings(after.blockers, before)
        ]
        problems += [f"worse at {finding}" for finding in grown]
        if shrink and not problems and len(after.blockers) >= len(before):
            problems = [f"still there: {finding}" for finding in after.blockers]
        return [*after.errors, *problems]


def extra_findings(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """Those of `findings` that `others` lack, counting each occurrence and allowing for moves."""
    for identity in (attrgetter("file", "anchor"), attrgetter("anchor")):
        findings, others = _less(findings, others, identity), _less(others, findings, identity)
    return list(findings)


def _less(
    findings: Sequence[Finding], others: Sequence[Finding], identity: Callable[[Finding], Hashable]
) -> list[Finding]:
    spare, extra = Counter(map(identity, others)), []
    for finding in findings:
        spare[identity(finding)] -= 1
        if spare[identity(finding)] < 0:
            extra.append(finding)
    return extra
