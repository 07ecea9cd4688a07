"""The module's own packages are compiled in full, but only their types are kept.

The linter reads nothing else. With no code in the result, Go compiles an importer again only if
the declarations that it imports differ.
"""

from togi.golangci.launch import LinterLaunch


def apply(launch: LinterLaunch) -> None:
    launch.gcflags = "-l -dwarf=false -linkobj=/dev/null"
