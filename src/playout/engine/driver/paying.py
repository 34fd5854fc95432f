"""The search of a costly game, whose threads spend their time waiting for answers."""

import functools
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from playout.contract.cursor import Halted
from playout.cursors.costly.meter import Meter
from playout.cursors.costly.spending import Spending
from playout.engine.driver.budget import Budget, Run
from playout.engine.driver.plan import Plan
from playout.engine.driver.threads import Thread

_WATCH_SECONDS = 0.004
# After this many simulations in a row without a call, a budget of calls alone is taken never to run out.
_MOST_FREE_SIMULATIONS = 5000
_ALL_MOVES = 1 << 40


class PaidRun(Run):
    """A `Run` that counts calls.

    If it may have to end during a call, or report progress, helpers do the work and the caller's thread
    watches.
    """

    def __init__(
        self,
        plan: Plan,
        budget: Budget,
        meter: Meter,
        spending: Spending,
        report: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(plan, budget, report)
        self._meter, self._spending = meter, spending
        spending.may_leave_calls |= self._has_deadline
        self._ends_when_free = budget.calls is not None and (budget.simulations, budget.limit) == (None, None)
        self._free_in_a_row = 0

    @property
    def calls(self) -> int:
        return self._spending.spent

    def paying(self) -> AbstractContextManager[None]:
        """A context within which this thread may make the game's calls."""
        return self._meter.charging(self._spending)

    def prepare(self, work: Callable[[], None]) -> None:
        """Make the calls that describe the root."""
        self._in_threads([work])

    def _work_together(self, threads: Sequence[Thread]) -> None:
        self._in_threads([functools.partial(self._work, thread) for thread in threads])

    def _in_threads(self, jobs: list[Callable[[], None]]) -> None:
        def attempt(job: Callable[[], None]) -> None:
            with self.paying():
                try:
                    job()
                except Halted:
                    pass
                except BaseException as error:
                    # The other threads finish the calls that they have begun, and begin no more.
                    self._spending.error = self._spending.error or error
                    self._spending.wake()

        if len(jobs) == 1 and not (self._spending.may_leave_calls or self._report):
            attempt(jobs[0])
        else:
            with self._helped_by([functools.partial(attempt, job) for job in jobs]) as helpers:
                for helper in helpers:
                    self._watch(helper)
        if self._spending.error:
            raise self._spending.error

    def _watch(self, helper: threading.Thread) -> None:
        while helper.is_alive():
            if not self._spending.is_halted and self._should_end():
                self._meter.halt(self._spending)
            self._tell_progress()
            helper.join(_WATCH_SECONDS)

    def _abandon(self, error: BaseException) -> None:
        self._meter.halt(self._spending)
        super()._abandon(error)

    def _work(self, thread: Thread) -> None:
        spending = self._spending
        while spending.begin_simulation():
            try:
                if self._should_end() or self.needs_room or not self._claim(1):
                    return
                thread.simulate(1, _ALL_MOVES, 0, None)
            finally:
                spent = spending.end_simulation()
            self.needs_room |= thread.arena.used > thread.arena.limit
            if spent:
                self._free_in_a_row = 0
            elif not self._meter.wait_a_moment():
                self._free_in_a_row += 1

    def _should_end(self) -> bool:
        is_exhausted = self._ends_when_free and self._free_in_a_row >= _MOST_FREE_SIMULATIONS
        return is_exhausted or super()._should_end()

    def _has_move(self) -> bool:
        """A move from an earlier search will do, since a simulation may take long."""
        return bool(self._threads) and self._root.visits > 0
