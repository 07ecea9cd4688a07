"""A gate's tool on one change: first at the head, then at the base if that decides anything."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding, breaks_build
from togi.git.change import Change
from togi.go import paths
from togi.go.modules import Module
from togi.judge.gates.definitions import Gate
from togi.judge.gates.invocation import Invocation
from togi.judge.gates.plan import Planner
from togi.judge.gates.survey import Survey
from togi.judge.gates.tools import Tool
from togi.judge.tool_runner import ToolRunner

if TYPE_CHECKING:
    from togi.judge.scope import Scope

_BROKEN_BUILD = (
    "the build is broken, which hides this gate's other findings; "
    "if it needs generated files that git ignores, set prepare_command"
)


class Inquiry:
    def __init__(
        self,
        gate: Gate,
        tool: Tool,
        runner: ToolRunner,
        change: Change,
        survey: Survey,
        alone: bool,
    ) -> None:
        self.survey = survey
        self._gate, self._tool, self._runner, self._change = gate, tool, runner, change
        self._planner = Planner(gate, runner, change, alone)
        self._found: list[Finding] = []
        self.plan = self._planner.at_head()

    def at_head(self) -> None:
        head, self._found = self._change.new.commit, []
        for module, import_paths in self.plan.compile.items():
            self._found += self.survey.build_errors(self._call(head, module), import_paths)
        for module, units in self.plan.units.items():
            self._found += self.survey.findings(self._call(head, module), units)

    def at_base(self, scope: Callable[[], "Scope"]) -> list[Finding] | None:
        """The branch's own findings, or None if the head must be examined again."""
        if breaks_build(self._found):
            # The compiler and the tool both say so, for a package and for its test variant.
            self._found = list(dict.fromkeys(self._found))
            if self._drop_what_never_built():
                return None
            self.survey.warnings.append(_BROKEN_BUILD)
        if self._found and self._gate.scope == "diff":
            return scope().own(self._gate, self._found, self._base_findings, self.plan.redefined)
        return self._found

    def _drop_what_never_built(self) -> bool:
        """An untouched package that this machine cannot build at the base either is not ours."""
        base = self._change.old.commit
        old, new = self._runner.project(base), self._runner.project(self._change.new.commit)
        touched = {paths.folder_of(p) for file in self._change.files for p in file.paths}
        dropped = []
        for module in {*self.plan.units, *self.plan.compile}:
            units, compiled = self.plan.units.get(module, {}), self.plan.compile.get(module, set())
            untouched = {new.import_path(folder): folder for folder in units.keys() - touched}
            others = {path for path in compiled if new.folder_of(path) not in touched}
            if module and module.path in old.modules and (untouched or others):
                call = self._call(base, old.modules[module.path])
                for path in self.survey.unbuildable(call, {*untouched, *others}):
                    compiled.discard(path)
                    if path in untouched:
                        del units[untouched[path]]
                    dropped.append(f"{path} was left out: it does not build at the base either")
        self.survey.warnings += sorted(dropped)
        return bool(dropped)

    def _base_findings(self, twins: list[tuple[str, Finding]]) -> list[Finding] | None:
        """What the gate finds where these findings' code was. None if the base cannot tell."""
        base, found = self._change.old.commit, []
        self.survey.lenient = True
        try:
            for module, units in self._planner.at_base(twins).items():
                found += self.survey.findings(self._call(base, module), units)
            if breaks_build(found):
                raise ToolError("it does not build")
        except ToolTimeout:
            raise
        except ToolError as error:
            self.survey.settled = False
            self.survey.warnings.append(f"only touched code was judged; at the base, {error}")
            return None
        return found

    def _call(self, commit: str, module: Module | None) -> Invocation:
        config = self._planner.config(module)
        return Invocation(
            self._gate, self._tool, self._runner, self._change, commit, module, config
        )
