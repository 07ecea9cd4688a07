"""`togi-staged`."""

from togi.cli.boundary import launch


def main() -> None:
    launch("run:staged", "togi-staged")
