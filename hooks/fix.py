"""`togi-fix`."""

from togi.cli.boundary import launch
from togi.cli.run import run


def main() -> None:
    launch(run, "togi-fix")
