"""Makes a costly game's calls within a budget, a limited number at once, and none twice at a time."""

import asyncio
import concurrent.futures
import contextlib
import functools
import inspect
import logging
import os
import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from playout.contract.cursor import Halted
from playout.contract.errors import TreeStateError
from playout.cursors.costly.spending import Spending, running_loop

_log = logging.getLogger("playout")
_starting_loop = threading.Lock()
_MOMENT_SECONDS = 0.01
_WAKE_SECONDS = 0.2  # Ctrl-C does not end a wait on Windows


@dataclass(frozen=True)
class Call:
    name: str
    key: Hashable  # while a call is under way, whoever needs the same one waits for it
    is_paid: bool
    is_async: bool
    is_answered: Callable[[], bool]
    make: Callable[[], Any]
    keep: Callable[[Any], None]  # checks the answer, and stores it


@dataclass(eq=False)
class _Flight:
    """A call under way."""

    call: Call
    spending: Spending
    finished: threading.Condition
    loop: asyncio.AbstractEventLoop | None = None
    task: "concurrent.futures.Future[None] | None" = None
    error: BaseException | None = None


class _Payer(threading.local):
    spending: Spending | None = None


class Meter:
    """A call may outlive the search that began it, so an answer that comes after a deadline is kept too."""

    __slots__ = ("_call_ended", "_flights", "_payer", "lock")

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._call_ended = threading.Condition(self.lock)
        self._payer = _Payer()
        self._flights: dict[Hashable, _Flight] = {}

    @property
    def may_call(self) -> bool:
        return self._payer.spending is not None

    @contextlib.contextmanager
    def charging(self, spending: Spending) -> Iterator[None]:
        """Outside such a block, this thread makes no call."""
        for flight in [*self._flights.values()]:
            if _is_stranded(flight, spending.blocked_loop):
                self._finish(flight, error=concurrent.futures.CancelledError())
        former, self._payer.spending = self._payer.spending, spending
        try:
            yield
        finally:
            self._payer.spending = former

    def ask(self, call: Call) -> None:
        """Return once the answer is kept. Raises the call's error, or `Halted` if the search ends first."""
        spending = self._payer.spending
        if spending is None:
            raise TreeStateError(f"{call.name}() has not been called there, and only a search pays for that")
        flight = _Flight(call, spending, threading.Condition(self.lock))
        try:
            if not self._begin(flight):
                return
            run = spending.context.copy().run
            if call.is_paid and spending.may_leave_calls and not call.is_async:
                threading.Thread(target=run, args=(self._make, flight), name="playout", daemon=True).start()
            else:
                run(self._make, flight)
        except BaseException as error:
            self._finish(flight, error=error)
            raise
        with self.lock:
            self._wait_for(flight, spending)
        if flight.error:
            raise flight.error

    def _begin(self, flight: _Flight) -> bool:
        """Wait until the call may start, and charge for it. False if another thread has got the answer."""
        call, spending = flight.call, flight.spending
        with self.lock:
            while not call.is_answered():
                if other := self._flights.get(call.key):
                    spending.note_waiting(1)
                    try:
                        self._wait_for(other, spending)
                    finally:
                        spending.note_waiting(-1)
                elif spending.is_halted or spending.error or (call.is_paid and spending.is_over):
                    raise Halted
                elif call.is_paid and self._count_paid_flights() >= spending.at_once:
                    self._call_ended.wait(_WAKE_SECONDS)
                else:
                    if call.is_paid:
                        spending.charge()
                    self._flights[call.key] = flight
                    return True
        return False

    def _count_paid_flights(self) -> int:
        return sum(flight.call.is_paid for flight in self._flights.values())

    def _is_under_way(self, flight: _Flight) -> bool:
        return self._flights.get(flight.call.key) is flight

    def _wait_for(self, flight: _Flight, spending: Spending) -> None:
        while self._is_under_way(flight):
            if spending.is_halted:
                raise Halted
            flight.finished.wait(_WAKE_SECONDS)

    def _make(self, flight: _Flight) -> None:
        try:
            answer = flight.call.make()
            if inspect.isawaitable(answer) or inspect.isasyncgen(answer):
                self._hand_to_loop(flight, answer)
                return
        except BaseException as error:
            self._finish(flight, error=error)
        else:
            self._finish(flight, answer)

    def _hand_to_loop(self, flight: _Flight, awaited: Any) -> None:
        def discard() -> None:
            if inspect.iscoroutine(awaited) and inspect.getcoroutinestate(awaited) == inspect.CORO_CREATED:
                awaited.close()

        async def finish() -> None:
            try:
                answer = [one async for one in awaited] if inspect.isasyncgen(awaited) else await awaited
            except asyncio.CancelledError:
                raise
            except BaseException as error:
                self._finish(flight, error=error)
            else:
                self._finish(flight, answer)

        def after(task: "concurrent.futures.Future[None]") -> None:
            if task.cancelled():
                self._finish(flight, error=concurrent.futures.CancelledError(flight.call.name))
                loop.call_soon_threadsafe(discard)

        if flight.spending.blocked_loop:
            discard()
            raise TreeStateError(
                f"{flight.call.name}() is async, and waiting for it here would block the running event loop. "
                "Use `await search_async(...)`, or asyncio.to_thread for anything but a search."
            )
        with _starting_loop:
            loop = flight.loop = flight.spending.loop or _own_loop(os.getpid())
        flight.task = asyncio.run_coroutine_threadsafe(finish(), loop)
        flight.task.add_done_callback(after)

    def _finish(self, flight: _Flight, answer: Any = None, error: BaseException | None = None) -> None:
        """Keep a call's answer or its error, and wake the threads that wait for it."""
        if not self._is_under_way(flight):
            return
        try:
            if error is None:
                flight.call.keep(answer)
        except BaseException as refusal:
            error = refusal
        if error is not None:
            _log.debug("%s() has failed: %r", flight.call.name, error)
        with self.lock:
            if self._is_under_way(flight):
                del self._flights[flight.call.key]
            flight.error = error
            if not flight.spending.is_halted:
                flight.spending.error = flight.spending.error or error
            flight.finished.notify_all()
            self._call_ended.notify_all()

    def halt(self, spending: Spending) -> None:
        """Make a search's threads stop waiting. The calls that they have begun go on."""
        with self.lock:
            spending.is_halted = True
            spending.wake()
            self._call_ended.notify_all()
            for flight in self._flights.values():
                flight.finished.notify_all()

    def wait_a_moment(self) -> bool:
        """Wait briefly for an answer, as a thread with nothing to ask does. False if none is coming."""
        with self.lock:
            if not self._flights:
                return False
            self._call_ended.wait(_MOMENT_SECONDS)
            return True

    def cancel(self) -> None:
        """Cancel the calls that run on an event loop. Nothing can stop the others."""
        for flight in [*self._flights.values()]:
            if flight.task and not _is_stranded(flight, None):
                flight.task.cancel()

    def settle(self) -> None:
        """Wait for the calls under way, except those that need this thread's event loop."""
        with self.lock:
            while any(not _is_stranded(flight, running_loop()) for flight in self._flights.values()):
                self._call_ended.wait(_MOMENT_SECONDS)


def _is_stranded(flight: _Flight, blocked: asyncio.AbstractEventLoop | None) -> bool:
    """Whether a call can never finish, because its event loop is blocked or has stopped."""
    return flight.loop is not None and (flight.loop is blocked or not flight.loop.is_running())


@functools.cache
def _own_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One event loop for each process, since a client's connections belong to the loop that opened them."""
    loop, is_running = asyncio.new_event_loop(), threading.Event()
    loop.call_soon(is_running.set)
    threading.Thread(target=loop.run_forever, name="playout-loop", daemon=True).start()
    is_running.wait()
    return loop
