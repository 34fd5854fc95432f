"""Runs the kernel in slices of a few milliseconds, which gives deadlines, Ctrl-C and progress alike."""

import contextlib
import functools
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from playout.contract.cursor import Halted
from playout.engine.driver.crews import Crews
from playout.engine.driver.plan import Plan
from playout.engine.driver.threads import Thread
from playout.engine.tree.nodes import MOST_VISITS

_SLICE_SECONDS = 0.004
# The moves and simulations of a search's first slice. It is longer only for a game that has proved quick.
_SHORTEST_START, _LONGEST_START = (64, 1), (4096, 256)
_MOST_GROWTH = 8  # a slice is at most this many times as long as the one before
_UNLIMITED = 1 << 62
_PATIENCE_SECONDS = 0.05  # that Ctrl-C waits for the other threads
_POLL_SECONDS = 0.0005
_REPORT_SECONDS = 0.1
_TIMING_SECONDS = 0.0005  # for measuring a simulation, before the threads are divided into crews
_at_work: set[Thread] = set()  # the running threads of all the searches in this process


@functools.lru_cache(maxsize=64)
def _first_slice(game: type) -> list[int]:
    """Each search leaves the size of slice that it has reached here, for the next one of that game."""
    return [*_SHORTEST_START]


class StopSignal(Protocol):
    def is_set(self) -> bool: ...


class Budget(NamedTuple):
    """A search ends when the first of these runs out."""

    simulations: int | None = None
    seconds: float | None = None
    stop: StopSignal | None = None
    deadline: float | None = None  # by `time.monotonic`
    calls: int | None = None
    cancel: StopSignal | None = None  # unlike `stop`, it does not wait for the first simulation

    @property
    def limit(self) -> float | None:
        """The seconds that a search which starts now may take, or None."""
        limits = [] if self.deadline is None else [self.deadline - time.monotonic()]
        return min(limits if self.seconds is None else [*limits, self.seconds], default=None)


