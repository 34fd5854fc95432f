"""How promising a move looks before any search: the product of a factor for each of its cues.

`scripts/learn_go_priors.py` has fitted the factors to the moves that Playout's own searches preferred.
"""

import json
from importlib import resources

import numpy as np

from playout.games.go.board import Board, is_eye
from playout.games.go.cues import COUNT, FIRST_CUES, cues_of, runs_into_ladder

PASS, WINNING_PASS = 0.003, 1e5  # the weight of a pass, and of one that ends the game with a win
# The fit gives the odds that a move is the best. RAVE plays better with a power of them.
_SHARPNESS = 2.0
# The searches that were fitted cannot see to the end of a long ladder, so running into one has a ceiling.
_LOST_LADDER = 1.0
_FILE = resources.files(__package__) / "priors.json"


def _read_factors() -> np.ndarray:
    """The file has the logarithms, by the sort of cue and its number. Those that it lacks are 0."""
    logarithms = np.zeros(COUNT)
    for sort, numbers in json.loads(_FILE.read_bytes()).items():
        for number, logarithm in numbers.items():
            logarithms[FIRST_CUES[sort] + int(number)] = logarithm
    return np.exp(_SHARPNESS * logarithms)


_FACTORS = _read_factors()


def weight_of(board: Board, point: int, color: int) -> float:
    if is_eye(board, point, color):
        return 0.0
    weight, is_lost = 1.0, False
    for cue in cues_of(board, point, color):
        weight *= float(_FACTORS[cue])
        is_lost |= runs_into_ladder(cue)
    return min(weight, _LOST_LADDER) if is_lost else weight
