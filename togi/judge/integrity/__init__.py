"""Cheap ways out: changes that make findings or failures go away without fixing them."""

from collections.abc import Sequence

from togi.finding import Finding, in_order
from togi.git.change import Change
from togi.judge.integrity.configuration import loosened_configuration


def check_branch(change: Change) -> list[Finding]:
    return in_order(loosened_configuration(change))


def check_batch(batch: Change, branch: Change, findings: Sequence[Finding]) -> list[Finding]:
    return check_branch(batch)
