"""A search that is awaited. It runs on a thread of its own, so the event loop stays free."""

import asyncio
import contextlib
import contextvars
import inspect
import threading
import time
from collections.abc import Callable
from typing import Any

from playout.api.progress import Progress, showing
from playout.api.result import Result
from playout.api.session import Session
from playout.engine.driver.budget import Budget

# How long to wait for a cancelled search, which may be compiling, or in a slow call of a plain game.
_CANCEL_SECONDS = 0.02
_LINGER_SECONDS = 0.1  # before a finished search frees its tree
# The longest wait for other searches to be set up, in seconds and as a share of the budget.
_GATE_SECONDS, _GATE_SHARE = 0.1, 0.25


class _StartingGate:
    """Holds back searches that were started together until all of them have built their trees.

    Otherwise the first would take the processor, and the last could miss its deadline during its setup.
    """

    def __init__(self) -> None:
        self._changed, self._unfinished = threading.Condition(), set[object]()

    def begin(self, search: object) -> None:
        self._unfinished.add(search)

    def finish(self, search: object) -> None:
        with self._changed:
            self._unfinished.discard(search)
            if not self._unfinished:
                self._changed.notify_all()

    def wait(self, seconds: float) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: not self._unfinished, seconds):
                self._unfinished.clear()  # they are compiling, so nobody is to wait for them again


_gate = _StartingGate()


class AwaitedSearch:
    """`start` runs on the search's thread too. A tree that `is_dropped` is not searched again."""

    def __init__(
        self, start: Callable[[], Session], budget: Budget, target: float | None, *, is_dropped: bool
    ) -> None:
        self._start, self._target, self._is_dropped = start, target, is_dropped
        self._cancel, self._may_begin = threading.Event(), threading.Event()
        self._budget = budget._replace(cancel=self._cancel)
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Queue[Result | None]()  # results so far, and None at the end
        self._has_ended = asyncio.Event()
        self._outcome: Result | BaseException | None = None
        self._cancel_calls: Callable[[], None] = lambda: None

    async def result(self, progress: Progress) -> Result:
        with showing(progress, self._budget, can_await=True) as show:
            return await self._result(show)

    async def _result(self, progress: Callable[[Result], Any] | None) -> Result:
        _gate.begin(self)
        run, work = contextvars.copy_context().run, (self._work, bool(progress))
        threading.Thread(target=run, args=work, name="playout", daemon=True).start()
        try:
            # Searches that are started together all get their threads before one of them takes the GIL.
            await asyncio.sleep(0)
            self._may_begin.set()
            while (latest := await self._news.get()) is not None:
                if progress and inspect.isawaitable(returned := progress(latest)):
                    await returned
        except BaseException:
            await self._stop()
            raise
        if self._is_dropped:
            self._cancel_calls()
        if isinstance(self._outcome, BaseException):
            raise self._outcome
        assert self._outcome is not None
        return self._outcome

    async def _stop(self) -> None:
        self._cancel.set()
        self._may_begin.set()
        self._cancel_calls()
        try:
            with contextlib.suppress(TimeoutError, RuntimeError):  # the latter if the loop has gone
                await asyncio.wait_for(self._has_ended.wait(), _CANCEL_SECONDS)
        finally:
            self._cancel_calls()  # those that began meanwhile

    def _work(self, reports: bool) -> None:
        self._may_begin.wait()
        try:
            try:
                session = self._start()
            finally:
                _gate.finish(self)
            limit = self._budget.limit
            _gate.wait(_GATE_SECONDS if limit is None else min(_GATE_SECONDS, _GATE_SHARE * limit))
            self._cancel_calls = session.store.rules.drop_calls
            if not self._cancel.is_set():
                report = self._report if reports else None
                self._outcome = session.search(self._budget, self._target, report, self._loop)
        except BaseException as error:
            self._outcome = error
        self._on_loop(self._has_ended.set)
        self._on_loop(self._news.put_nowait, None)
        if self._is_dropped:
            # Freeing the tree would hold up the other searches that have this deadline.
            time.sleep(_LINGER_SECONDS)

    def _report(self, result: Result) -> None:
        self._on_loop(self._news.put_nowait, result)

    def _on_loop(self, function: Callable[..., object], *arguments: object) -> None:
        try:
            self._loop.call_soon_threadsafe(function, *arguments)
        except RuntimeError:  # it has been closed
            self._cancel.set()
