"""The best whole solution of a one-player problem."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Solution:
    """Playing `moves` from the searched position ends the game, or reaches the horizon, with this score."""

    moves: list[Any]
    score: float
