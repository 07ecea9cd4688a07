"""Random edits that suit any Go code. Each returns False if it finds nothing to apply to."""

import os
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import tree_sitter_go
from tree_sitter import Language, Node, Parser

Edit = Callable[["Target"], bool]
EDITS: dict[str, Edit] = {}
# What these do to an importer's findings is the one thing that togi does not look for.
BODY_EDITS = {"change a body", "swap an import"}

_TYPES = ("int", "int64", "string", "[]int", "[96]byte", "[1 << 17]byte", "sync.Mutex", "chan int", "func()", "error", "any")  # fmt: skip
_METHODS = (
    'String() string { return "" }', 'Error() string { return "" }', "Close() error { return nil }",
    "Lock() {}", "Run() {}", "Name() {}", "hidden() {}", "Get() int { return 0 }",
    "MarshalJSON() ([]byte, error) { return nil, nil }",
)  # fmt: skip
_STATEMENTS = ('println("x")', 'panic("x")', 'os.Remove("x")', "x := 1; x = 2; _ = x", "for range 3 {\n\t}")  # fmt: skip
_TOP_LEVEL = ("function_declaration", "method_declaration", "type_declaration", "var_declaration", "const_declaration")  # fmt: skip


class Target:
    """One Go file, and the others of its project."""

    def __init__(self, file: Path, others: list[Path], rng: random.Random) -> None:
        self.file, self.others, self.rng = file, others, rng
        self.source = file.read_bytes()
        self._root = Parser(Language(tree_sitter_go.language())).parse(self.source).root_node
        self.fresh = f"N{rng.randrange(10**6)}"

    @property
    def package(self) -> str:
        return self.text(self.pick("package_identifier", first=True))

    def pick(self, *kinds: str, first: bool = False, in_bodies: bool = False) -> Node:
        nodes = [node for node in _walk(self._root, in_bodies) if node.type in kinds]
        if not nodes:
            raise LookupError(kinds)
        return nodes[0] if first else self.rng.choice(nodes)

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode() if node else ""

    def replace(self, node: Node, text: str) -> bool:
        return self.save(
            self.source[: node.start_byte] + text.encode() + self.source[node.end_byte :]
        )

    def append(self, text: str) -> bool:
        return self.save(self.source + f"\n{text}\n".encode())

    def save(self, source: bytes) -> bool:
        """Adds the standard imports that the edit needs."""
        for name in (b"sync", b"os", b"fmt"):
            if (
                source.count(name + b".") > self.source.count(name + b".")
                and b'"%s"' % name not in source
            ):
                source = re.sub(
                    rb"(?m)^package \w+.*\n", rb'\g<0>\nimport "%s"\n' % name, source, count=1
                )
        self.file.write_bytes(source)
        return source != self.source

    def beside(self, name: str, code: str) -> bool:
        self.file.with_name(name).write_text(f"package {self.package}\n\n{code}\n")
        return True

    def one_of(self, *choices: str) -> str:
        return self.rng.choice(choices)


def _walk(node: Node, in_bodies: bool) -> Iterator[Node]:
    yield node
    for child in node.named_children if in_bodies or node.type != "block" else ():
        yield from _walk(child, in_bodies)


def edit(name: str) -> Callable[[Edit], Edit]:
    return lambda function: EDITS.setdefault(name, function)


@edit("add a field")
def _(t: Target) -> bool:
    fields = t.pick("field_declaration_list")
    field = f"{t.one_of(t.fresh, t.fresh.lower(), 'Name', 'Run')} {t.one_of(*_TYPES)}"
    return t.replace(fields, f"{t.text(fields)[:-1].rstrip()}\n\t{field}\n}}")


@edit("embed a type")
def _(t: Target) -> bool:
    fields, own = t.pick("field_declaration_list"), t.pick("type_spec").child_by_field_name("name")
    embedded = t.one_of("sync.Mutex", "fmt.Stringer", "error", f"*{t.text(own)}")
    return t.replace(fields, f"{t.text(fields)[:-1].rstrip()}\n\t{embedded}\n}}")


