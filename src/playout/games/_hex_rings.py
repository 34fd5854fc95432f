"""What the six cells around a cell of a Hex board say about it.

A ring is a number: six bits for the stones of the player to move, and above them six for the opponent's.
"""

import numpy as np

# The row and column of each bit's cell, from the middle one; and those bits in clockwise order.
NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))
_CLOCKWISE = np.array([0, 1, 3, 5, 4, 2])
# The far end of each bridge from the middle cell, and the bits of the two cells that it crosses.
BRIDGES = [
    (NEIGHBOURS[a][0] + NEIGHBOURS[b][0], NEIGHBOURS[a][1] + NEIGHBOURS[b][1], int(1 << a | 1 << b))
    for a, b in zip(_CLOCKWISE, np.roll(_CLOCKWISE, 1), strict=True)
]


def stones_around(rows: list[int], row: int, column: int) -> int:
    """One player's stones around a cell, as six bits in the order of `NEIGHBOURS`."""
    above, beside, below = rows[row - 1] >> column, rows[row] >> column - 1, rows[row + 1] >> column - 1
    return above & 3 | (beside & 1) << 2 | (beside & 4) << 1 | (below & 3) << 4


_rings = np.arange(1 << 12)[:, None]
_mine, _theirs = _rings >> _CLOCKWISE & 1, _rings >> 6 + _CLOCKWISE & 1

# By the ring around the opponent's last stone: the free cells between two stones of the player to move.
# The opponent has cut into a bridge there, and that cell restores it.
_between = np.roll(_mine, 1, 1) & np.roll(_mine, -1, 1) & ~(_mine | _theirs)
BRIDGE_SAVES: list[int] = (_between @ (1 << _CLOCKWISE)).tolist()

# In a full ring the middle cell matters only if it lies between two separate groups of each colour.
# `_importance` is the chance of that when the ring's free cells are filled at random.
_fillings = np.arange(64)
_decisive = (_mine[:64] != np.roll(_mine[:64], 1, 1)).sum(axis=1) >= 4
_possible = (_rings & 63 & ~_fillings | _rings >> 6 & _fillings) == 0
_importance = (_possible & _decisive).sum(axis=1) / np.maximum(_possible.sum(axis=1), 1)
# A ring's part in the prior. It is better to touch the opponent's stones than one's own.
WEIGHTS = np.exp(2.8 * _importance + 0.16 * _theirs.sum(axis=1) - 0.28 * _mine.sum(axis=1))
