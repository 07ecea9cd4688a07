"""What a Go file says before its first declaration. It is short, so it needs no parser."""

import codecs
import re
from typing import NamedTuple

from togi.go import tokens

_GENERATED = re.compile(rb"(?m)^// Code generated .* DO NOT EDIT\.\r?$")
_CONSTRAINT = re.compile(rb"(?m)^[ \t]*//go:build\s(.*)")
_OLD_CONSTRAINT = re.compile(rb"(?m)^[ \t]*//\s*\+build\s(.*)")


class Import(NamedTuple):
    path: str
    alias: str  # "" if there is none

    @property
    def name(self) -> str:
        """The name that the file uses for the package; without an alias, the conventional one."""
        return self.alias or re.sub(r"[./]v\d+$", "", self.path).rpartition("/")[2]


class Header(NamedTuple):
    package: str
    imports: tuple[Import, ...]
    generated: bool  # by Go's own convention
    constraint: str  # as written after //go:build, or ""


def read_header(source: bytes) -> Header:
    source = source.removeprefix(codecs.BOM_UTF8)
    scanner = tokens.scan(source)
    keyword, name = next(scanner, None), next(scanner, None)
    if keyword is None or name is None or keyword[0] != b"package":
        return Header("", (), False, "")
    imports, alias, importing, grouped = [], "", False, False
    for match in scanner:
        token = match[0].decode(errors="replace")
        if not importing and token != "import":
            break
        if token == "import":
            importing = True
        elif token in "()":
            importing = grouped = token == "("
        elif token[0] in '"`':
            imports.append(Import(token[1:-1], alias))
            alias, importing = "", grouped
        else:
            alias = token
    comments = preamble(source)
    return Header(
        name[0].decode(errors="replace"),
        tuple(imports),
        _GENERATED.search(comments) is not None,
        _constraint(comments).decode(errors="replace"),
    )


def preamble(source: bytes) -> bytes:
    """The comments above the package clause."""
    source = source.removeprefix(codecs.BOM_UTF8)
    first = next(tokens.scan(source), None)
    return source[: first.start()] if first else b""


def _constraint(comments: bytes) -> bytes:
    """Go reads `+build` lines only where there is no `//go:build`, and then all must hold."""
    lines: list[bytes] = _CONSTRAINT.findall(comments)[:1] or _OLD_CONSTRAINT.findall(comments)
    return b" && ".join((b"(%s)" if lines[1:] else b"%s") % line.strip() for line in lines)


def source_lines(source: bytes) -> list[str]:
    """Lines as Go counts them: only a line feed ends one."""
    text = source.decode("utf-8-sig", errors="replace")
    return text.removesuffix("\r").replace("\r\n", "\n").split("\n")