@edit("remove a member")
def _(t: Target) -> bool:
    return t.replace(t.pick("field_declaration", "method_elem", "const_spec"), "")


@edit("change a tag")
def _(t: Target) -> bool:
    field = t.pick("field_declaration")
    tag = t.one_of("", ' `json:"-"`', ' `json:"name"`', ' `exhaustruct:"optional"`')
    return t.replace(field, t.text(field).partition(" `")[0] + tag)


@edit("change a type")
def _(t: Target) -> bool:
    holder = t.pick("field_declaration", "parameter_declaration", "type_spec", "type_alias")
    return t.replace(holder.child_by_field_name("type") or holder, t.one_of(*_TYPES))


@edit("add a method")
def _(t: Target) -> bool:
    spec = t.pick("type_spec")
    generic = "[T]" if spec.child_by_field_name("type_parameters") else ""
    owner = t.one_of("", "*") + t.text(spec.child_by_field_name("name")) + generic
    code = f"func ({owner}) {t.one_of(*_METHODS)}"
    return t.append(code) if t.rng.random() < 0.6 else t.beside(f"{t.fresh.lower()}.go", code)


@edit("add to an interface")
def _(t: Target) -> bool:
    node = t.pick("interface_type")
    added = t.one_of("Close() error", "Put()", "sealed()", "comparable")
    return t.replace(node, f"{t.text(node)[:-1].rstrip()}\n\t{added}\n}}")


@edit("implement an interface")
def _(t: Target) -> bool:
    method = t.text(t.pick("method_elem"))
    return t.append(f'type {t.fresh} struct{{}}\n\nfunc ({t.fresh}) {method} {{ panic("x") }}')


@edit("change a receiver")
def _(t: Target) -> bool:
    receiver = t.pick("method_declaration").child_by_field_name("receiver")
    assert receiver is not None
    kind = receiver.named_children[0].child_by_field_name("type")
    assert kind is not None
    return t.replace(kind, t.text(kind)[1:] if "*" in t.text(kind) else f"*{t.text(kind)}")


@edit("change a result")
def _(t: Target) -> bool:
    function = t.pick("function_declaration", "method_declaration")
    parameters = function.child_by_field_name("parameters")
    assert parameters is not None
    head = t.source[function.start_byte : parameters.end_byte].decode()
    result = t.one_of("error", "error", "any", "int64", "(int, error)", "")
    return t.replace(function, f'{head} {result} {{ panic("x") }}')


@edit("add a parameter")
def _(t: Target) -> bool:
    node = t.pick("function_declaration", "method_declaration", "method_elem")
    parameters = node.child_by_field_name("parameters")
    assert parameters is not None
    before = t.text(parameters)[1:-1].strip(" \n\t,")
    added = t.one_of("more int", "more ...int", "more ...any")
    return t.replace(parameters, f"({', '.join(filter(None, (before, added)))})")


@edit("turn an alias")
def _(t: Target) -> bool:
    spec = t.pick("type_spec", "type_alias")
    name, kind = (t.text(spec.child_by_field_name(field)) for field in ("name", "type"))
    return t.replace(spec, f"{name} {'=' if spec.type == 'type_spec' else ''} {kind}")


@edit("change a constraint")
def _(t: Target) -> bool:
    return t.replace(t.pick("type_constraint"), t.one_of("comparable", "~int | ~int64", "any"))


@edit("change a constant")
def _(t: Target) -> bool:
    value = t.pick("int_literal", "interpreted_string_literal", "iota")
    if value.parent and value.parent.type == "import_spec":
        return False
    is_text = value.type == "interpreted_string_literal"
    return t.replace(value, t.one_of('"%s"', '"y"') if is_text else t.one_of("0", "3", "300"))


@edit("add a constant")
def _(t: Target) -> bool:
    spec = t.pick("const_spec")
    if spec.parent and "(" in t.text(spec.parent)[:7] and t.rng.random() < 0.6:
        return t.replace(spec, f"{t.text(spec)}\n\t{t.fresh}")
    code = f"const {t.fresh} = {t.text(spec.child_by_field_name('name'))} + 7"
    return t.beside(f"{t.fresh.lower()}.go", code)


