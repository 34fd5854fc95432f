"""The best whole solution of a one-player problem."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Solution:
    """A whole solution of a one-player problem.

    Attributes:
        moves: The moves from the searched position to the end of the game, or to the horizon.
        score: The score that they reach.
    """

    moves: list[Any]
    score: float


@dataclass(frozen=True)
class Found(Solution):
    """Its `moves` are only for `Rules.encode`. The root's are made on demand, as most are soon beaten."""

    make_moves_of_root: Callable[[], list[Any]]

    @functools.cached_property
    def moves_of_root(self) -> list[Any]:
        return self.make_moves_of_root()


def moves_of_root(solution: Solution) -> list[Any]:
    """The moves of a tree's solution, made of the objects of its root."""
    return solution.moves_of_root if isinstance(solution, Found) else solution.moves
