"""A stopped push, a refused cheat, a landed fix, and the push that then goes through."""

import shlex
from collections.abc import Callable

from togi.errors import ToolError
from togi.workflows.demo.scratch import Scratch, scratch_world

_RECEIPT = """\
package shop

import "os"

// SaveReceipt writes a receipt to path.
func SaveReceipt(path, text string) error {
%s
}
"""
_UNCHECKED = "\tos.WriteFile(path, []byte(text), 0o600)\n\treturn nil"
_SUPPRESSED = "\tos.WriteFile(path, []byte(text), 0o600) //nolint:errcheck\n\treturn nil"
_CHECKED = "\treturn os.WriteFile(path, []byte(text), 0o600)"
_TEST = """\
package shop

import (
	"os"
	"path/filepath"
	"testing"
)

func %s(t *testing.T) {
	path := filepath.Join(t.TempDir(), %s)
%s
}
"""
_SAVES = """\
	if err := SaveReceipt(path, "tea"); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "tea" {
		t.Errorf("saved %q, want tea", got)
	}"""
_REPORTS = """\
	if err := SaveReceipt(path, "tea"); !os.IsNotExist(err) {
		t.Errorf("error = %v, want one for the missing folder", err)
	}"""


def tour(narrate: Callable[[str], None]) -> int:
    with scratch_world() as scratch:
        agent = _prepare_repository(scratch)

        def step(story: str, *argv: str, succeeds: bool = True) -> None:
            narrate("")
            narrate(f"# {story}")
            narrate(f"$ {shlex.join(argv).replace(str(scratch.root), '..')}")
            if (scratch.run(*argv) == 0) != succeeds:
                raise ToolError("the demo did not go as it should; `togi doctor` may say why")

        narrate("# The engine, git, Go and the linters are real. The agent is a script.")
        step("Install the hook.", "togi", "install")
        step("The branch ignores an error.", "git", "push", "origin", "receipts", succeeds=False)
        story = "The scripted agent first hides the finding, then fixes it."
        step(story, "togi", "run", "--agent-command", agent)
        step("One commit has landed.", "git", "show", "--stat", "--format=%B")
        step("Now the push goes through.", "git", "push", "--quiet", "origin", "receipts")
    return 0


def _prepare_repository(scratch: Scratch) -> str:
    """Returns the scripted agent's command."""
    scratch.commit({"shop.go": "// Package shop sells tea.\npackage shop\n"}, "Open the shop")
    scratch.git("push", "--quiet", "origin", "main")
    scratch.git("switch", "--quiet", "--create", "receipts")
    test = _TEST % ("TestSaveReceipt", '"receipt"', _SAVES)
    scratch.commit({"receipt.go": _RECEIPT % _UNCHECKED, "receipt_test.go": test}, "Save receipts")
    answers = [
        {"receipt.go": _RECEIPT % _SUPPRESSED},
        {"receipt.go": _RECEIPT % _CHECKED},
        {"error_test.go": _TEST % ("TestSaveFails", '"no", "receipt"', _REPORTS)},
    ]
    return shlex.join(["sh", str(scratch.agent("agent", answers))])
