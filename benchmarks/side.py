"""One side of a comparison: a clone on a feature branch, with a remote and caches of its own."""

from pathlib import Path

from timing import Timed, git, own_caches, timed

PEER_TOOLS = ("golangci-lint run --new-from-merge-base=origin/main ./...", "gocyclo -over 1000 .")
# Large repositories turn errcheck off, and keep ineffassign.
CHECKED, UNCHECKED = "return os.Remove(path)", "err := os.Remove(path)\n\terr = nil\n\treturn err"
# The call in init keeps the linker from dropping the edit, which would let tests stay cached.
SOURCE = """%(package)s

import "os"

func init() {
\tif os.Getenv("REMOVE_%(number)d") != "" {
\t\t_ = removeEdited("edited")
\t}
}

func removeEdited(path string) error {
\t%(body)s
}
"""


class Side:
    def __init__(self, source: Path, folder: Path) -> None:
        self.path, self.env, self._edits = folder / "clone", own_caches(folder), 0
        folder.mkdir()
        git(folder, "clone", "--quiet", source, "clone")
        git(folder, "init", "--quiet", "--bare", "origin.git")
        git(self.path, "remote", "remove", "origin")
        git(self.path, "remote", "add", "origin", folder / "origin.git")
        self.merge()
        git(self.path, "switch", "--quiet", "--force-create", "feature")

    def run(self, *argv: object) -> Timed:
        return timed(*argv, cwd=self.path, env=self.env)

    def merge(self) -> None:
        git(self.path, "push", "--quiet", "--no-verify", "origin", "HEAD:refs/heads/main")

    def edit(self, package: str, body: str = CHECKED) -> None:
        """Commit new content for the package's edited.go."""
        self._edits += 1
        name = self.run("go", "list", "-f={{.Name}}", f"./{package}").expect(0).stdout.strip()
        values = {"package": f"package {name}", "number": self._edits, "body": body}
        (self.path / package / "edited.go").write_text(SOURCE % values)
        self.commit()

    def commit(self) -> None:
        self.run("git", "add", "--all").expect(0)
        self.run("git", "commit", "--quiet", "--no-verify", "--allow-empty", "-m", "Edit").expect(0)
