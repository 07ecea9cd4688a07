"""Each agent's scores, and the trust and level computed from them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from togi.agents.briefs_cycle import Level
from togi.state.outcomes import TOP_SCORE

_TASKS_BEFORE_TRUST = 3
_DEMOTION_TASKS, _DEMOTION_TRUST = 5, 0.4
_TREND_SPAN, _TREND_MARGIN = 5, 0.3


class Bar(NamedTuple):
    """The least trust and number of tasks that a level needs."""

    trust: float
    tasks: int


@dataclass(frozen=True)
class TrustPolicy:
    initial: float = 0.5
    window: int = 50
    guided: Bar = Bar(0.6, 5)  # noqa: RUF009
    autonomous: Bar = Bar(0.8, 10)  # noqa: RUF009


@dataclass
class AgentRecord:
    policy: TrustPolicy = field(default_factory=TrustPolicy)
    tasks: int = 0
    successes: int = 0
    scores: list[float] = field(default_factory=list)  # the newest `policy.window`

    def add(self, score: float, kept: bool) -> None:
        self.tasks += 1
        self.successes += kept
        self.scores.append(score)
        del self.scores[: -self.policy.window]

    @property
    def mean(self) -> float:
        return _mean(self.scores)

    @property
    def success_rate(self) -> float:
        return self.successes / (self.tasks or 1)

    @property
    def trust(self) -> float:
        if self.tasks < _TASKS_BEFORE_TRUST:
            return self.policy.initial
        # Rounded, so that a mean of exactly 6 is not a hair under a bar of 0.6.
        return min(round(self.mean / TOP_SCORE, 6), 1)

    @property
    def level(self) -> Level:
        def clears(bar: Bar) -> bool:
            return self.trust >= bar.trust and self.tasks >= bar.tasks

        if clears(self.policy.autonomous):
            return "autonomous"
        return "guided" if clears(self.policy.guided) else "supervised"

    @property
    def demoted(self) -> bool:
        return self.tasks >= _DEMOTION_TASKS and self.trust < _DEMOTION_TRUST

    @property
    def trend(self) -> str:
        """Empty until there are earlier scores to compare the last five with."""
        before = self.scores[-2 * _TREND_SPAN : -_TREND_SPAN]
        if not before:
            return ""
        change = _mean(self.scores[-_TREND_SPAN:]) - _mean(before)
        return "steady" if abs(change) <= _TREND_MARGIN else "rising" if change > 0 else "falling"


def _mean(scores: list[float]) -> float:
    return sum(scores) / (len(scores) or 1)