class Run:
    """One call of `Tree.search`. The size of the slices has no effect on the tree.

    `report` is called now and then on the caller's thread, between two of its simulations.
    """

    def __init__(self, plan: Plan, budget: Budget, report: Callable[[], None] | None = None) -> None:
        self._plan, self._evaluators_turn = plan, threading.Lock()
        self._threads: Sequence[Thread] = ()
        self._working = 1  # how many of them have been started
        self._unclaimed = min(budget.simulations or _UNLIMITED, _UNLIMITED)
        self._stop, self._cancel, self._report = budget.stop, budget.cancel, report
        self._target, seconds = math.inf, budget.limit
        self._uncounted = 0  # subtracted from the threads' counts, which may include earlier searches
        self._claiming = threading.Lock()
        self._errors: list[BaseException] = []
        self._cancelled = False
        self.needs_room = False
        self._has_deadline = any(one is not None for one in (seconds, budget.stop, budget.cancel))
        # Each helper signs in and out, since Ctrl-C during `start` or `join` loses track of a thread.
        self._helping: set[object] = set()
        self._started = time.perf_counter()
        self._deadline = self._started + (math.inf if seconds is None else seconds)
        self._next_report = self._started

    @property
    def calls(self) -> int:
        """How many calls a costly game has made."""
        return 0

    @property
    def simulations(self) -> int:
        return sum(thread.simulations for thread in self._threads) - self._uncounted

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def release(self) -> None:
        """Let go of the tree's memory, which is about to be pruned."""
        self._threads, self._uncounted = (), -self.simulations

    def go_on(self, threads: Sequence[Thread], crews: Crews) -> None:
        """Search until the budget ends, the root is proven or `needs_room`. The caller's thread works too."""
        self._uncounted += sum(thread.simulations for thread in threads)
        self._threads, self.needs_room = threads, False
        self._root, self._target = threads[0].worker.search.root, threads[0].worker.search.target
        if self._root.visits >= MOST_VISITS:
            raise OverflowError(f"the root has {MOST_VISITS:,} visits, which is the limit")
        self._unclaimed = min(self._unclaimed, MOST_VISITS - self._root.visits)
        if crews.may_part:
            with crews.formed(self._time_simulations(threads[0]), self._unclaimed, self.wait) as working:
                self._working = len(working)
                self._work_together(working)
        else:
            self._working = len(threads)
            self._work_together(threads)
        self.needs_room = self.needs_room and self._unclaimed > 0 and not self._should_end()

    def _time_simulations(self, thread: Thread) -> float:
        """Run the first few on one thread. Returns the seconds that each takes."""
        count, seconds_each, end = 1, math.inf, time.perf_counter() + _TIMING_SECONDS
        self._working = 1
        while time.perf_counter() < end and not self._should_end() and (claimed := self._claim(count)):
            before, started = thread.simulations, time.perf_counter()
            thread.simulate(claimed, _LONGEST_START[0], 0, None)
            done = thread.simulations - before
            self._claim(done - claimed)
            count, seconds_each = 4 * count, min(seconds_each, (time.perf_counter() - started) / max(done, 1))
        return min(seconds_each, 1.0)

    def _work_together(self, threads: Sequence[Thread]) -> None:
        with self._helped_by([functools.partial(self._work, thread) for thread in threads[1:]]):
            self._work(threads[0])

    @contextlib.contextmanager
    def _helped_by(self, jobs: Sequence[Callable[[], None]]) -> Iterator[list[threading.Thread]]:
        """Run each job on a thread of its own, and at the end wait for them. An error cancels the search."""
        helpers = [
            threading.Thread(target=self._help, args=(job,), name="playout", daemon=True) for job in jobs
        ]
        try:
            for helper in helpers:
                helper.start()
            yield helpers
            for helper in helpers:
                helper.join()
        except BaseException as error:
            self._abandon(error)
            raise
        if self._errors:
            raise self._errors[0]

    def _abandon(self, error: BaseException) -> None:
        self._cancelled = True
        # A helper may be stuck in a slow call of the game's. Ctrl-C does not wait for that.
        self.wait(_PATIENCE_SECONDS if isinstance(error, KeyboardInterrupt) else math.inf)

    def _tell_progress(self) -> None:
        if self._report and time.perf_counter() >= self._next_report and self.simulations:
            self._report()
            self._next_report = time.perf_counter() + _REPORT_SECONDS

    def wait(self, seconds: float = math.inf) -> None:
        """Wait for the helpers of a cancelled search to leave the tree."""
        deadline = time.perf_counter() + seconds
        while self._helping and time.perf_counter() < deadline:
            time.sleep(_POLL_SECONDS)

    def _help(self, job: Callable[[], None]) -> None:
        self._helping.add(job)
        try:
            # A helper that starts after the search was cancelled must not touch a tree that is in use again.
            if not self._cancelled:
                job()
        except BaseException as error:
            self._errors.append(error)
            self._cancelled = True
        finally:
            self._helping.remove(job)

    def _work(self, thread: Thread) -> None:
        if self._plan.evaluator is None:
            self._work_in_slices(thread)
        else:
            self._work_in_batches(thread)

    def _work_in_batches(self, thread: Thread) -> None:
        from playout.engine.driver.evaluator import Batcher

        worker, arena = thread.worker, thread.arena
        batcher = Batcher(thread, self._plan, self._evaluators_turn)
        is_alone = not (self._has_deadline or self._report or len(self._threads) > 1)
        while not (self._should_end() or self.needs_room):
            if not (claimed := self._claim(_UNLIMITED if is_alone else self._plan.batch)):
                break
            goal = worker.goal = worker.simulations + claimed
            batcher.run()
            # With nothing to wait for or report, the batches follow each other with the least Python between.
            while is_alone and batcher.is_busy and arena.used <= arena.limit:
                batcher.run()
            if worker.simulations != goal:
                self._claim(worker.simulations - goal)
            if arena.used > arena.limit:
                self.needs_room = True
            if thread is self._threads[0]:
                self._tell_progress()

    def _work_in_slices(self, thread: Thread) -> None:
        should_end: Callable[[], bool] = self._should_end
        should_halt = should_end if self._has_deadline or len(self._threads) > 1 else None
        thread.walker.halt_when(should_halt)
        # A slice is measured in moves, since one simulation may be a thousand times longer than the next.
        is_awaited = should_halt or self._report or thread.rules.in_interpreter
        start = _first_slice(type(thread.rules.root))  # type: ignore[arg-type]
        moves, share = _SHORTEST_START if is_awaited else start
        try:
            _at_work.add(thread)
            while not (should_end() or self.needs_room) and (claimed := self._claim(share)):
                before, started = thread.simulations, time.perf_counter()
                spare = self._unclaimed if self._working == 1 else 0
                thread.simulate(claimed, moves, spare, should_halt)
                done, now = thread.simulations - before, time.perf_counter()
                self._claim(done - claimed)
                if thread.arena.used > thread.arena.limit:
                    self.needs_room = True
                if self._report and thread is self._threads[0]:
                    self._tell_progress()
                # The last slices of all searches in this process have to fit before the deadline.
                crowd = len(_at_work) / self._working
                wanted = min(_SLICE_SECONDS, (self._deadline - now) / 2 / max(crowd, 1))
                growth = min(wanted / max(now - started, 1e-9), _MOST_GROWTH)
                share = max(int(done * growth), 1)
                most_moves = 4 * share * max(thread.walker.cursor.length, 1)  # by the latest simulation
                moves = max(int(min(moves * growth, most_moves)), 1)
            start[:] = map(min, (moves, share), _LONGEST_START)
        except Halted:
            pass
        finally:
            _at_work.discard(thread)
            thread.walker.halt_when(None)

    def _claim(self, wanted: int) -> int:
        """Take simulations from the budget, or with a negative number give them back."""
        with self._claiming:
            fair_share = -(-self._unclaimed // self._working)  # rounded up
            claimed = min(wanted, fair_share)
            self._unclaimed -= claimed
            return claimed

    def _should_end(self) -> bool:
        if self._cancelled or (self._cancel is not None and self._cancel.is_set()):
            return True
        if self._threads and self._root.proven:
            return True
        if self._target < math.inf and any(thread.best_score >= self._target for thread in self._threads):
            return True
        ended = time.perf_counter() >= self._deadline or (self._stop is not None and self._stop.is_set())
        # However small the budget, there has to be a move to recommend.
        return ended and self._has_move()

    def _has_move(self) -> bool:
        return self.simulations > 0
