"""Whether a search from one root would be quicker as plain Python than as machine code.

It counts lines of Python in a few trial simulations. A clock would keep a seed from repeating a search.
"""

import contextlib
import math
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from playout.compiler.emit.unit import Cause
from playout.contract.cursor import OVER
from playout.cursors.compiled import entry, playing, reports
from playout.cursors.compiled.machine import Machine
from playout.cursors.compiled.trials import extend_trail, start_trail
from playout.native.rng import Rng

_FEWEST_SIMULATIONS, _MOST_SIMULATIONS, _ENOUGH_CALLS = 6, 24, 100
_WARMING_SIMULATIONS, _WARMING_CALLS = 100, 1000
_DEEPEST = 4  # of a trial simulation's moves before its playout
_TRACED_LINES = 4000
# In lines of Python: what a plain search adds to the game's own, and what a call of a library takes.
_PLAIN_SIMULATION, _PLAIN_MOVE = 100, 15
_CALL, _CALL_VALUE = 500, 100
_BOOKED = "Python keeps each sampled move that is more than a number, a few small ints or 8 bytes of an array"
_OUR_MODULES = ("playout.compiler.", "playout.contract.", "playout.cursors.", "playout.native.")


class Forecast(NamedTuple):
    cost: float  # of the interpreter's part in a compiled search, as a share of a plain search's time
    share: float = 0.0  # of the simulations that need the interpreter


class _Enough(BaseException):
    pass


class _Lines:
    """Counts the lines that are run: the game's own, and Playout's."""

    def __init__(self) -> None:
        self.theirs = self.ours = 0

    def watch_call(self, frame: Any, *_: Any) -> Any:
        if frame.f_code is playing.play_move.__code__ and self.theirs + self.ours > _TRACED_LINES:
            raise _Enough  # between two moves, so none of the game's code is cut short
        return (
            self._count_ours
            if frame.f_globals.get("__name__", "").startswith(_OUR_MODULES)
            else self._count_theirs
        )

    def _count_ours(self, *_: Any) -> Any:
        self.ours += 1
        return self._count_ours

    def _count_theirs(self, *_: Any) -> Any:
        self.theirs += 1
        return self._count_theirs

    @contextlib.contextmanager
    def counted(self) -> Iterator[None]:
        former = sys.gettrace()
        sys.settrace(self.watch_call)
        try:
            with contextlib.suppress(_Enough):
                yield
        finally:
            sys.settrace(former)


def forecast(machine: Machine) -> Forecast:
    """The machine's `usage` is left with the sites. An error in the game is left for the search to report."""
    machine.on_trial, usage, rng = True, machine.usage, Rng(0)
    if machine.build.has_caches:
        if all(_simulate(machine, number, rng) for number in range(_FEWEST_SIMULATIONS)) and not usage.sites:
            return Forecast(0.0)  # warming up takes as long as a short search, and could show nothing better
        _warm_up(machine, rng)
    simulations = handed_over = needing = calls = moves = 0
    while simulations < _MOST_SIMULATIONS and calls < _ENOUGH_CALLS:
        if simulations == _FEWEST_SIMULATIONS and (not needing or handed_over == simulations):
            break
        counted, has_failed = usage.simulations, not _simulate(machine, simulations, rng)
        if isinstance(machine.error, KeyboardInterrupt):
            raise machine.error
        if has_failed and not machine.may_hand_over():
            return Forecast(0.0)
        simulations, handed_over = simulations + 1, handed_over + has_failed
        needing += has_failed or usage.simulations > counted
        moves += machine.failed_length if has_failed else machine.cursor.length
        calls = sum(count for at, count in usage.sites.items() if machine.build.sites[at].cause is Cause.CALL)
    if machine.build.books_every_move:
        usage.reasons[reports.Finding(None, _BOOKED)] = None
        needing, calls = simulations, calls + moves
    if not needing:
        return Forecast(0.0)
    # Any other failure may be the game's own error, which only the interpreter can tell.
    if handed_over == simulations and all(
        machine.build.sites[at].cause is not Cause.EXCEPTION for at in usage.sites
    ):
        return Forecast(math.inf, 1.0)
    try:
        lines, traced_moves = _trace(machine)
    except Exception:
        return Forecast(0.0)
    plain = lines.theirs + _PLAIN_SIMULATION + _PLAIN_MOVE * traced_moves
    interpreted = (lines.theirs + lines.ours) / plain * handed_over
    in_calls = (_CALL * calls + _CALL_VALUE * usage.values) / (
        plain * max(moves / simulations / traced_moves, 1)
    )
    return Forecast((interpreted + in_calls) / simulations, needing / simulations)


def _warm_up(machine: Machine, rng: Rng) -> None:
    """What fills a cache is paid for only once, so it must not count."""
    usage = machine.usage
    for number in range(_WARMING_SIMULATIONS):
        if usage.sites.total() > _WARMING_CALLS or not _simulate(machine, _MOST_SIMULATIONS + number, rng):
            break
    usage.sites.clear()
    usage.values = 0


def _simulate(machine: Machine, number: int, rng: Rng) -> bool:
    """Some moves as if down the tree, and a playout. False if compiled code has failed."""
    start_trail(machine, number)
    machine.cursor.wants_key, machine.failure = not machine.build.facts.redrawn, None
    for _ in range(1 + number % _DEEPEST):
        if not machine.call("describe"):
            return False
        if machine.cursor.player == OVER:
            return True
        extend_trail(machine, rng)
    return machine.call("describe" if machine.build.facts.features else "play_out")


def _trace(machine: Machine) -> tuple[_Lines, int]:
    """The lines of one simulation that is handed over, or of its start, and the number of its moves."""
    start_trail(machine, 0)
    machine.cursor.wants_key, lines = False, _Lines()
    machine.interpret(entry.describe)
    extend_trail(machine, Rng(0))
    machine.cursor.played = -1
    with lines.counted():
        machine.interpret(entry.describe if machine.build.facts.features else entry.play_out)
    return lines, max(len(machine.interpreter.played), 1)
