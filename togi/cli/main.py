"""`togi`. A command's module is imported only when it is run."""

import click

import togi
from togi.cli.boundary import launch, load_command

_COMMANDS = {
    "build": "build:build",
    "challenge": "build:challenge",
    "cycle": "cycle:command",
    "dashboard": "dashboard:command",
    "demo": "setup:demo",
    "doctor": "setup:doctor",
    "fix": "run:run",
    "install": "setup:install",
    "land": "runs:land",
    "push": "run:push",
    "resume": "runs:resume",
    "run": "run:run",
    "seal": "seal:command",
    "status": "runs:status",
    "uninstall": "setup:uninstall",
    "version": "setup:version",
    "waive": "waivers:waive",
    "waivers": "waivers:waivers",
    "warm": "setup:warm",
    "wiki": "wiki:command",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(togi.__version__, message="togi %(version)s")
def command() -> None:
    """Decide whether a Go branch is finished, and get it finished.

    Example: togi install
    """


def main() -> None:
    launch("main:command", "togi")
