"""The best whole solution of a one-player problem."""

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
