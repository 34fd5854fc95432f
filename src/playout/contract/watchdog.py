"""Stops a call of the game's rules that would never return."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

from playout.contract.errors import GameError

_LONGEST_TRACED_CALL = 2_000_000  # lines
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

    former = sys.gettrace()
    sys.settrace(watch_call)
    try:
        yield
    finally:
        sys.settrace(former)
