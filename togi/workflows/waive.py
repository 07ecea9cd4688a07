"""Recording and revoking a person's approval of a finding."""

import getpass
from datetime import UTC, datetime, timedelta

from togi.errors import UsageError
from togi.finding import BUILD_ERROR, Finding
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.state.ledger import Ledger
from togi.state.waivers import OwnWaivers, Waiver


def waive(repository: Repository, prefix: str, reason: str, seconds: float | None) -> Waiver:
    state = state_of(repository)
    reported: dict[str, tuple[Finding, str]] = {}
    for report in Ledger(state).reports():
        for finding in report.findings:
            reported.setdefault(finding.fingerprint, (finding, report.started_at))
    finding, seen = reported[_only_match(prefix, set(reported), "finding that a run reported")]
    if finding.rule_id == BUILD_ERROR:
        raise UsageError("a build error hides other findings, so it cannot be waived")
    now = datetime.now(UTC)
    name, email = repository.setting("user.name"), repository.setting("user.email")
    try:
        waiver = Waiver(
            fingerprint=finding.fingerprint,
            reason=reason.strip(),
            approved_at=now,
            author=f"{name} <{email}>" if name and email else name or getpass.getuser(),
            expires_at=now + timedelta(seconds=seconds) if seconds else None,
            rule_id=finding.rule_id,
            file=finding.file,
            anchors=(finding.anchor, *(other.anchor for other in finding.occurrences)),
            measure=finding.measure,
        )
    except (ValueError, OverflowError) as error:
        raise UsageError(str(error)) from None
    with OwnWaivers(state).editing() as waivers:
        # A report leaves out what is waived already, so approvals from before it must stay.
        since = datetime.fromisoformat(seen)
        waivers[:] = [old for old in waivers if not _is_replaced(old, waiver, since)] + [waiver]
    return waiver


def revoke(repository: Repository, prefix: str) -> str:
    with OwnWaivers(state_of(repository)).editing() as waivers:
        fingerprint = _only_match(prefix, {w.fingerprint for w in waivers}, "waiver of your own")
        waivers[:] = [waiver for waiver in waivers if waiver.fingerprint != fingerprint]
    return fingerprint


def _is_replaced(old: Waiver, new: Waiver, since: datetime) -> bool:
    repeated = old.approved_at.astimezone() >= since
    return old.fingerprint == new.fingerprint and (old.expired or repeated)


def _only_match(prefix: str, fingerprints: set[str], what: str) -> str:
    found = sorted(f for f in fingerprints if prefix and f.startswith(prefix.strip().lower()))
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{prefix!r} is ambiguous: {', '.join(f[:12] for f in found[:5])}")
    raise UsageError(f"no {what} has a fingerprint that starts with {prefix!r}")
