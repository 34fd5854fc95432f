"""How far the solver has got."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from playout._display import is_terminal, progress_row


class Progress(NamedTuple):
    stage: str  # "listing", "solving", "sampling", or for an exploitability "asking"
    share: float | None  # of the work, if that is known
    histories: int  # that the present walk has gone through
    iterations: int
    exploitability: float | None  # the lowest so far

    def __str__(self) -> str:
        work = f"{self.iterations:,} iterations" if self.iterations else f"{self.histories:,} histories"
        figure = "" if self.exploitability is None else f", exploitability {self.exploitability:.3g}"
        return "asking the player" if self.stage == "asking" else f"{self.stage}, {work}{figure}"


Report = Callable[[Progress], object]


@contextlib.contextmanager
def reporting(progress: bool | Report | None) -> Iterator[Report]:
    if not (callable(progress) or progress in (True, False, None)):
        raise TypeError(f"progress must be True, False or a function, not {progress!r}")
    if progress is True or (progress is None and is_terminal(sys.stderr)):
        with progress_row() as show:
            yield lambda now: show(now.share, str(now))
    else:
        yield progress if callable(progress) else lambda _: None
