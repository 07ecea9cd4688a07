"""The limits that stop a run of agents."""

import threading
import time

from togi.errors import RailHit
from togi.state.settings import Settings
from togi.verdict import Usage
from togi.wording import counted


class Rails:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.iterations, self.usage = settings, 0, Usage()
        self._counting = threading.Lock()

    def spend(self, usage: Usage) -> None:
        with self._counting:
            self.usage += usage

    def restart(self) -> float:
        """Start counting attempts anew, and return the deadline. Spending carries on."""
        self.iterations = 0
        return time.monotonic() + self.settings.max_wall_clock

    @property
    def iterations_left(self) -> int:
        return self.settings.max_iterations - self.iterations

    def count_iteration(self) -> None:
        if self.iterations_left <= 0:
            raise RailHit(
                f"the limit of {counted(self.settings.max_iterations, 'iteration')} ran out"
            )
        self.check_spending()
        self.iterations += 1

    def check_spending(self) -> None:
        cost, tokens = self.settings.max_cost, self.settings.max_tokens
        if cost is not None and self.usage.cost_usd >= cost:
            raise RailHit(f"${self.usage.cost_usd:.2f} is spent, and the limit is ${cost:.2f}")
        if tokens is not None and self.usage.tokens >= tokens:
            raise RailHit(f"{self.usage.tokens} tokens are spent, and the limit is {tokens}")
