from togi.go.modules import directives


def test_each_directive_is_its_words():
    text = """module "a/b" // a comment
go 1.24.1
require (
    x/y v1.0.0 // indirect
)
replace x/y v1.0.0 => "../y z"
exclude x/y v0.1.0
"""
    assert directives(text.encode()) == {
        ("module", "a/b"),
        ("go", "1.24.1"),
        ("require", "x/y", "v1.0.0"),
        ("replace", "x/y", "v1.0.0", "=>", "../y z"),
        ("exclude", "x/y", "v0.1.0"),
    }


def test_a_work_file_for_a_newer_go():
    assert directives(b"go 1.999\nuse (\n./a\n)\n", "go.work") == {("go", "1.999"), ("use", "./a")}


def test_a_line_that_go_refuses_does_not_hide_the_others():
    found = directives(b"module a/b\nrequire x/y\nlater (\n\tsomething\n)\ngo 1.24\n")
    assert {("module", "a/b"), ("go", "1.24"), ("unreadable", "require x/y")} <= found
