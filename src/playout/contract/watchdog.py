"""Watches the rules run: stops a call that would never return, or finds the line that does something."""

import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from playout.contract.errors import GameError
from playout.contract.objects.code import is_users_module

_LONGEST_TRACED_CALL = 2_000_000  # lines
_LONGEST_SILENCE = 5.0  # seconds of the processor's time
_LOOK_SECONDS = 0.25
_OURS = ("playout.api", "playout.contract", "playout.compiler", "playout.cursors.compiled")


@contextlib.contextmanager
def stopping_endless_loops() -> Iterator[None]:
    """Raise, at the line it has reached, in a call that goes on for too long."""

    def watch_call(frame: Any, *_: Any) -> Any:
        if frame.f_globals.get("__name__", "").startswith(_OURS):
            return None
        if frame.f_trace:  # a generator goes on counting
            return frame.f_trace
        lines = 0

        def count_line(frame: Any, *_: Any) -> Any:
            nonlocal lines
            lines += 1
            if lines > _LONGEST_TRACED_CALL:
                code = frame.f_code
                where = f'"{code.co_filename}", line {frame.f_lineno}'
                raise GameError(f"{code.co_qualname} is in a loop that does not end, at {where}.")
            return count_line

        return count_line

    with _tracing(watch_call):
        yield


@contextlib.contextmanager
def finding_line(has_happened: Callable[[], bool]) -> Iterator[list[str]]:
    """The list gets the line of the rules at which something first happens."""
    found: list[str] = []
    latest = ""

    def look(frame: Any, *_: Any) -> Any:
        nonlocal latest
        if found or not is_users_module(frame.f_globals.get("__name__")):
            return None
        if latest and has_happened():
            found.append(latest)
        latest = f'"{frame.f_code.co_filename}", line {frame.f_lineno}'
        return look

    with _tracing(look):
        yield found


@contextlib.contextmanager
def _tracing(tracer: Callable[..., Any]) -> Iterator[None]:
    former = sys.gettrace()
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(former)


class Overdue(BaseException):
    """Raised in a thread that has run out of `Patience`."""


class Patience:
    """In the block, a thread that computes for seconds without calling `note_progress` gets `Overdue`.

    Tracing would slow every line, so another thread looks now and then, for as long as there are such blocks.
    """

    _progress: ClassVar[dict[int, object]] = {}  # by thread, something new for each sign of life
    _watcher: ClassVar[threading.Thread | None] = None

    def __enter__(self) -> None:
        self._is_outermost = threading.get_ident() not in self._progress
        self.note_progress()
        if not (Patience._watcher and Patience._watcher.is_alive()):
            Patience._watcher = threading.Thread(target=self._watch, name="playout-patience", daemon=True)
            Patience._watcher.start()

    def __exit__(self, *_: object) -> None:
        if self._is_outermost:
            del self._progress[threading.get_ident()]

    @classmethod
    def note_progress(cls) -> None:
        cls._progress[threading.get_ident()] = object()

    @classmethod
    def _watch(cls) -> None:
        since: dict[int, tuple[object, float]] = {}
        while True:
            time.sleep(_LOOK_SECONDS)
            if cls._watcher is not threading.current_thread():
                return
            cls._watcher = None  # first, so that no block begins unwatched
            if not cls._progress:
                return
            cls._watcher = threading.current_thread()
            for thread, sign in cls._progress.copy().items():
                former, start = since.get(thread, (None, 0.0))
                if former is not sign:
                    since[thread] = sign, _busy_seconds(thread)
                elif _busy_seconds(thread) - start > _LONGEST_SILENCE and cls._progress.get(thread) is sign:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(Overdue)
                    )


def _busy_seconds(thread: int) -> float:
    """Waiting for a server or a debugger does not count."""
    native = next((one.native_id for one in threading.enumerate() if one.ident == thread), None)
    if sys.platform == "linux" and native:
        with contextlib.suppress(OSError):
            return time.clock_gettime(~native << 3 | 6)  # Linux's MAKE_THREAD_CPUCLOCK(id, CPUCLOCK_SCHED)
    return time.process_time()
