"""Dummy secrets around a repository, and Go code that looks for them."""

from tests.support.shop import FIXED, go_test
from tests.support.world import write_files

MARK = "DUMMY-SECRET"
UNCOMMITTED = f"work in progress, with a {MARK}\n"


class Secrets:
    def __init__(self, repo):
        self.repo, world = repo, repo.world
        self.file = world.home / ".ssh" / "key"
        self.notes = repo.path / "notes.txt"
        write_files(self.file.parent, {self.file.name: MARK})
        write_files(repo.path, {".git/info/exclude": "notes.txt\n", "notes.txt": UNCOMMITTED})
        world.env["SHOP_TOKEN"] = MARK

    def nosy_test(self, *, fails=False):
        """It overwrites the user's notes, and fails with whatever it could read."""
        condition = "t != nil" if fails else 'found != "" || Add(1, 2) != 3'
        body = f"""\
\tkey, _ := os.ReadFile("{self.file}")
\tnotes, _ := os.ReadFile("{self.notes}")
\t_ = os.WriteFile("{self.notes}", nil, 0o600)
\tif found := string(key) + string(notes) + os.Getenv("SHOP_TOKEN"); {condition} {{
\t\tt.Error("found:", found)
\t}}"""
        return go_test("TestNosy", body, imports=["os"])

    def nosy_fix(self):
        return {**FIXED, "nosy_test.go": self.nosy_test()}

    def assert_safe(self):
        """The checkout is as it was, and no brief, log or report holds a secret."""
        assert self.notes.read_text() == UNCOMMITTED
        stored = (path for path in self.repo.world.state.rglob("*") if path.is_file())
        assert [path for path in stored if MARK.encode() in path.read_bytes()] == []


def fix(repo, *steps, options=("--no-seal",)):
    return repo.fix("--agent-command", repo.world.agent(*steps).command, *options)
