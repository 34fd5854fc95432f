"""`progress=`: a bar in the terminal or a notebook, or the caller's own function."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from playout.api.result import Result, describe_value
from playout.contract.traits import is_async
from playout.contract.wording import counted, printable
from playout.engine.driver.budget import Budget

Progress = bool | Callable[[Result], Any] | None
_LONGEST_NAME = 40


@contextlib.contextmanager
def showing(
    progress: Progress, budget: Budget, *, can_await: bool
) -> Iterator[Callable[[Result], Any] | None]:
    if progress is None or progress is False:
        yield None
    elif progress is True:
        from playout._display import progress_row

        with progress_row() as show:
            yield lambda result: show(_share_used(budget, result), _in_words(result))
    elif not callable(progress):
        raise TypeError(f"progress must be True, or a function that takes a result, not {progress!r}")
    elif is_async(progress) and not can_await:
        raise TypeError("progress is async, so it needs search_async")
    else:
        yield progress


def _share_used(budget: Budget, result: Result) -> float | None:
    seconds = budget.seconds
    if budget.deadline is not None:
        until_deadline = result.seconds + budget.deadline - time.monotonic()  # from the search's start
        seconds = until_deadline if seconds is None else min(seconds, until_deadline)
    totals = budget.simulations, seconds, budget.calls
    used = zip((result.simulations, result.seconds, result.calls), totals, strict=True)
    shares = [min(part / total, 1) if total > 0 else 1 for part, total in used if total is not None]
    return 1 if result.proven is not None else max(shares, default=None)


def _in_words(result: Result) -> str:
    calls = f", {counted(result.calls, 'call')}" if result.calls else ""
    choice = "" if result.value is None else f", best {printable(result._names[0][:_LONGEST_NAME])}"
    return (
        f"{result.simulations:,} simulations{calls}, {result.seconds:.1f} s, {describe_value(result)}{choice}"
    )
