"""Mutation-test what the branch changed, and have an agent add the tests that are missing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from togi.agents import briefs
from togi.agents.briefs_seal import seal_brief
from togi.agents.contract import Agent
from togi.errors import TogiError
from togi.finding import Finding
from togi.go.mutants.mutant import Mutant
from togi.judge.seal.additions import Additions, read_additions
from togi.judge.seal.findings import SealResult, conclude
from togi.judge.seal.mutation_run import NOTICED, MutationResults, try_mutants
from togi.judge.seal.selection import WHOLE, Shard, select
from togi.sandbox.backends import NoSandbox
from togi.verdict import SealSummary
from togi.workflows.attempt import AgentTask, Attempt, attempt_with_retry
from togi.workflows.check import check, list_uncommitted
from togi.workflows.fix_progress import FixProgress
from togi.workflows.session import Session


def seal(session: Session, shard: Shard = WHOLE) -> None:
    """`togi seal`, which changes nothing."""
    if session.range.head == session.range.merge_base:
        check(session)  # which knows what an empty range means
        return
    list_uncommitted(session)
    session.report.verdict = "unsealed"
    if results := _first_results(session, session.range.head, shard):
        sealed = _publish(session, results, session.range.head, []).summary.status == "sealed"
        session.report.verdict = "merge-ready" if sealed else "unsealed"


def seal_fix(progress: FixProgress, agent: Agent | None) -> None:
    if results := _first_results(progress.session, progress.commit, WHOLE):
        _Sealing(progress, results).work(agent)


def leads(session: Session, base: str, head: str, seconds: float) -> list[Finding]:
    """Where the tests of `head` are weak, as far as can be learned in the time."""
    mutants = select(session.runner, base, head).mutants
    results = try_mutants(session.runner, head, mutants, seconds, explain=False)
    return _conclude(session, results, head).findings


def _first_results(session: Session, commit: str, shard: Shard) -> MutationResults | None:
    """Run the mutants. Without a sandbox, returns None and puts the reason in the report."""
    selection = select(session.runner, session.range.merge_base, commit, shard)
    seconds = session.settings.seal.budget
    try:
        results = try_mutants(session.runner, commit, selection.mutants, seconds)
    except NoSandbox as error:
        session.report.seal = SealSummary(status="skipped", reason=str(error))
        return None
    return replace(results, not_analysed=selection.not_analysed)


def _conclude(session: Session, results: MutationResults, commit: str) -> SealResult:
    tree = session.runner.project(commit).tree
    return conclude(results, tree, session.judge.waivers, session.settings)


def _publish(
    session: Session, results: MutationResults, commit: str, others: list[Finding]
) -> SealResult:
    report, made = session.report, _conclude(session, results, commit)
    report.seal = made.summary
    report.tests_ran |= results.tests_ran
    report.waivers = list(dict.fromkeys([*report.waivers, *made.waivers]))
    report.not_analysed = list(dict.fromkeys([*report.not_analysed, *results.not_analysed]))
    blocking = made.summary.status != "sealed"
    session.show([*others, *(finding.replace(blocking=blocking) for finding in made.findings)])
    return made


@dataclass
class _Sealing:
    progress: FixProgress
    results: MutationResults  # of `progress.commit`

    def work(self, agent: Agent | None) -> None:
        made = self._publish()
        while agent and made.summary.status != "sealed" and made.gaps and not self.results.faults:
            try:
                tried = self._attempt(agent, made)
            except TogiError as error:
                made.summary.notes.append(f"the agent was stopped: {error}")
                return
            if not tried.kept:
                why = "; ".join(tried.refusals[:3])
                made.summary.notes.append(f"no more tests were added: {why}")
                return
            self.progress.advance(tried.commit, agent.name)
            made = self._publish()

    def _publish(self) -> SealResult:
        progress = self.progress
        return _publish(
            progress.session, self.results, progress.commit, progress.judgement.findings
        )

    def _attempt(self, agent: Agent, made: SealResult) -> Attempt:
        asked = [finding for finding, _ in made.gaps][: briefs.FINDINGS_PER_BRIEF]
        sources = list(dict.fromkeys(finding.file for finding in asked))
        tests = [f"{path.removesuffix('.go')}_test.go" for path in sources]
        project = self.progress.session.runner.project(self.progress.commit)
        start, files = self.progress.commit, [*sources, *filter(project.has, tests)]

        def task_for(refusals: list[str]) -> AgentTask:
            brief = seal_brief(asked, refusals)
            return AgentTask(agent=agent, brief=brief, start=start, role="seal", files=files)

        return attempt_with_retry(
            self.progress.session, task_for, lambda tried: self._review(tried, asked)
        )

    def _review(self, tried: Attempt, asked: list[Finding]) -> list[str]:
        if not tried.change.files and (reason := tried.gave_up):
            return [f"the agent gave up: {reason}"]
        additions = read_additions(tried.change)
        if refusals := additions.refusals or self.progress.refusals(
            tried.commit, asked, shrink=False
        ):
            return refusals
        after = self._rerun_mutants(tried.commit, additions)
        if refusals := after.faults or list(self._shortcomings(tried.commit, additions, after)):
            return refusals
        self.results = after
        return []

    def _rerun_mutants(self, commit: str, additions: Additions) -> MutationResults:
        """Run the surviving mutants again, and the killed ones too if an old test was edited."""
        by_mutant, session = self.results.by_mutant, self.progress.session
        again = [
            m for m, result in by_mutant.items() if result.is_open or additions.touches_old_tests
        ]
        after = try_mutants(session.runner, commit, again, session.settings.seal.budget)
        return replace(
            after, by_mutant=by_mutant | after.by_mutant, not_analysed=self.results.not_analysed
        )

    def _shortcomings(
        self, commit: str, additions: Additions, after: MutationResults
    ) -> Iterator[str]:
        before, now = _noticed(self.results), _noticed(after)
        for mutant in before:
            if mutant not in now:
                yield f"{mutant.path}:{mutant.line}: a mutant that was killed now survives"
        gained = [mutant for mutant in now if mutant not in before]
        if not gained:
            yield "; ".join(["the new tests kill none of the mutants", *after.notes])
            return
        for folder, name in additions.new_tests:
            credited = any(name in after.by_mutant[mutant].tests for mutant in gained)
            if not (credited or self._kills(commit, folder, name, gained)):
                yield f"{name} kills none of the mutants; strengthen it or leave it out"

    def _kills(self, commit: str, folder: str, test: str, mutants: list[Mutant]) -> bool:
        """A mutant is credited to the first test that fails, so a later one needs its own turn."""
        session, only = self.progress.session, {folder: [test]}
        seconds = session.settings.seal.budget
        alone = try_mutants(session.runner, commit, mutants, seconds, only=only, explain=False)
        return bool(_noticed(alone))


def _noticed(results: MutationResults) -> dict[Mutant, None]:
    return {
        mutant: None for mutant, result in results.by_mutant.items() if result.status in NOTICED
    }
