"""Small Go projects in which packages use each other's declarations in many ways.

A sample is a folder with the packages `low` and `mid`, and one further package for each use. Each
such package depends on its declarations in only one way, so a missed one shows.
"""

import random
import re
from pathlib import Path
from typing import NamedTuple

LAYOUTS = ("one module", "one module", "replace", "go.work", "vendor")
_STANDARD = ("context", "encoding/json", "errors", "fmt", "io", "sync", "testing", "unsafe")


class Use(NamedTuple):
    """`#` in a name stands for a number that keeps it apart from other uses' names."""

    low: str
    user: str
    mid: str = ""


USES = (
    Use("type Row# struct {\n\tID int\n}", "type U struct{ ID int }\n\nfunc F(r low.Row#) U { return U(r) }"),
    Use("type P# struct {\n\tX int\n}\n\ntype Ps# []P#", "var V = low.Ps#{{2}}"),
    Use("type P# struct {\n\tX int\n}", "var V = map[int]low.P#{1: {X: 2}}"),
    Use("type K# struct {\n\tX int\n}", "var V map[mid.Key#]int", "type Key# struct{ Inner low.K# }"),
    Use("type stats# struct {\n\tN int\n}\n\ntype Server# struct {\n\tstats stats#\n}", "func F(s low.Server#) { _ = s }"),
    Use("type S# struct {\n\tN int\n}", "func F() {\n\ts := *mid.New#()\n\t_ = s\n}", "func New#() *low.S# { return nil }"),
    Use("type C# struct {\n\tA, B, C, D string\n}", "func F(c low.C#) string { return c.A }"),
    Use("type File# struct{}\n\nfunc (File#) Flush() {}\n\nfunc Open#() File# { return File#{} }", "func F() { mid.Log#.Flush() }", "var Log# = low.Open#()"),
    Use("type Q# struct{}\n\nfunc Select#() Q# { return Q#{} }\n\nfunc (Q#) Run() {}", "func F() {\n\tlow.\n\t\tSelect#().\n\t\tRun()\n}"),
    Use("type Store# interface {\n\tGet() int\n}", "type T struct{}\n\nfunc (T) Get() int { return 1 }\n\nfunc F() { mid.Take#(T{}) }", "func Take#(s low.Store#) { _ = s }"),
    Use("type Kind# int\n\nconst (\n\tA# Kind# = iota\n\tB#\n)", "func F() {\n\tswitch mid.Kind#() {\n\tcase 0, 1:\n\t}\n}", "func Kind#() low.Kind# { return 0 }"),
    Use("type Kind# int\n\nconst (\n\tA# Kind# = iota\n\tB#\n)", "func F(k low.Kind#) {\n\tswitch k {\n\tcase low.A#:\n\tcase low.B#:\n\t}\n}"),
    Use("const (\n\tfirst# = iota\n\tsecond#\n)\n\nconst Size# = second# + 1", "var V [2]int = [low.Size#]int{}"),
    Use("const Limit# = 100", "var V int8 = mid.Limit#", "const Limit# = low.Limit# + 1"),
    Use('const Format# = "%d"', "func F() string { return fmt.Sprintf(low.Format#, 1) }"),
    Use("type ID# = int", "func F() int { return int(mid.Next#()) }", "func Next#() low.ID# { return 1 }"),
    Use("type A# struct {\n\tN int\n}\n\ntype B# = A#", "func F(a low.A#) low.B# { return a }"),
    Use("type Base# struct {\n\tN int\n}\n\nfunc (Base#) Run() {}", "type Other struct{ Name string }\n\nfunc (Other) Close() {}\n\ntype T struct {\n\tmid.Outer#\n\tOther\n}\n\nfunc F(t T) string {\n\tt.Run()\n\tt.Close()\n\treturn t.Name\n}", "type Outer# = low.Base#"),
    Use("type Base# struct{}\n\nfunc (Base#) Run() {}", "var V interface{ Run() } = mid.Outer#{}", "type Outer# struct{ low.Base# }"),
    Use("func Map#[T any](v T) T { return v }", "var V = low.Map#([]int{1})"),
    Use("type Box#[T any] struct {\n\tV T\n}\n\nfunc (b Box#[T]) Get() T { return b.V }", "func F() { mid.Ints#().Get() }", "func Ints#() low.Box#[int] { return low.Box#[int]{} }"),
    Use("type Number# interface {\n\t~int | ~string\n}", "var V = mid.Same#(1)", "func Same#[T low.Number#](v T) T { return v }"),
    Use("type Big# struct {\n\tN int\n}\n\nfunc Keep#[T any]() {}", "func F() { low.Keep#[[1 << 17]byte]() }\n\nvar V = make(chan low.Big#)"),
    Use("func Save#(n int) {}", "func F() { low.Save#(1) }"),
    Use("func Save#(n int) {}", "func F() { mid.Hook#(1) }", "var Hook# = low.Save#"),
    Use("var Default# = make#()\n\nfunc make#() int { return 1 }", "func F() int { return low.Default# }"),
    Use("type Item# struct {\n\tName string `json:\"name\"`\n}", "func F() ([]byte, error) { return json.Marshal(mid.Page#{}) }", 'type Page# struct {\n\tItems []*low.Item# `json:"items"`\n}'),
    Use("type Code# int", 'func F() string { return fmt.Sprintf("%d", mid.Code#()) }', "func Code#() low.Code# { return 1 }"),
    Use("type Name# struct{}\n\nfunc (Name#) String() string { return \"\" }", 'func F(n low.Name#) string { return fmt.Sprintf("%s", n) }'),
    Use("//sumtype:decl\ntype Shape# interface {\n\tshape#()\n}\n\ntype Dot# struct{}\n\nfunc (Dot#) shape#() {}", "func F(s low.Shape#) {\n\tswitch s.(type) {\n\tcase low.Dot#:\n\t}\n}"),
    Use("type Node# interface {\n\tnode#()\n}\n\ntype Leaf# struct{}\n\nfunc (Leaf#) node#() {}", "var V = mid.Wrap#(mid.Leaf#())", "func Wrap#(n low.Node#) any { return n }\n\nfunc Leaf#() low.Leaf# { return low.Leaf#{} }"),
    Use("type W# struct {\n\tN int32\n}\n\nconst Width# = unsafe.Sizeof(W#{})", "var V [4]int = [low.Width#]int{}"),
    Use('var ErrGone# = errors.New("gone")', "func F(err error) bool { return errors.Is(err, low.ErrGone#) }"),
    Use("type Conn# struct{}\n\nfunc (c *Conn#) Do(ctx context.Context) {}\n\ntype Dialer# interface {\n\tDial() *Conn#\n}", "func F(ctx context.Context, d low.Dialer#) { d.Dial().Do(ctx) }"),
    Use("type Option# func(*Options#)\n\ntype Options# struct {\n\tN int\n}", "func F(o low.Option#) { o(nil) }\n\nvar V low.Option# = func(o *low.Options#) { o.N++ }"),
    Use("type Reader# interface {\n\tio.Reader\n}", "func F(r low.Reader#) {\n\t_, _ = r.(interface{ Close() })\n}"),
    Use("func Log#(format string, values ...any) {}", 'func F() { low.Log#("%d", "text") }'),
    Use("func Pure#(n int) int { return n }", "func F() { low.Pure#(1) }"),
    Use("type Old# struct {\n\tN int\n}", "type T low.Old#\n\nvar V = T{N: 1}"),
    Use("func Get#() int { return 1 }", "func Added() {}\n\nvar V = Get#()"),
)  # fmt: skip

