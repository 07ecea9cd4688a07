"""What a path means to the go command."""

import posixpath
from collections.abc import Iterator

UNIX_SYSTEMS = (
    "aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd",
    "openbsd", "solaris",
)  # fmt: skip
SYSTEMS = (*UNIX_SYSTEMS, "js", "nacl", "plan9", "wasip1", "windows", "zos")
PROCESSORS = (
    "386", "amd64", "amd64p32", "arm", "armbe", "arm64", "arm64be", "loong64", "mips", "mipsle",
    "mips64", "mips64le", "mips64p32", "mips64p32le", "ppc", "ppc64", "ppc64le", "riscv", "riscv64",
    "s390", "s390x", "sparc", "sparc64", "wasm",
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
    """A Go file, test or not, that `./...` reaches."""
    return is_go(path) and not any(map(is_passed_over, path.split("/")))


def is_module_file(path: str) -> bool:
    return posixpath.basename(path) in ("go.mod", "go.sum", "go.work", "go.work.sum")


def folder_of(path: str) -> str:
    """The folder of a file's package, "" for the repository's root."""
    return posixpath.dirname(path)


def is_compiled(path: str) -> bool:
    """Go, or a kind of file that the go command builds along with it."""
    return path.endswith(
        (".go", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".hpp", ".cxx", ".m", ".syso")
    )


def platform_suffix(path: str) -> str:
    """The end of a file's name that ties it to a system or a processor, as in "linux_arm64"."""
    words = posixpath.basename(path).partition(".")[0].removesuffix("_test").split("_")[1:]
    if words[1:] and words[-2] in SYSTEMS and words[-1] in PROCESSORS:
        return "_".join(words[-2:])
    return words[-1] if words and words[-1] in (*SYSTEMS, *PROCESSORS) else ""


def upward(path: str) -> Iterator[str]:
    """A relative path and each folder above it, ending with ""."""
    while path.strip("/"):
        yield path
        path = posixpath.dirname(path)
    yield ""
