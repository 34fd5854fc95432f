"""The short searches that `check` makes along one of its games."""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from playout.api.tree import Tree, session_of
from playout.contract.errors import InterpretedWarning, attach_route, route_of
from playout.contract.game import Game
from playout.contract.traits import Traits

_SEARCHED_PLIES = 5  # spread evenly over the game
_MOST_ADVANCES = 300


def search_along(
    states: Sequence[Game],
    moves: Sequence[Any],
    traits: Traits,
    simulations: int,
    seed: int,
    horizon: int | None,
) -> None:
    """Search some of a game's unfinished positions, both afresh and on one tree that follows the game."""
    if horizon and not (traits.running_score or "evaluate" in traits.hooks):
        return  # its playouts may never end, and nothing else would value a position
    last = len(states) - 1
    plies = {last * part // (_SEARCHED_PLIES - 1) for part in range(_SEARCHED_PLIES)}
    with warnings.catch_warnings(action="ignore", category=InterpretedWarning):
        for ply in sorted(plies - {0}):
            with _after(moves[:ply]):
                Tree(states[ply], seed=seed, horizon=horizon).search(simulations=simulations)
        tree = Tree(states[0], seed=seed, horizon=horizon)
        for ply in range(min(last, _MOST_ADVANCES) + 1):
            with _after(moves[:ply]):
                if ply:
                    session_of(tree).follow(states[ply - 1])
                    tree.advance(moves[ply - 1], state=states[ply] if traits.redrawn else None)
                if ply in plies:
                    tree.search(simulations=simulations)


@contextlib.contextmanager
def _after(moves: Sequence[Any]) -> Iterator[None]:
    """An error's moves lead from the searched position. They are to lead from the checked one."""
    try:
        yield
    except Exception as error:
        attach_route(error, [*moves, *(route_of(error) or ())])
        raise
