"""The best whole solutions of a one-player problem."""

import functools
import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

MOST_SOLUTIONS = 1000  # that each cursor keeps
CARRIED_SOLUTIONS = 16  # that outlast advancing and saving, for which they have to be read
Rank = tuple[float, float]  # a higher score is better, and then a shorter line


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


def rank_of(solution: Solution | None) -> Rank:
    return (solution.score, -len(solution.moves)) if solution else (-math.inf, -math.inf)


class Sighting(NamedTuple):
    """A solution that a cursor has reached. Most are never asked for, so its moves are read on demand."""

    score: float
    length: int
    read: Callable[[], Solution | None]  # None if it cannot be played again
    is_unchecked: bool = False  # so it may well turn out to be illegal

    @property
    def rank(self) -> Rank:
        return self.score, -self.length


def sighting_of(solution: Solution) -> Sighting:
    return Sighting(solution.score, len(solution.moves), lambda: solution)


def merged(*shelves: Iterable[Sighting]) -> Iterator[Sighting]:
    """Each of them is in order, best first, and so is the result."""
    return iter(heapq.merge(*shelves, key=lambda sighting: sighting.rank, reverse=True))


def best_of(sightings: Iterable[Sighting], than: Rank) -> Solution | None:
    """The first legal one of these sightings, which come best first, if it ranks above `than`."""
    for sighting in sightings:
        if sighting.rank <= than:
            break
        if (solution := sighting.read()) or not sighting.is_unchecked:
            return solution if rank_of(solution) > than else None
    return None
