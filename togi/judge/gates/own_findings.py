"""Keeping the branch's own of what a gate found, which may take a run at the base."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding
from togi.git.change import Change
from togi.judge.gates.command import GateCommand

if TYPE_CHECKING:
    from togi.judge.scope import Scope


class OwnFindings:
    def __init__(self, command: GateCommand, change: Change) -> None:
        self._command, self._change = command, change
        self.asked_base = True  # False once the base could not answer

    def among(
        self, findings: list[Finding], at_base: Callable[[list[str]], list[Finding]]
    ) -> list[Finding]:
        """`at_base` gives the gate's findings around some paths of the base."""

        def ask(paths: list[str]) -> list[Finding] | None:
            try:
                return at_base(paths)
            except ToolTimeout:
                raise
            except ToolError as error:
                self.asked_base = False
                self._command.warnings.append(f"only touched code was judged; at the base, {error}")
                return None

        if not findings or self._command.gate.scope != "diff":
            return findings
        return self._scope.own(findings, ask, self._command.gate.binding.linter)

    @functools.cached_property
    def _scope(self) -> "Scope":
        from togi.judge.scope import Scope  # it loads the parser, which a clean run does not need

        return Scope(self._change)
