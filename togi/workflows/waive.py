"""Recording and revoking a person's approval of a finding."""

import getpass
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from togi.errors import UsageError
from togi.finding import BUILD_ERROR, Finding
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.state.ledger import Ledger
from togi.state.waivers import OwnWaivers, Waiver


def waive(
    repository: Repository, prefixes: Sequence[str], reason: str, seconds: float | None
) -> list[Waiver]:
    """Waive every finding that `prefixes` name, or none if one cannot be waived."""
    state = state_of(repository)
    reported: dict[str, tuple[Finding, datetime]] = {}
    for report in Ledger(state).reports():
        seen = datetime.fromisoformat(report.started_at)
        for finding in report.findings:
            reported.setdefault(finding.fingerprint, (finding, seen))
    found = (_only_match(prefix, reported, "finding that a run reported") for prefix in prefixes)
    chosen, author = dict(reported[fingerprint] for fingerprint in found), _author(repository)
    approved = [_approval(finding, reason, author, seconds) for finding in chosen]
    since = {finding.fingerprint: seen for finding, seen in chosen.items()}
    with OwnWaivers(state).editing() as waivers:
        waivers[:] = [old for old in waivers if not _is_replaced(old, since)] + approved
    return approved


def revoke(repository: Repository, prefix: str) -> str:
    with OwnWaivers(state_of(repository)).editing() as waivers:
        fingerprint = _only_match(prefix, {w.fingerprint for w in waivers}, "waiver of your own")
        waivers[:] = [waiver for waiver in waivers if waiver.fingerprint != fingerprint]
    return fingerprint


def _author(repository: Repository) -> str:
    name, email = repository.setting("user.name"), repository.setting("user.email")
    return f"{name} <{email}>" if name and email else name or getpass.getuser()


def _approval(finding: Finding, reason: str, author: str, seconds: float | None) -> Waiver:
    if finding.rule_id == BUILD_ERROR:
        raise UsageError("a build error hides other findings, so it cannot be waived")
    now = datetime.now(UTC)
    try:
        return Waiver(
            fingerprint=finding.fingerprint,
            reason=reason.strip(),
            approved_at=now,
            author=author,
            expires_at=now + timedelta(seconds=seconds) if seconds else None,
            rule_id=finding.rule_id,
            file=finding.file,
            anchors=(finding.anchor, *(other.anchor for other in finding.occurrences)),
            measure=finding.measure,
        )
    except (ValueError, OverflowError) as error:
        raise UsageError(str(error)) from None


def _is_replaced(old: Waiver, since: Mapping[str, datetime]) -> bool:
    """A report leaves out what is waived already, so approvals from before it must stay."""
    seen = since.get(old.fingerprint)
    return seen is not None and (old.expired or old.approved_at.astimezone() >= seen)


def _only_match(prefix: str, fingerprints: Iterable[str], what: str) -> str:
    start = prefix.strip().lower()
    found = sorted(f for f in fingerprints if start and f.startswith(start))
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{prefix!r} is ambiguous: {', '.join(f[:12] for f in found[:5])}")
    raise UsageError(f"no {what} has a fingerprint that starts with {prefix!r}")