_CONFIGS = {
    "standard": "default: standard",
    "fast": "default: fast",
    "all": "default: all",
    "typed": """enable: [errchkjson, errorlint, exhaustive, exhaustruct, gochecksumtype, gocritic,
    gosec, musttag, nolintlint, revive, unconvert, unparam]
  settings: {gocritic: {enabled-tags: [performance]}}
formatters:
  enable: [gofmt, goimports]""",
}
CONFIG_NAMES = tuple(_CONFIGS)


def linter_config(name: str) -> str:
    return f'version: "2"\nlinters:\n  {_CONFIGS[name]}\n'


def write_project(root: Path, count: int, rng: random.Random) -> dict[str, list[Path]]:
    """Returns each sample's folders by its name. The first holds `low`."""
    layout = rng.choice(LAYOUTS)
    files = {"go.mod": "module example.com/app\n\ngo 1.24\n"}
    library, imported = "", "example.com/app"
    if layout != "one module":
        library, imported = "lib/", "example.com/lib"
        files["lib/go.mod"] = "module example.com/lib\n\ngo 1.24\n"
    if layout == "go.work":
        files["go.work"] = "go 1.24\n\nuse (\n\t.\n\t./lib\n)\n"
    elif layout == "replace":
        files["go.mod"] += f"\nrequire {imported} v0.0.0\n\nreplace {imported} => ./lib\n"
    elif layout == "vendor":
        library = f"vendor/{imported}/"
        listed = "".join(f"{imported}/s{n}/low\n" for n in range(count))
        files = {
            "go.mod": f"{files['go.mod']}\nrequire {imported} v1.0.0\n",
            "vendor/modules.txt": f"# {imported} v1.0.0\n## explicit; go 1.24\n{listed}",
        }
    samples = {}
    for name in (f"s{n}" for n in range(count)):
        files |= _sample(name, f"{library}{name}/low", f"{imported}/{name}/low", rng)
        samples[name] = [root / library / name / "low", root / name]
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    for name, (low, _) in samples.items():
        if layout != "vendor" and rng.random() < 0.15:
            (root / name / "twin").mkdir()
            (root / name / "twin" / "low.go").symlink_to(f"../../{low.relative_to(root)}/low.go")
    return samples


def _sample(name: str, low_folder: str, low_path: str, rng: random.Random) -> dict[str, str]:
    uses = [
        Use(*(part.replace("#", str(n)) for part in use))
        for n, use in enumerate(rng.sample(USES, 3))
    ]
    local = {"low": low_path, "mid": f"example.com/app/{name}/mid"}
    files = {f"{low_folder}/low.go": _file("low", "\n\n".join(use.low for use in uses), {})}
    if rng.random() < 0.2:
        embed = 'package low\n\nimport "embed"\n\n//go:embed data/*\nvar Data embed.FS\n'
        files |= {f"{low_folder}/data.go": embed, f"{low_folder}/data/a.txt": "a\n"}
    if middle := "\n\n".join(use.mid for use in uses if use.mid):
        files[f"{name}/mid/mid.go"] = _file("mid", middle, local)
    for number, use in enumerate(uses):
        user, file = f"u{number}", rng.choice(["u.go", "u.go", "u.go", "u_test.go"])
        dotted = f'import . "{low_path}"\n\n' if "Added" in use.user else ""
        files[f"{name}/{user}/{file}"] = _file(user, dotted + use.user, local)
    return files


def _file(package: str, code: str, local: dict[str, str]) -> str:
    known = {path.rpartition("/")[2]: path for path in _STANDARD} | local
    used = sorted(path for name, path in known.items() if re.search(rf"\b{name}\.", code))
    imports = "".join(f'import "{path}"\n\n' for path in used)
    return f"// Package {package} is a sample.\npackage {package}\n\n{imports}{code}\n"
