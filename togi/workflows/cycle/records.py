"""The stored results and metrics of cycles, in the folder that the configuration names."""

from pathlib import Path

from togi.agents.registry import OTHER_NAMES
from togi.state.outcomes import recorded_outcomes
from togi.workflows.cycle.config import Config, RatchetConfig
from togi.workflows.cycle.results import Metrics, Results, Row


class Records:
    """A repository's rows and metrics, under a configuration or without one."""

    def __init__(self, state: Path, config: Config | None) -> None:
        self.state, self.config = state, config
        folder = config.output_dir if config else None
        self.results = Results(folder.expanduser().absolute() if folder else state / "cycles")
        self.agents = config.agents if config else {}
        self.threshold = (config.ratchet if config else RatchetConfig()).threshold

    def metrics(self, rows: list[Row]) -> Metrics:
        """A fix or a build counts for each agent that has the adapter that it used."""
        by_adapter: dict[str, list[str]] = {}
        for name, agent in self.agents.items():
            if agent.adapter != "custom":
                by_adapter.setdefault(OTHER_NAMES.get(agent.adapter, agent.adapter), []).append(
                    name
                )
        elsewhere = [
            outcome._replace(agent=name)
            for outcome in recorded_outcomes(self.state)
            for name in by_adapter.get(outcome.agent, [outcome.agent])
        ]
        return Metrics.of(rows, self.config.delegation.policy if self.config else None, elsewhere)
