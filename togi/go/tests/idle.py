"""The declarations that a change leaves as they were, in a test file that it edits or affects.

Their bodies can be blanked. Every other byte stays where it is, so findings need no moving.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from togi.go.header import read_header
from togi.go.tests.hollow import Part, Skeleton, import_names, qualifiers

_FIRST_LINE, _OTHER_LINE = b"\tpanic(0) //", b"\t//"


def idle_parts(
    source: bytes, skeleton: Skeleton, old: bytes, before: Skeleton, redefined: Collection[str]
) -> dict[Part, bool]:
    """Those whose text and meaning are the same, each with whether it must stay whole."""
    imports, old_imports = read_header(source).imports, read_header(old).imports
    names = skeleton.import_names
    lost = import_names([each for each in old_imports if each not in imports], old)
    if names is None or lost is None or _opening(source, skeleton) != _opening(old, before):
        return {}
    changed = {name.encode() for name in set(redefined).union(*lost)}
    texts = {part: _lines(source, part) for part in skeleton.parts}
    written = Counter(texts.values()) - Counter(_lines(old, part) for part in before.parts)
    idle = {
        part: not _has_room(source, part)
        for part, text in texts.items()
        if text not in written and part.words.isdisjoint(changed)
    }
    # Go refuses an import that nothing uses.
    for name in sorted(name.encode() for each in names for name in each):
        users = [part for part in skeleton.parts if name in part.words]
        users.sort(key=lambda part: (not idle.get(part, True), len(texts[part])))
        sure = next((part for part in users if _surely_imports(texts[part], name)), None)
        idle |= {part: True for part in ([sure] if sure else users) if part in idle}
    return idle


def blanked(source: bytes, parts: Iterable[Part]) -> bytes:
    """With comments of the same size in place of these bodies, laid out as gofmt would."""
    copy = bytearray(source)
    for part in parts:
        lines = _blank_lines(source, part)
        each, over = divmod(_spare_bytes(source, part), len(lines))
        padded = (line + b"-" * (each + (at < over)) + b"\n" for at, line in enumerate(lines))
        copy[_inside(part)] = b"".join(padded)
    return bytes(copy)


def _lines(source: bytes, part: Part) -> bytes:
    """With the rest of its last line, which may hold a comment."""
    return source[part.start : source.find(b"\n", part.end) + 1 or None]


def _inside(part: Part) -> slice:
    assert part.body is not None
    return slice(part.body + len(b"{\n"), part.end - len(b"}"))


def _blank_lines(source: bytes, part: Part) -> list[bytes]:
    return [_FIRST_LINE, *[_OTHER_LINE] * (source[_inside(part)].count(b"\n") - 1)]


def _spare_bytes(source: bytes, part: Part) -> int:
    return len(source[_inside(part)]) - sum(len(line) + 1 for line in _blank_lines(source, part))


def _has_room(source: bytes, part: Part) -> bool:
    if part.body is None or not source.startswith(b"{\n", part.body):
        return False
    return source[_inside(part)].endswith(b"\n") and _spare_bytes(source, part) >= 0


def _opening(source: bytes, skeleton: Skeleton) -> bytes:
    """The constraint, the package clause and any directive for the whole file."""
    return source[: skeleton.preamble].partition(b"\nimport")[0]


def _surely_imports(code: bytes, name: bytes) -> bool:
    """A name that also stands with no dot after it may be a variable's."""
    bare = re.search(rb"(?<![\w.\"])%s(?:,| :?=| [\w*\[])" % name, code)
    return not bare and name.decode() in qualifiers(code)
