"""Which of a position's lists hold each seat's own things, by what random play shows of them."""

import contextlib
import itertools
from collections.abc import Callable
from typing import Any

from playout.contract.game import Game
from playout.contract.random_games import RandomGame
from playout.contract.randomness import with_fresh_luck
from playout.contract.traits import traits_of
from playout.contract.values import canonical
from playout.contract.views import fixed_luck
from playout.export.masking import view_of
from playout.native.rng import Rng

_TRIAL_MOVES, _SAMPLED_POSITIONS, _VIEWS = 60, 4, 3
Candidates = Callable[[Game], dict[str, Any]]  # by name, a position's parts with as many items as seats


def personal_parts(state: Game, candidates: Candidates) -> set[str]:
    """A part is personal if its items keep their seats' secrets, follow their moves, or make their scores."""
    positions = [state]
    # A search reports the game's faults.
    with contextlib.suppress(Exception), fixed_luck(state) as rng:
        game = RandomGame(with_fresh_luck(state, 0), rng, _TRIAL_MOVES)
        positions = [position.copy() for position in game] + [game.state]
    sample = positions[:: -(len(positions) // _SAMPLED_POSITIONS + 1)] + positions[:1]
    return {
        name
        for name in set.intersection(*({*candidates(one)} for one in positions))
        if _is_personal(positions, sample, lambda one, name=name: candidates(one)[name])  # type: ignore[misc]
    }


def _is_personal(positions: list[Game], sample: list[Game], part: Callable[[Game], Any]) -> bool:
    for test, one in itertools.product((_keeps_secrets, _makes_scores), sample):
        with contextlib.suppress(Exception):  # a game need not score a position that is unfinished
            if test(one, part):
                return True
    return _follows_moves(positions, part)


def _changed_seats(one: Game, other: Game, part: Callable[[Game], Any]) -> set[int]:
    first, second = part(one), part(other)
    return {seat for seat in range(one.players) if canonical(first[seat]) != canonical(second[seat])}


def _keeps_secrets(state: Game, part: Callable[[Game], Any]) -> bool:
    """Whether each seat knows its own item, and not all the others."""
    rng, traits = Rng(0), traits_of(state)
    for seat in range(state.players):
        views = (view_of(state, traits, seat, rng) for _ in range(_VIEWS))
        unknown = {other for view in views for other in _changed_seats(state, view, part)}
        if not unknown or seat in unknown:
            return False
    return True


def _makes_scores(state: Game, part: Callable[[Game], Any]) -> bool:
    """Whether two seats exchange their scores when their items are exchanged."""
    for seat in range(1, state.players):
        items = part(swapped := state.copy())
        items[0], items[seat] = items[seat], items[0]
        if state.score(0) == swapped.score(seat) != state.score(seat) == swapped.score(0):
            return True
    return False


def _follows_moves(positions: list[Game], part: Callable[[Game], Any]) -> bool:
    """Whether an item that changes alone always belongs to the seat that has just moved."""
    lone = [
        (before.player, *changed)
        for before, after in itertools.pairwise(positions)
        if before.player >= 0 and len(changed := _changed_seats(before, after, part)) == 1
    ]
    return len({*lone}) > 1 and all(mover == owner for mover, owner in lone)
