"""The checks on a search's budgets."""

import math
import numbers
import time
from typing import Any

from playout.api.options import read_target
from playout.contract.arguments import require_count, require_number
from playout.engine.driver.budget import Budget, StopSignal

_FURTHEST_DEADLINE = 3e8  # seconds from now: ten years


def checked_budget(
    simulations: int | None,
    seconds: float | None,
    stop: StopSignal | None,
    target: float | None = None,
    deadline: float | None = None,
    calls: int | None = None,
) -> Budget:
    budgets = simulations, seconds, stop, deadline, calls
    if read_target(target) == math.inf and all(budget is None for budget in budgets):
        raise ValueError("a search needs a budget: give simulations=, seconds= or stop=")
    if stop is not None and not callable(getattr(stop, "is_set", None)):
        raise TypeError(f"stop must be an event such as threading.Event(), not {stop!r}")
    return Budget(
        None if simulations is None else require_count("simulations", simulations),
        None if seconds is None else require_number("seconds", seconds),
        stop,
        None if deadline is None else _instant(deadline),
        None if calls is None else require_count("calls", calls),
    )


def _instant(deadline: Any) -> float:
    wanted = "deadline must be an instant such as time.monotonic() + 0.5"
    if isinstance(deadline, bool) or not isinstance(deadline, numbers.Real):
        raise TypeError(f"{wanted}, not {deadline!r}")
    if not math.isfinite(deadline):
        raise ValueError(f"{wanted}, not {deadline!r}")
    if float(deadline) > time.monotonic() + _FURTHEST_DEADLINE:
        raise ValueError(f"{wanted}, but {deadline!r} looks like a time.time()")
    return float(deadline)
