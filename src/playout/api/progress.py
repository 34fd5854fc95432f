"""`progress=`: a bar in the terminal or a notebook, or the caller's own function."""

import contextlib
import html
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from playout.api.result import Result, describe_value
from playout.contract.validation import is_async
from playout.contract.wording import counted
from playout.engine.driver.budget import Budget

Progress = bool | Callable[[Result], Any] | None
_BAR_WIDTH = 20
_LONGEST_NAME = 40


@contextlib.contextmanager
def showing(
    progress: Progress, budget: Budget, *, can_await: bool
) -> Iterator[Callable[[Result], Any] | None]:
    if progress is None or progress is False:
        yield None
    elif progress is True:
        with contextlib.closing(StatusLine()) as line:
            yield lambda result: line.show(_share_used(budget, result), _in_words(result))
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


class StatusLine:
    """A bar and some words. A log file gets only the last line."""

    def __init__(self) -> None:
        self._line = ""
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        self._in_notebook = getattr(shell, "kernel", None) is not None
        self._display: Any = None

    def show(self, share: float | None, words: str) -> None:
        if self._in_notebook:
            self._show_in_notebook(share, words)
            return
        bar = "" if share is None else f"[{'#' * round(share * _BAR_WIDTH):{_BAR_WIDTH}}] {share:4.0%} "
        self._line = bar + words
        if sys.stderr and sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{self._line[:width]:{width}}", end="", file=sys.stderr, flush=True)

    def _show_in_notebook(self, share: float | None, words: str) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        content = {"text/html": f"<progress{value}></progress> {html.escape(words)}", "text/plain": words}
        if self._display is None:
            self._display = sys.modules["IPython.display"].display(content, raw=True, display_id=True)
        else:
            self._display.update(content, raw=True)

    def close(self) -> None:
        if self._line and sys.stderr:
            print("" if sys.stderr.isatty() else self._line, file=sys.stderr, flush=True)


def _in_words(result: Result) -> str:
    # A move may be any text from a language model, so control characters are kept from the terminal.
    name = "".join(one if one.isprintable() else " " for one in result._names[0][:_LONGEST_NAME])
    calls = f", {counted(result.calls, 'call')}" if result.calls else ""
    choice = "" if result.value is None else f", best {name}"
    return (
        f"{result.simulations:,} simulations{calls}, {result.seconds:.1f} s, {describe_value(result)}{choice}"
    )
