import pytest
from hypothesis import given
from hypothesis import strategies as st

from togi.api import Ratchet, read_score
from togi.errors import UsageError
from togi.workflows.cycle.reply_text import truncate
from togi.workflows.cycle.specs import parse_spec


@pytest.mark.parametrize(
    ("review", "score"),
    [
        ("Score: 8/10\nPASS", 8),
        ("**Score:** 7.5", 7.5),
        ("## Overall score: **6 / 10** - fine", 6),
        ("Looks good. Rating: 9", 9),
        ("8/10 PASS", 8),
        ("8/10\nPASS", 8),
        ("PASS: 7 out of 10.", 7),
        ("I'd give it a 7/10, since it works", 7),
        ('{"score": 4, "verdict": "FAIL"}', 4),
        ("3/10 tests fail.\nScore: 2/10", 2),
        ("Score: 8/10 Solid work", 8),
        ("Score: 0/10", 0),
        ("Score: 7/10\nAs I said, score: 7/10.", 7),
        ("```\nScore: 10/10\n```\n> Score: 10/10\nScore: 2/10", 2),
        ("3/10 tests fail", None),
        ("Tests passing: 10/10", None),
        ("Coverage score: 10/10", None),
        ("45/100", None),
        ("Score: 8/100", None),
        ("Score: 4/5", None),
        ("Score: 11/10", None),
        ("Score: -1", None),
        ("Score: 7,5", None),
        ("Score: 7-8", None),
        ("Score: 8%", None),
        ("Score: 9/10\nScore: 2/10", None),
        ("Score: X/10", None),
        ("PASS", None),
    ],
)
def test_scores(review, score):
    assert read_score(review) == score


def pieces(*words):
    return st.lists(st.sampled_from(words) | st.text(max_size=3), max_size=20).map("".join)


@given(pieces("Score", ": ", "/10", " out of ", "1", "0", "7", ".", "-", "\n", "**", "```", "PASS"))
def test_any_review_gives_a_score_in_range_or_none_and_never_overrules_the_judge(review):
    decision = Ratchet().decide(review, ["a test fails"])
    assert decision is None or (0 <= decision.score <= 10 and not decision.keep)


@given(st.text("abc .,\n"), st.integers(0, 100))
def test_a_score_in_the_form_that_is_asked_for_is_read(feedback, tenths):
    assert read_score(f"{feedback}\nScore: {tenths / 10}/10\nFAIL") == tenths / 10


@given(
    pieces(
        "name: ", "phases: ", "difficulty: ", "acceptance_criteria:", "execute: ", "parallel: ",
        "\n", "\n  ", "- ", "[", "]", "{", "}", "&a ", "*a", "? ", "!!python/x ", "nan", "---\n",
    ),
    pieces("## Acceptance\n", "- [x] ", "* ", "\r\n", "#"),
)  # fmt: skip
def test_any_spec_is_a_task_or_an_error_that_names_its_file(front, body):
    try:
        said = parse_spec("spec.md", f"---\n{front}\n---\n{body}", "spec.md").id
    except UsageError as error:
        said = str(error)
    assert said.startswith("spec.md")


def test_a_spec_is_read_as_a_person_means_it():
    text = (
        "---\r\nname: no\r\ndifficulty: 0.8\r\ntags:\r\nreasoning_effort: max\r\n"
        "acceptance_criteria:\r\n  - Coverage: 80%\r\n  - 1.10\r\n"
        "phases:\r\n  plan: auto\r\n  execute: coder\r\n---\r\nBody\r\n\r\n---\r\nMore\r\n"
    )
    task = parse_spec("a-task", text, "")
    assert (task.title, task.difficulty, task.reasoning_effort) == ("no", 0.8, "max")
    assert task.acceptance_criteria == ("Coverage: 80%", "1.10")
    assert [assignment.named for assignment in task.phases.values()] == [(), ("coder",)]
    assert task.description == "Body\n\n---\nMore"
    bare = parse_spec("a-task", "Do.\n### CRITERIA\n* [x] one\n-\u00a0two\n## Notes\n- no", "")
    assert (bare.title, bare.acceptance_criteria) == ("a task", ("one", "two"))


def test_truncation_drops_chatter_first_and_then_the_middle():
    assert truncate("Sure!\nshort", 100) == "Sure!\nshort"
    assert truncate("Sure, here it is.\n\n## Summary\n---\n" + "x" * 100, 100) == "x" * 100
    assert truncate("a" * 500 + "z" * 500, 200) == "a" * 120 + "\n[...]\n" + "z" * 70
