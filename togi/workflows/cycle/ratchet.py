"""Reading a review's score, and deciding whether work is kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from togi.state.outcomes import TOP_SCORE
from togi.workflows.cycle.reply_text import without_fences

_NUMBER = r"(-?[0-9]+(?:\.[0-9]+)?)"
_SCALE = r"(?: ?/ ?| out of )([0-9]+(?:\.[0-9]+)?)"
_VERDICT = r"(?:pass|fail|needs ?revision)\b"
# What may follow a score: not the "tests fail" of "3/10 tests fail", nor the rest of "7-8".
_END = rf"(?= ?(?:$|[|;(){{}}!]|[.,:](?![0-9])|[-\u2013\u2014](?! ?[0-9])|{_VERDICT}))"
_LABEL = (
    rf"(?:^[-#|{{ ]*|[.!,;] |{_VERDICT}[-: ]*)(?:(?:overall|final|total|my|review|quality|qa) )?"
    r"(?:(?:score|rating)(?: ?[:=|] ?| is | )|overall: ?)"
)
_BARE = (
    rf"(?:^[# ]*(?:{_VERDICT}[-:,.( ]*)?"
    r"|\bI(?:'d| would)? (?:give|rate|score) (?:it|this) (?:an? )?)"
)
_FORMS = [
    re.compile(rf"{_LABEL}{_NUMBER}(?:{_SCALE}|{_END})", re.I | re.M),
    re.compile(f"{_BARE}{_NUMBER}{_SCALE}{_END}", re.I | re.M),
]


def read_score(review: str) -> float | None:
    """The one score from 0 to 10 that a review gives. None if it gives none, or several."""
    text = _own_words(review)
    for form in _FORMS:
        if found := {(float(n), float(scale or TOP_SCORE)) for n, scale in form.findall(text)}:
            score, scale = found.pop()
            return score if not found and scale == TOP_SCORE and 0 <= score <= scale else None
    return None


@dataclass(frozen=True)
class Decision:
    score: float
    verdict: str  # PASS, NEEDS_REVISION or FAIL
    refusals: tuple[str, ...]

    @property
    def keep(self) -> bool:
        return not self.refusals


@dataclass(frozen=True)
class Ratchet:
    threshold: float = 6.0

    def decide(self, review: str, objections: Sequence[str] = ()) -> Decision | None:
        """Any objection outweighs any score. None if the review has no score that can be read."""
        if (score := read_score(review)) is None:
            return None
        refusals = tuple(objections)
        if score < self.threshold:
            refusals += (f"scored {score:g}, under the threshold of {self.threshold:g}",)
        revise = re.search(r"(?im)^\W*needs ?revision", _own_words(review))
        verdict = "PASS" if not refusals else "NEEDS_REVISION" if revise else "FAIL"
        return Decision(score, verdict, refusals)


def _own_words(review: str) -> str:
    """Without emphasis, and without what it quotes, which the author may have written."""
    lines = (re.sub(r'[*_`"]', "", line).split() for line in without_fences(review).splitlines())
    return "\n".join(" ".join(words) for words in lines if words and words[0][0] != ">")
