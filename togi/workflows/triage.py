"""Which findings go to the agent next."""

import math
from collections.abc import Sequence

from togi.agents.briefs import FINDINGS_PER_BRIEF
from togi.finding import Finding
from togi.go import paths


def next_batch(findings: Sequence[Finding], iterations_left: int) -> list[Finding]:
    """One package's findings, structure first, or several packages' when attempts are short."""
    structural = {(f.file, f.entity) for f in findings if f.measure is not None}
    by_package: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda f: (f.file, f.entity) not in structural):
        by_package.setdefault(paths.folder_of(finding.file), []).append(finding)
    packages, together = list(by_package.values()), 1
    if len(packages) > iterations_left:
        # Half of the attempts are held back for retries.
        together = math.ceil(len(packages) / max(iterations_left // 2, 1))
    return [finding for package in packages[:together] for finding in package][:FINDINGS_PER_BRIEF]
