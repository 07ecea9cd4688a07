"""A file with all of its mutants compiled in, and the switch that turns one on."""

from collections.abc import Iterator, Mapping

from togi.go.mutants.mutant import Mutant
from togi.go.syntax import GoFile

FOLDER = "togiswitch"  # of the switch's package, which exists only in an overlay
CHOSEN = "TOGI_MUTANT"  # the number of the mutant that is on
VISITS_FILE = "TOGI_VISITS"  # gets "number count" each time that a site's count doubles
VISIT_LIMIT = "TOGI_VISIT_LIMIT"  # a mutant that is reached more often than this is looping
LOOPING = "togi: the mutant does not stop"

_ARITHMETIC = {"+": "Add", "-": "Subtract", "*": "Multiply", "/": "Divide", "%": "Remainder"}

SOURCE = f"""\
//go:build go1.18

package togiswitch

import (
	"os"
	"strconv"
	"sync/atomic"
)

var (
	chosen, _ = strconv.Atoi(os.Getenv("{CHOSEN}"))
	limit, _  = strconv.ParseUint(os.Getenv("{VISIT_LIMIT}"), 10, 64)
	record, _ = os.OpenFile(os.Getenv("{VISITS_FILE}"), os.O_WRONLY|os.O_APPEND, 0)
	visits    [1 << 20]atomic.Uint64
)

// On is 1 or 0. Comparing it gives an untyped boolean, which fits wherever the original did.
func On(n int) int {{
	if n == chosen || record != nil {{
		return visit(n)
	}}
	return 0
}}

func visit(n int) int {{
	count := visits[n].Add(1)
	if n != chosen {{
		if count&(count-1) == 0 {{
			var room [48]byte
			row := append(strconv.AppendInt(room[:0], int64(n), 10), ' ')
			record.Write(append(strconv.AppendUint(row, count, 10), '\\n'))
		}}
		return 0
	}}
	if count == limit {{
		os.Stderr.WriteString("{LOOPING}\\n")
		os.Exit(1)
	}}
	return 1
}}

type integer interface {{
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}}

type number interface {{
	integer | ~float32 | ~float64 | ~complex64 | ~complex128
}}

func Add[T number](n int, a, b T) T        {{ if On(n) == 1 {{ return a - b }}; return a + b }}
func Subtract[T number](n int, a, b T) T   {{ if On(n) == 1 {{ return a + b }}; return a - b }}
func Multiply[T number](n int, a, b T) T   {{ if On(n) == 1 {{ return a / b }}; return a * b }}
func Divide[T number](n int, a, b T) T     {{ if On(n) == 1 {{ return a * b }}; return a / b }}
func Remainder[T integer](n int, a, b T) T {{ if On(n) == 1 {{ return a * b }}; return a % b }}
"""

# The byte at which it goes, its rank among others there, the text, and the bytes that it replaces.
_Insertion = tuple[int, tuple[int, int], bytes, int]


def switched(source: bytes, numbers: Mapping[Mutant, int], module_path: str) -> bytes:
    """Every line keeps its number, for the compiler's errors and for tests that look at them."""
    clause = next(n for n in GoFile(source).root.children if n.type == "package_clause")
    imported = f'; import _togi "{module_path}/{FOLDER}"'.encode()
    insertions: list[_Insertion] = [(clause.end_byte, (0, 0), imported, 0)]
    outermost_first = sorted(numbers, key=lambda m: (m.start, -m.end, m.is_expression))
    for depth, mutant in enumerate(outermost_first):
        insertions += _insertions(source, mutant, numbers[mutant], depth)
    pieces, done = [], 0
    for at, _, text, replaced in sorted(insertions):
        pieces += [source[done:at], text]
        done = at + replaced
    return b"".join([*pieces, source[done:]])


def _insertions(source: bytes, mutant: Mutant, number: int, depth: int) -> Iterator[_Insertion]:
    on, new = b"_togi.On(%d)" % number, mutant.replacement
    if mutant.kind == "arithmetic":
        function = _ARITHMETIC[chr(source[mutant.operator])].encode()
        opening, closing = b" _togi.%s(%d, " % (function, number), b")"
        yield mutant.operator, (1, 0), b",", 1
    elif mutant.is_expression:
        opening, closing = b"(%s == 1 && (%s) || %s == 0 && (" % (on, new, on), b"))"
    elif mutant.kind == "statement":
        opening, closing = b"if %s == 0 { " % on, b" }"
    elif mutant.is_probe:
        opening, closing = b"%s; " % on, b""
    else:
        opening, closing = b"if %s == 1 { %s }; " % (on, new), b""
    if b"\n" in opening:
        opening += b"/*line :%d:1*/" % (source.count(b"\n", 0, mutant.start) + 1)
    yield mutant.start, (2, depth), opening, 0
    yield mutant.end, (0, -depth), closing, 0
