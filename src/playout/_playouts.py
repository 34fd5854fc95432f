"""How a position is valued in the interpreter: by `evaluate`, `rollout`, or moves at random."""

import itertools
from collections.abc import Callable
from typing import Any

from playout import _contract as contract
from playout._contract import Traits
from playout._cursor import Halted
from playout._errors import GameError
from playout.native.rng import Rng


def play_out(
    state: Any,
    traits: Traits,
    rng: Rng,
    played: list[Any],
    longest: int,
    should_halt: Callable[[], bool] | None = None,
    movers: list[int] | None = None,
) -> list[float]:
    """Every seat's score from an unfinished position, which is left as it is. Moves are added to `played`."""
    if "evaluate" in traits.hooks:
        return contract.final_scores(state, traits, "evaluate")
    state = state.copy()
    if "rollout" in traits.hooks:
        state.rollout(rng)
        if not state.is_over():
            raise GameError(
                f"{traits.name}.rollout() left the game unfinished. It must play self to the end."
            )
        return contract.final_scores(state, traits)
    below, seats, chooses = rng.integers, range(traits.players), "random_move" in traits.hooks
    for _ in range(longest):
        if state.player not in seats:
            contract.mover(state, traits)
        if chooses:
            move = state.random_move(rng)
        else:
            moves = state.moves()
            if type(moves) is not list and type(moves) is not range and moves is not None:
                moves = list(itertools.islice(moves, contract.MOST_MOVES))
            moves = moves or contract.listed_moves(state)
            move = moves[below(len(moves))]
        played.append(move)
        if movers is not None:
            movers.append(state.player)
        state.play(move)
        if state.is_over():
            return contract.final_scores(state, traits)
        if should_halt and should_halt():
            raise Halted
    raise contract.endless(traits.name)
