"""`togi waive` and `togi waivers`."""

from pathlib import Path

import click

from togi.cli.options import DURATION
from togi.git.identity import state_of
from togi.git.repository import Repository
from togi.report.terminal import say
from togi.state.waivers import OwnWaivers, Waiver, render
from togi.workflows import waive as waiving


@click.command()
@click.argument("fingerprints", metavar="FINGERPRINT...", nargs=-1, required=True)
@click.option("--reason", required=True, metavar="TEXT", help="Why this finding may stay.")
@click.option("--expires", type=DURATION, help="How long the waiver lasts, such as 30d.")
def waive(fingerprints: tuple[str, ...], reason: str, expires: float | None) -> None:
    """Approve findings that a run reported. A unique start of each FINGERPRINT is enough.

    Example: togi waive 0c2963a2 --reason "the file is only read" --expires 30d
    """
    for waiver in waiving.waive(Repository.find(Path.cwd()), fingerprints, reason, expires):
        say(f"waived {_describe(waiver)}")


@click.group()
def waivers() -> None:
    """List or revoke your waivers for this repository.

    Example: togi waivers list
    """


@waivers.command("list")
@click.option("--toml", is_flag=True, help="Print them for a shared file.")
def list_waivers(toml: bool) -> None:
    """List your waivers.

    Example: togi waivers list --toml >> .togi-waivers.toml
    """
    own = OwnWaivers(state_of(Repository.find(Path.cwd()))).read()
    if toml:
        click.echo(render(own), nl=False)
        return
    for line in map(_describe, own) if own else ["no waivers"]:
        say(line)


@waivers.command()
@click.argument("fingerprint")
def revoke(fingerprint: str) -> None:
    """Take a waiver back.

    Example: togi waivers revoke 0c2963a2
    """
    say(f"revoked {waiving.revoke(Repository.find(Path.cwd()), fingerprint)[:12]}")


def _describe(waiver: Waiver) -> str:
    about = [waiver.author, f"{waiver.approved_at:%Y-%m-%d}"]
    if waiver.expires_at:
        about.append(f"{'expired' if waiver.expired else 'expires'} {waiver.expires_at:%Y-%m-%d}")
    what = f"{waiver.fingerprint[:12]} {waiver.rule_id} in {waiver.file}"
    return f"{what}: {waiver.reason} ({', '.join(filter(None, about))})"
