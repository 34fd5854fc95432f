"""Finds steps that have read a secret before a choice. Machine code redraws secrets only at the choice."""

import contextlib
import dataclasses
import itertools
import time
import weakref
from typing import Any

from playout.contract.objects.comparing import first_difference
from playout.contract.random_games import RandomGame, random_positions
from playout.contract.randomness import following, with_fresh_luck
from playout.contract.scripts.redrawing import move_redraws_up, redraw_at_pause
from playout.contract.values import canonical
from playout.native.rng import Rng

ANOTHER_SEATS = "the search begins at another seat's choice, which depends on that seat's secrets"
_ROOT_REDRAWS, _TRIAL_POSITIONS, _MOVES_COMPARED = 8, 40, 3
_TRIAL_SECONDS = 0.5  # of the processor's time, for all the searches of one class


@dataclasses.dataclass
class _Trials:
    seconds: float = 0.0
    problem: str = ""


_trials = weakref.WeakKeyDictionary[type, _Trials]()


def problem_for(state: Any, seat: int) -> str:
    """Why a search for that seat needs the interpreter, if it does."""
    if not hasattr(type(state), "resample"):
        return ""
    if state.player != seat and any(_has_read_secret(state, seat, seed) for seed in range(_ROOT_REDRAWS)):
        return ANOTHER_SEATS
    trials = _trials.setdefault(type(state), _Trials())
    if not trials.problem and trials.seconds < _TRIAL_SECONDS:
        started = time.thread_time()
        trials.problem = _try_positions(state, started + _TRIAL_SECONDS - trials.seconds)
        trials.seconds += time.thread_time() - started
    return trials.problem


def may_deal_first(state: Any) -> bool:
    """Whether a redraw for every seat comes to the same before the waiting step as at its choice."""
    if state._pause.log or not hasattr(type(state), "resample"):
        return False
    twin = with_fresh_luck(state, 0)
    with following(state, rng := Rng(0)):
        for seat in range(state.players):
            redraw_at_pause(twin, type(state).resample, seat, rng)
        move_redraws_up(twin)
    return not twin._pause.log


def _try_positions(root: Any, deadline: float) -> str:
    with contextlib.suppress(Exception), following(root, Rng(0)):  # the search will report a fault
        later = random_positions(with_fresh_luck(root, 0), Rng(0), _TRIAL_POSITIONS)
        for seed, state in enumerate(itertools.chain([root] * _ROOT_REDRAWS, later)):
            if time.thread_time() > deadline:
                break
            if state.player >= 0 and _has_read_secret(state, state.player, seed):
                return (
                    f"the step reads a secret before the choice at {state._pause.line}, and uses it "
                    "afterwards. Read it after the choice, and have resample refill lists in place"
                )
    return ""


def _has_read_secret(state: Any, seat: int, seed: int) -> bool:
    def redrawn(*, is_early: bool) -> Any:
        twin = with_fresh_luck(state, seed)
        with following(state, Rng(seed)):
            redraw_at_pause(twin, type(state).resample, seat, Rng(seed))
            if is_early:
                move_redraws_up(twin)
        twin._pause.is_stale = False
        return twin

    late = redrawn(is_early=False)
    # Objects that hash by their addresses may make any two copies go on differently.
    return _differ(late.copy(), redrawn(is_early=True), seed) and not _differ(late.copy(), late, seed)


def _differ(one: Any, other: Any, seed: int) -> bool:
    first, second = one._pause, other._pause
    if (first.mark and first != second) or canonical(first.options) != canonical(second.options):
        return True
    for state in (one, other):
        with contextlib.suppress(Exception), following(state, Rng(seed)):
            RandomGame(state, Rng(seed + 1), _MOVES_COMPARED).finish()
    return first_difference(one, other) is not None
