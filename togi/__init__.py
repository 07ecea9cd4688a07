"""Git hooks that decide whether a Go branch is finished, and get it finished."""

__version__ = "0.1.0.dev0"
