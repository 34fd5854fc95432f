"""What one search may spend on a costly game, and when another of its simulations may begin."""

import asyncio
import contextvars
import math
import threading


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Spending:
    """It is made on the caller's thread. All that changes in it is guarded by the meter's `lock`."""

    def __init__(
        self,
        lock: "threading.RLock",
        *,
        budget: int | None = None,
        at_once: int = 1,
        loop: asyncio.AbstractEventLoop | None = None,
        usual_cost: int = 1,
    ) -> None:
        self.budget, self.at_once = math.inf if budget is None else budget, at_once
        self.loop = loop  # for `async def` members. Without one they run on a loop of Playout's own
        self.blocked_loop = running_loop()  # the caller's, which cannot run while the caller waits
        self.context = contextvars.copy_context()
        # The search may end before its calls do: by a deadline, or by Ctrl-C if they are async.
        self.may_leave_calls = False
        self.spent = 0  # paid calls, as `budget` and `at_once` count too
        self.is_halted = False
        self.error: BaseException | None = None  # of the first call that failed
        self._turns = threading.Condition(lock)
        self._simulations: dict[int, int] = {}  # what each one under way has spent, by thread
        self._most_per_simulation = usual_cost
        self._waiting = 0  # simulations that wait for another's call

    @property
    def is_over(self) -> bool:
        """No further call may start."""
        return self.is_halted or self.error is not None or self.spent >= self.budget

    def charge(self) -> None:
        self.spent += 1
        if threading.get_ident() in self._simulations:
            self._simulations[threading.get_ident()] += 1

    def begin_simulation(self) -> bool:
        """Wait for a turn. False if none will come."""
        with self._turns:
            while not self.is_over and self._simulations and not self._has_room():
                self._turns.wait()
            if self.is_over:
                self._turns.notify_all()
                return False
            self._simulations[threading.get_ident()] = 0
            if self._has_room():
                self._turns.notify()
            return True

    def _has_room(self) -> bool:
        """Whether another simulation may begin.

        Calls are set aside for those under way, or a small budget would leave all of them unfinished.
        """
        set_aside = sum(max(self._most_per_simulation - spent, 0) for spent in self._simulations.values())
        is_affordable = self.spent + set_aside + self._most_per_simulation <= self.budget
        return is_affordable and len(self._simulations) - self._waiting < self.at_once

    def end_simulation(self) -> int:
        """Returns the calls that this thread's simulation has made."""
        with self._turns:
            spent = self._simulations.pop(threading.get_ident())
            self._most_per_simulation = max(self._most_per_simulation, spent)
            self._turns.notify()
            return spent

    def note_waiting(self, change: int) -> None:
        """A simulation that waits for another's call leaves room for one more."""
        self._waiting += change
        if change > 0:
            self._turns.notify()

    def wake(self) -> None:
        """Wake the threads that wait for a turn, so that they see that the spending `is_over`."""
        with self._turns:
            self._turns.notify_all()
