"""`togi-pre-push`."""

import sys

from togi.cli.boundary import launch, run_to_exit


def main() -> None:
    words = sys.argv[1:]
    if len(words) > 2 or any(word.startswith("-") for word in words):
        launch("run:pre_push", "togi-pre-push")
    # The usual call has no option, and loading the parser would be a fifth of its time.
    from togi.cli.pre_push import judge_push

    run_to_exit(lambda: judge_push(next(iter(words), None), {}))


if __name__ == "__main__":
    main()
