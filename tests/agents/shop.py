"""A branch with one finding, and the one-line edit that fixes it."""

OLD, NEW = "\tos.Remove(path)", "\tif err := os.Remove(path); err != nil {\n\t\treturn err\n\t}"
BASE = "package shop\n\nfunc Open() bool { return true }\n"
TEST = """
    package shop

    import "testing"

    func TestOpen(t *testing.T) {
    	if !Open() {
    		t.Fatal("closed")
    	}
    }
"""  # noqa: E101
CLEAR = (
    f'package shop\n\nimport "os"\n\nfunc Clear(path string) error {{\n{OLD}\n\treturn nil\n}}\n'
)
FIXED = CLEAR.replace(OLD, NEW)


def branch_with_finding(world, base_files=None):
    repo = world.repo({"shop.go": BASE, "shop_test.go": TEST, **(base_files or {})})
    repo.commit({"clear.go": CLEAR})
    return repo