@edit("add a declaration")
def _(t: Target) -> bool:
    name = t.one_of(t.fresh, t.fresh.lower(), "Added", "errors", "len", "int", "any")
    return t.append(t.one_of(f"func {name}() {{}}", f"var {name} = 1", f"type {name} struct{{}}"))


@edit("remove a declaration")
def _(t: Target) -> bool:
    return t.replace(t.pick(*_TOP_LEVEL), "")


@edit("rename a declaration")
def _(t: Target) -> bool:
    node = t.pick("function_declaration", "method_declaration", "type_spec", "field_declaration")
    name = t.text(node.child_by_field_name("name")).encode()
    return bool(name) and t.save(re.sub(rb"\b%s\b" % name, t.fresh.encode(), t.source))


@edit("move a declaration")
def _(t: Target) -> bool:
    node = t.pick(*_TOP_LEVEL)
    name = f"{t.fresh.lower()}{t.one_of('', '', '_test', '_windows')}.go"
    return t.beside(name, t.text(node)) and t.replace(node, "")


@edit("deprecate")
def _(t: Target) -> bool:
    node = t.pick(*_TOP_LEVEL, "field_declaration", "method_elem", "const_spec", "package_clause")
    return t.replace(node, f"//\n// Deprecated: use another.\n{t.text(node)}")


@edit("change a comment")
def _(t: Target) -> bool:
    return t.replace(
        t.pick("comment", in_bodies=True), t.one_of("", "// It may recieve.", "// Fine.")
    )


@edit("add a directive")
def _(t: Target) -> bool:
    node = t.pick(*_TOP_LEVEL)
    directive = t.one_of("nolint:all", "nolint:unused", "go:noinline", "go:fix inline", "sumtype:decl", "exhaustruct:optional", "exhaustruct:enforce")  # fmt: skip
    return t.replace(node, f"//{directive}\n{t.text(node)}")


@edit("change a body")
def _(t: Target) -> bool:
    body = t.pick("block")
    added = t.one_of(*_STATEMENTS, "fmt.Printf(format, values...)", "missing()")
    if "[T" in t.text(body.parent).partition("{")[0]:
        added = t.one_of(added, "_ = make(chan T)")
    return t.replace(body, f"{{\n\t{added}\n\t{t.text(body)[1:].lstrip()}")


@edit("swap an import")
def _(t: Target) -> bool:
    if b'"crypto/rand"' in t.source:
        return t.save(t.source.replace(b'"crypto/rand"', b'"math/rand"'))
    code = f"func {t.fresh}(b []byte) error {{\n\t_, err := rand.Read(b)\n\treturn err\n}}"
    return t.beside("a_rand.go", f'import "crypto/rand"\n\n{code}')


@edit("point an import elsewhere")
def _(t: Target) -> bool:
    if b'"text/template"' in t.source:
        return t.save(t.source.replace(b'"text/template"', b'"html/template"'))
    spec = t.pick("import_spec")
    name = t.text(spec).strip('"').rpartition("/")[2]
    return t.replace(spec, f'{name} "{t.one_of("bufio", "errors", "io/fs")}"')


@edit("import a neighbour")
def _(t: Target) -> bool:
    other = t.rng.choice(t.others).parent
    root = next(folder for folder in other.parents if (folder / "go.mod").exists())
    module = re.search(r"module (\S+)", (root / "go.mod").read_text())
    path = f"{module and module[1]}/{other.relative_to(root)}"
    return t.beside(f"{t.fresh.lower()}{t.one_of('', '_test')}.go", f'import _ "{path}"')


@edit("rename a file")
def _(t: Target) -> bool:
    name = t.one_of("z", "z_test", "z_windows", "z_linux", "_z", t.fresh.lower())
    t.file.rename(t.file.with_name(f"{name}.go"))
    return True


@edit("remove a file")
def _(t: Target) -> bool:
    t.file.unlink()
    return True


@edit("change a build line")
def _(t: Target) -> bool:
    line = t.one_of("ignore", "!windows", "windows", "go1.21", "extra", "!extra")
    rest = re.sub(rb"//go:build .*\n\n", b"", t.source, count=1)
    return t.save(f"//go:build {line}\n\n".encode() + rest)


