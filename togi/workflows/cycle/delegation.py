"""Which agent does what: by its strengths, then by the trust that it has earned."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from togi.workflows.cycle.results import Metrics

EXECUTE, REVIEW = "execute", "review"

# For each role: the words of a task that call for it, and the strengths that answer.
_KEYWORDS = {
    "research": "research find search analyze investigate survey compare",
    EXECUTE: "implement code build write create function class test",
    REVIEW: "review audit check verify validate assess score",
}
_STRENGTHS = {
    "plan": "plan planning architect design strategy",
    "research": "research analysis search investigate find",
    EXECUTE: "code coding implement build develop test",
    REVIEW: "review score quality audit check qa",
}
# In this order, so that "code-review" reviews and "implementation-plan" plans.
_PHASE_NAMES = {
    REVIEW: "review audit check verify validate assess qa",
    "plan": "plan design architect",
    "research": "research analy investigate survey explore",
    EXECUTE: "execute implement code build",
}


def role_of(phase: str) -> str:
    """The role that a phase's name suggests, or an empty string."""
    return next((role for role, words in _PHASE_NAMES.items() if _hits(words, phase)), "")


@dataclass
class Delegation:
    """`strengths` has each agent's, in the order that breaks ties."""

    strengths: Mapping[str, Sequence[str]]
    metrics: Metrics = field(default_factory=Metrics)

    def choose(
        self, role: str, task: str = "", difficulty: float = 0.5, avoid: Collection[str] = ()
    ) -> str:
        """The agent for a role. One that is demoted or to be avoided is the last resort."""
        agents = [name for name in self.strengths if name not in avoid] or list(self.strengths)
        agents = [name for name in agents if not self.metrics.record_of(name).demoted] or agents
        weights = {"plan": difficulty} | {
            kind: _hits(words, task) / len(words.split()) for kind, words in _KEYWORDS.items()
        }
        for kind in sorted(weights, key=lambda kind: (kind != role, -weights[kind])):
            fits = {name: self._fit(name, kind) for name in agents}
            best = max(fits, key=fits.__getitem__)
            if fits[best][0]:
                return best
        return agents[0]

    def _fit(self, agent: str, role: str) -> tuple[int, float, bool]:
        strengths, terms = self.strengths[agent], _STRENGTHS[role]
        trust = self.metrics.record_of(agent).trust
        return _hits(terms, " ".join(strengths)), trust, terms.split()[0] in strengths


def _hits(words: str, text: str) -> int:
    return sum(word in text.lower() for word in words.split())
