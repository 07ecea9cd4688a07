"""Go is asked each question once.

goimports asks `go env` again for every file. revive and gocritic ask where each standard package
was compiled to, which stays the same as long as the toolchain does.
"""

from togi.finding import digest
from togi.go import toolchain
from togi.golangci.launch import LinterLaunch


def apply(launch: LinterLaunch) -> None:
    key = digest(repr((launch.checkout.go_env, toolchain.build_identity())))
    launch.remembered = launch.checkout.workspace.slot / f"standard-library-{key[:12]}"
