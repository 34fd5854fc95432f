"""How fast a tree grows at each of the page's speeds."""

import math

from playout.engine.driver.store import Store

# The speeds below full speed: the seconds between two steps, and the simulations in each (0 for one phase).
_PACES = ((1.0, 0), (0.33, 0), (0.5, 1), (0.1, 1), (0.04, 2), (0.05, 25), (0.05, 500))
_PHASES_SHOWN_UP_TO = 2  # the highest speed at which the phases are explained
_LONGEST_COMPILED_RUN, _LONGEST_PLAIN_RUN = 10_000_000, 200_000
RUN_IS_LONG = "Paused to spare memory. Run goes on from here."


def pace(speed: int) -> tuple[float, float]:
    return _PACES[speed] if speed < len(_PACES) else (0.0, math.inf)


def shows_phases(speed: int | None) -> bool:
    """`speed` is None in a pause."""
    return speed is None or speed <= _PHASES_SHOWN_UP_TO


def longest_run(store: Store) -> int:
    """A forgotten tab must not fill the memory, so a run pauses after this many simulations."""
    return _LONGEST_PLAIN_RUN if store.rules.in_interpreter else _LONGEST_COMPILED_RUN
