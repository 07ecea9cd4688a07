"""`togi wiki`: the principle pages."""

import sys

import click

from togi.agents import wiki


@click.group("wiki")
def command() -> None:
    """Read and change the principle pages that findings point to.

    Example: togi wiki show
    """


@command.command()
@click.argument("name", required=False)
def show(name: str | None) -> None:
    """Print a page, and the rules that point to it.

    With no NAME, list the pages.

    Example: togi wiki show small-composable-functions
    """
    pages = wiki.page_files()
    if name is None:
        for page in sorted(pages):
            click.echo(f"{page} ({wiki.origin(page)})")
        return
    text = wiki.read_page(name)
    if text is None:
        raise wiki.unknown_page(name, pages)
    aliases = [alias for alias in wiki.aliases() if alias.page == name]
    click.echo(f"{text.rstrip()}\n---\npage: {name} ({wiki.origin(name)})")
    click.echo(f"aliases: {len(aliases)}")
    for alias in aliases:
        click.echo(f"{alias.binding}\t{alias.pattern}")


@command.command()
def lint() -> None:
    """Check that each rule points to exactly one page.

    A missing page is a warning. A rule that points to several pages is an error.

    Example: togi wiki lint
    """
    aliases = wiki.aliases()
    referenced = {alias.page for alias in aliases}
    dangling = {page for page in referenced if wiki.read_page(page) is None}
    conflicts = wiki.conflicts(aliases)
    for alias in aliases:
        if alias.page in dangling:
            said = f"{alias.binding}: {alias.pattern} points to {alias.page}, which is not a page"
            click.echo(f"warning: {said}", err=True)
    for pattern, rivals in conflicts.items():
        targets = " and ".join(f"{alias.page} in {alias.binding}" for alias in rivals)
        click.echo(f"error: {pattern} points to {targets}", err=True)
    click.echo(
        f"{len(referenced)} pages referenced, {len(dangling)} dangling, "
        f"{len(conflicts)} conflicting"
    )
    sys.exit(1 if conflicts else 0)


@command.command()
@click.argument("name")
def eject(name: str) -> None:
    """Copy a shipped page for editing, and print its path.

    Example: togi wiki eject small-composable-functions
    """
    click.echo(wiki.eject(name))