@edit("rename the package")
def _(t: Target) -> bool:
    old, new = t.package, t.one_of("main", "other")
    for file in t.file.parent.glob("*.go"):
        file.write_text(file.read_text().replace(f"package {old}", f"package {new}"))
    return True


@edit("add a test")
def _(t: Target) -> bool:
    tests = (f"func Test{t.fresh}(t *testing.T) {{ t.Log() }}", "func TestOdd(t testing.T) {}")
    helper = t.one_of("", "var errors = 1", "func spare() {}")
    return t.beside(
        f"{t.fresh.lower()}_test.go", f'import "testing"\n\n{t.one_of(*tests)}\n\n{helper}'
    )


@edit("change an embedded file")
def _(t: Target) -> bool:
    file = t.file.with_name("data") / "a.txt"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_text("a\n")
        return t.beside("data.go", 'import "embed"\n\n//go:embed data/*\nvar Data embed.FS')
    choice = t.rng.randrange(4)
    if choice == 0:
        file.unlink()
    elif choice == 1:
        file.with_name(f"{t.fresh}.md").symlink_to("a.txt")
    else:
        file.with_name(t.one_of("b.md", "go.mod", "bad*name.md")).write_text("module data\n")
    return True


@edit("link a file")
def _(t: Target) -> bool:
    kept = t.file.with_name(f"{t.fresh}.txt")
    t.file.rename(kept)
    t.file.symlink_to(t.one_of(kept.name, kept.name, "missing.txt"))
    return True


@edit("start a module")
def _(t: Target) -> bool:
    go_mod = t.file.with_name("go.mod")
    return not go_mod.exists() and bool(go_mod.write_text(f"module {t.fresh}\n\ngo 1.24\n"))


def edit_one(name: str, folders: list[Path], rng: random.Random) -> bool:
    """Apply the named edit to a Go file below these folders, most often below the first."""

    def files_in(folder: Path) -> list[Path]:
        found = sorted(folder.rglob("*.go"))
        return [
            f
            for f in found
            if f.exists() and not re.search("testdata|/[_.]", os.path.relpath(f, folder.parent))
        ]

    others = [file for folder in folders for file in files_in(folder)]
    favoured = [file for file in files_in(folders[0]) if not file.name.endswith("_test.go")]
    for _ in range(6 if others else 0):
        file = rng.choice(favoured if favoured and rng.random() < 0.75 else others)
        try:
            if EDITS[name](Target(file, others, rng)):
                return True
        except (LookupError, StopIteration):
            continue
    return False


def edit_module(root: Path, rng: random.Random) -> str | None:
    """Change a file that bears on a whole module. Returns what was done."""
    choices = (
        ("go.mod", r"(?m)^go \S+", "go 1.21"),
        ("go.mod", r"(?m)^go \S+", "go 1.24.1"),
        ("go.mod", r"\Z", "\ntoolchain go1.25.0\n"),
        ("go.mod", r"\Z", "\nreplace example.com/unused => ./unused\n"),
        ("go.mod", r"\Z", "\nrequire\n"),
        ("go.mod", r"require example.com/lib .*", ""),
        ("go.mod", r"=> ./lib\n", "=> ./missing\n"),
        ("go.mod", r"module \S+", "module example.com/renamed"),
        ("lib/go.mod", r"(?m)^go \S+", "go 1.17"),
        ("go.work", r"\t./lib\n", ""),
        ("go.work", r"\Z", "\ngodebug panicnil=1\n"),
        ("vendor/modules.txt", r"go 1\.24", "go 1.17"),
        ("vendor/modules.txt", r"v1\.0\.0", "v1.0.1"),
        (".golangci.yml", r"linters:\n  default: standard", "\\g<0>\n  enable: [revive]"),
        (".golangci.yml", r"\Z", "\n# A comment.\n"),
    )
    path, pattern, replacement = rng.choice(choices)
    if not (root / path).exists():
        return None
    before = (root / path).read_text()
    (root / path).write_text(after := re.sub(pattern, replacement, before, count=1))
    return f"edit {path}" if after != before else None
