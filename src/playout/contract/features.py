"""What a game gives an evaluator: `features` and `move_index`."""

import operator
import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.random_games import random_positions
from playout.contract.traits import Traits
from playout.contract.validation import Turn, turn_of
from playout.native.rng import Rng

LARGEST_INDEX = (1 << 24) - 1
_MOST_DRAWS = 10_000


class Features(NamedTuple):
    """Every position's features have the shape and type of the first."""

    shape: tuple[int, ...]
    dtype: str


def first_features(root: Game, traits: Traits) -> Features:
    """The shape and type of a game's features. Chance is never asked for them, so its moves are played."""
    positions = random_positions(root, Rng(0), _MOST_DRAWS)
    array = read_features(next((one for one in positions if turn_of(one, traits) != Turn.CHANCE), root), None)
    return Features(array.shape, array.dtype.name)


def read_features(state: Any, expected: Features | None) -> Any:
    import numpy

    given, call = state.features(), f"{type(state).__name__}.features()"
    try:
        array = numpy.asarray(given)
    except ValueError:
        array = numpy.asarray(None)
    if array.dtype.kind not in "biuf" or not array.size:
        raise GameError(f"{call} returned {reprlib.repr(given)}. It must return an array of numbers.")
    if expected is None:
        # A list may hold ints in one position and floats in the next.
        return array if hasattr(given, "dtype") else array.astype(numpy.float32)
    if array.shape != expected.shape:
        raise GameError(
            f"{call} has the shape {array.shape} here, but had {expected.shape}. It must not vary."
        )
    return array.astype(expected.dtype, copy=False)


def move_indices(state: Any, moves: Sequence[Any]) -> list[int]:
    indices = []
    for move in moves:
        index = state.move_index(move)
        if not hasattr(index, "__index__") or not 0 <= operator.index(index) <= LARGEST_INDEX:
            call = f"{type(state).__name__}.move_index({reprlib.repr(move)})"
            raise GameError(f"{call} is {index!r}. It must be an int from 0 to {LARGEST_INDEX:,}.")
        indices.append(operator.index(index))
    return indices
