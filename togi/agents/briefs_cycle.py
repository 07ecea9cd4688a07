"""What the agents of a cycle are told."""

from collections.abc import Mapping, Sequence
from typing import Literal

from togi.agents.briefs import compose, data_section

Level = Literal["supervised", "guided", "autonomous"]

_LEVELS: dict[Level, str] = {
    "supervised": "You are supervised: follow the task exactly, and flag what you doubt.",
    "guided": "You are guided: follow the task, and suggest alternatives where you see them.",
    "autonomous": "You are autonomous: decide for yourself, and report what you decided.",
}
_PERMISSIONS: dict[Level, str] = {
    "supervised": "- At your level you may not delete files or edit CI configuration.\n",
    "guided": "- At your level you may not edit CI configuration.\n",
    "autonomous": "",
}
_READ_ONLY = "Read what you need. Change no file: only your reply is passed on.\n"
_ROLES = {
    "plan": "Write a short plan: which files change, in what order, and how to check the result.",
    "research": "Find what the work depends on: the code, its callers, conventions and risks.",
    "review": "Examine the work so far, and list what is wrong or missing.",
}
_OTHER_ROLE = "Do this phase's part of the task, and write down what the next phase needs."
_EXECUTE = """\
Do the task by editing the files of this checkout. Only the files count: they are checked, the
tests are run, and the diff is reviewed. End with a short account of what you changed.

- If the task asks for a report, write it to a file.
- Do not weaken tests, suppress findings, or loosen the configuration of a tool.
- Leave the cycle's configuration and specs alone. Do not run git.
"""
_REVIEW = """\
This checkout holds another agent's work on the task. Judge the diff against the task and its
criteria, and not what its author says of it. Change no file.

Score it: 9 to 10 is exceptional, 7 to 8 good, 5 to 6 acceptable, 3 to 4 below standard, and
1 to 2 poor. Say what must change. Then end with two lines: `Score: X/10`, with your one score in
place of X, and one of PASS, NEEDS_REVISION or FAIL.
"""
UNREADABLE_SCORE = """\
## Your last reply had no score that could be read

Give exactly one, on a line of its own, as `Score: X/10`.
"""


def task_section(name: str, description: str, criteria: Sequence[str], effort: str) -> str:
    """The user's own words, which are instructions."""
    listed = "".join(f"- {criterion}\n" for criterion in criteria)
    return compose(
        f"## Task: {name}\n\n{description}",
        listed and f"## Acceptance criteria\n\n{listed}",
        f"Reasoning effort: {effort}.",
    )


def reading_brief(phase: str, role: str, level: Level, *sections: str) -> str:
    return _brief(phase, level, f"{_ROLES.get(role, _OTHER_ROLE)}\n{_READ_ONLY}", *sections)


def editing_brief(phase: str, level: Level, *sections: str) -> str:
    return _brief(phase, level, _EXECUTE + _PERMISSIONS[level], *sections)


def review_brief(phase: str, level: Level, *sections: str) -> str:
    return _brief(phase, level, _REVIEW, *sections)


def data_sections(titled: Mapping[str, object]) -> str:
    return compose(*(data_section(title, data) for title, data in titled.items() if data))


def _brief(phase: str, level: Level, duty: str, *sections: str) -> str:
    # A brief can be a program's argument, which cannot hold a NUL.
    return compose(f"# Phase: {phase}", _LEVELS[level], duty, *sections).replace("\0", "")
