"""The linter has Go compile the packages and their tests, so togi reads Go's answer to it.

Without this, togi asks Go the same question first. It asks anyway if the answer shows an error,
or if the linter compiled no tests.
"""

from collections.abc import Collection

from togi.go.compiler import read_build
from togi.go.module_checkout import listed_packages
from togi.golangci.launch import LinterLaunch


def apply(launch: LinterLaunch) -> None:
    launch.keeps_listings = True


def shows_built(launch: LinterLaunch, folders: Collection[str]) -> bool:
    packages = (package for text in launch.listings for package in listed_packages(text))
    build = read_build(launch.checkout, packages)
    return not build.errors and build.built.issuperset(folders)
