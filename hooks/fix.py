"""`togi-fix`."""

from togi.cli.boundary import launch


def main() -> None:
    launch("run:run", "togi-fix")
