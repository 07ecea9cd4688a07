"""`togi-pre-push`."""

from togi.cli.boundary import launch
from togi.cli.run import pre_push


def main() -> None:
    launch(pre_push, "togi-pre-push")


if __name__ == "__main__":
    main()
