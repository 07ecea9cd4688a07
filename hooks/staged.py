"""`togi-staged`."""

from togi.cli.boundary import launch
from togi.cli.run import staged


def main() -> None:
    launch(staged, "togi-staged")
