"""The linter and the compiler collect garbage less often, within a third of the memory."""

import os

from togi.golangci.launch import LinterLaunch

_FEW_PACKAGES = 3  # these take so little memory that the linter can hold on to more garbage


def apply(launch: LinterLaunch) -> None:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    growth = 600 if launch.package_count <= _FEW_PACKAGES else 300
    for name, value in (("GOGC", growth), ("GOMEMLIMIT", memory // 3)):
        launch.env[name] = os.environ.get(name, str(value))
