"""What a path means to the go command."""

import posixpath
from collections.abc import Iterator

# Those that go/build knows.
_COMPILED_EXTENSIONS = (
    ".go", ".c", ".cc", ".cpp", ".cxx", ".m", ".h", ".hh", ".hpp", ".hxx", ".f", ".F", ".for",
    ".f90", ".s", ".S", ".sx", ".swig", ".swigcxx", ".syso",
)  # fmt: skip


def is_go(path: str) -> bool:
    return path.endswith(".go")


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


def is_vendored(path: str) -> bool:
    return "vendor" in path.split("/")[:-1]


def is_fixture(path: str) -> bool:
    return "testdata" in path.split("/")[:-1]


def is_passed_over(name: str) -> bool:
    """Whether `./...` skips a file or folder of this name."""
    return name in ("testdata", "vendor") or name.startswith(("_", "."))


def is_source(path: str) -> bool:
    """Whether a path is a Go file, test or not, that `./...` reaches."""
    return is_go(path) and not any(map(is_passed_over, path.split("/")))


def is_module_file(path: str) -> bool:
    return posixpath.basename(path) in ("go.mod", "go.sum", "go.work", "go.work.sum")


def folder_of(path: str) -> str:
    """The folder of a file's package, "" for the repository's root."""
    return posixpath.dirname(path)


def is_compiled(path: str) -> bool:
    """Whether a file is Go, or of a kind that the go command builds along with Go."""
    return path.endswith(_COMPILED_EXTENSIONS)


def upward(path: str) -> Iterator[str]:
    """A relative path and each folder above it, ending with ""."""
    while path.strip("/"):
        yield path
        path = posixpath.dirname(path)
    yield ""
