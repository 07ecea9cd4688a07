"""One gate on one change: first at the head, then at the base if that decides anything."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from togi.errors import ToolError, ToolTimeout
from togi.finding import Finding
from togi.git.change import Change
from togi.go import paths, toolchain
from togi.go.modules import Module
from togi.go.reach import tested_folders
from togi.judge.bench import Bench
from togi.judge.gates.definitions import Gate
from togi.judge.gates.invocation import Invocation
from togi.judge.gates.plan import Plan, Planner
from togi.judge.gates.survey import Survey, breaks_build, gate_identity
from togi.judge.gates.tools import Tool, obtain_tool
from togi.state import cache
from togi.verdict import GateResult, NotAnalysed

if TYPE_CHECKING:
    from togi.judge.scope import Scope

_BROKEN_BUILD = (
    "the build is broken, which hides this gate's other findings; "
    "if it needs generated files that git ignores, set prepare_command"
)


@dataclass
class Outcome:
    """The branch's own findings, each marked."""

    findings: list[Finding] = field(default_factory=list)
    not_analysed: list[NotAnalysed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tests_ran: bool = False


class Examination:
    """Call `at_head` and then `at_base` until it is `finished`."""

    def __init__(
        self,
        gate: Gate,
        bench: Bench,
        change: Change,
        scope: Callable[[], "Scope"],
        *,
        in_hook: bool,
        alone: bool,
    ) -> None:
        self.gate = gate
        self.result = GateResult(gate=gate.name)
        self.outcome = Outcome()
        self.survey = Survey(gate.seconds_allowed(in_hook=in_hook))
        self.finished = False
        self._bench, self._change, self._scope = bench, change, scope
        self._planner = Planner(gate, bench, change, alone)
        self._tool = Tool("")
        self._key: tuple[object, ...] = ()
        self._plan: Plan | None = None
        self._found: list[Finding] = []

    @property
    def may_have_written(self) -> bool:
        return self.survey.ran and not (self.gate.shipped or self.gate.binding.self_contained)

    def at_head(self) -> None:
        try:
            self._examine_head()
        finally:
            self.survey.planned.set()

    def _examine_head(self) -> None:
        self._plan = self._plan or self._begin()
        if self._plan is None:
            self.finished = True
            return
        head, self._found = self._change.new.commit, []
        for module, import_paths in self._plan.compile.items():
            self._found += self.survey.build_errors(self._call(head, module), import_paths)
        for module, units in self._plan.units.items():
            self._found += self.survey.findings(self._call(head, module), units, self._change)

    def at_base(self) -> None:
        assert self._plan is not None
        findings = self._found
        if breaks_build(findings):
            if self._drop_what_never_built(self._plan):
                return
            self.survey.warnings.append(_BROKEN_BUILD)
        if findings and self.gate.scope == "diff":
            findings = self._scope().own(
                self.gate, findings, self._base_findings, self._plan.redefined
            )
        warnings = list(dict.fromkeys(self.survey.warnings))
        self.outcome, self.finished = Outcome(findings, self._plan.not_analysed, warnings), True
        if self.survey.settled:
            cache.store(self.outcome, *self._key)

    def _begin(self) -> Plan | None:
        """None if the outcome is known without a plan."""
        bench, settings = self._bench, self._bench.settings
        if not self._planner.applies:
            return None
        if self.gate.binding.normalizer == "go-test":
            self.outcome = self._run_suite()
            return None
        toolchain.go_program()
        seconds = bench.time_for(self.survey.allowed)
        self._tool = obtain_tool(self.gate.binding, seconds, bench.run, settings.install_tools)
        self.result.observed_version = self._tool.version_text
        self.result.warnings += filter(None, [self._tool.notice])
        binding, change = self.gate.binding, self._change
        only_go = binding.self_contained or binding.reports_build_errors
        sees_prose = not only_go or self.gate.inputs or settings.prepare_command
        trees = (change.old.id, change.new.id) if sees_prose else change.code_key
        identity = gate_identity(self.gate, self._tool)
        self._key = ("outcome", identity, trees, settings.build_tags, settings.prepare_command)
        if known := cache.load(*self._key):
            self.outcome = known
            return None
        return self._planner.at_head()

    def _run_suite(self) -> Outcome:
        from togi.judge.suite import Suite

        old, new = (self._bench.project(t.commit) for t in (self._change.old, self._change.new))
        suite = Suite(self._bench, self._change.new.commit, timeout=self.survey.allowed)
        self.survey.ran = True
        self.survey.planned.set()
        failures = suite.establish(tested_folders(self._change, old, new))
        return Outcome(
            [replace(finding, gate=self.gate.name) for finding in failures],
            warnings=[f"{test} is flaky" for test in sorted(suite.flaky)],
            tests_ran=bool(suite.baseline.having("pass", "fail")),
        )

    def _drop_what_never_built(self, plan: Plan) -> bool:
        """An untouched package that this machine cannot build at the base either is not ours."""
        base = self._change.old.commit
        old, new = self._bench.project(base), self._bench.project(self._change.new.commit)
        touched = {paths.folder_of(p) for file in self._change.files for p in file.paths}
        dropped = []
        for module in {*plan.units, *plan.compile}:
            units, compiled = plan.units.get(module, {}), plan.compile.get(module, set())
            untouched = {new.import_path(folder): folder for folder in units.keys() - touched}
            foreign = {path for path in compiled if new.folder_of(path) is None}
            if module and module.path in old.modules and (untouched or foreign):
                call = self._call(base, old.modules[module.path])
                for path in self.survey.unbuildable(call, {*untouched, *foreign}):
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
                found += self.survey.findings(self._call(base, module), units, self._change)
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
        return Invocation(self.gate, self._tool, self._bench, commit, module, config)
