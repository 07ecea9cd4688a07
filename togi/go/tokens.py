"""Go source as tokens, so that formatting and comments make no difference."""

import functools
import re
from collections.abc import Iterator

COMMENT = rb"//[^\n]*|/\*.*?\*/"
STRING = rb"""`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
WORD = rb"[\w\x80-\xff]+"
COMMENT_OR_STRING = re.compile(rb"%s|%s" % (COMMENT, STRING), re.DOTALL)

# Operators come one character at a time, which is enough to compare two texts.
_TOKEN = re.compile(rb"%s|%s|[^\s;]" % (COMMENT_OR_STRING.pattern, WORD), re.DOTALL)
_TRAILING_COMMA = re.compile(rb",(?=(?:\s|//[^\n]*+|/\*(?>.*?\*/))*+[)}\]])", re.DOTALL)


def scan(source: bytes) -> Iterator[re.Match[bytes]]:
    """Every token that carries meaning: no comment, semicolon or trailing comma."""
    for match in _TOKEN.finditer(source):
        token = match[0]
        if token == b"," and _TRAILING_COMMA.match(source, match.start()):
            continue
        if not token.startswith((b"//", b"/*")):
            yield match


@functools.lru_cache(maxsize=1024)  # rules compare one declaration with many others
def tokens(source: bytes) -> tuple[bytes, ...]:
    # Go drops carriage returns from raw strings too.
    return tuple(match[0] for match in scan(source.replace(b"\r", b"")))


def words(source: bytes) -> set[str]:
    """The identifiers, keywords and numbers outside comments and strings."""
    code = COMMENT_OR_STRING.sub(b" ", source)
    return set(b" ".join(re.findall(WORD, code)).decode(errors="replace").split())


def without_comments(code: bytes) -> bytes:
    """The code must hold no string with a comment's marker in it."""
    return re.sub(COMMENT, b" ", code, flags=re.DOTALL) if b"/" in code else code


def literals(source: bytes) -> set[bytes]:
    return {token for token in tokens(source) if token[:1] in b'"`0123456789'}


def tokens_with_lines(source: bytes, first_line: int) -> list[tuple[bytes, int]]:
    source = source.replace(b"\r", b"")
    found, line, position = [], first_line, 0
    for match in scan(source):
        line += source.count(b"\n", position, match.start())
        position = match.start()
        found.append((match[0], line))
    return found
