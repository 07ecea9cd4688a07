"""gocritic reads the compiled fmt and io, in place of type-checking them and the runtime.

It is told of a GOROOT with no source, and falls back on the compiler's record of the same types.
"""

from togi.golangci.launch import LinterLaunch

_ASKED = ("GOROOT", "GOPATH", "GOARCH", "GOOS", "CGO_ENABLED")


def apply(launch: LinterLaunch) -> None:
    # A repository's own rules may import packages that only the source importer can find.
    if launch.config.get("linters.settings.gocritic.settings.ruleguard"):
        return
    said = launch.checkout.go_env | {"GOROOT": str(launch.checkout.workspace.scratch / "none")}
    launch.answers[f"env {' '.join(_ASKED)}"] = "".join(f"{said[name]}\n" for name in _ASKED)
