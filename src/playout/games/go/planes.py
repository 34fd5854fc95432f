"""A position as the input of a neural network."""

import numpy as np

from playout.games.go.board import Board, can_play, has_one_liberty, liberties_at, two_liberties
from playout.games.go.grid import EMPTY, point_at

# Where each feature's planes start. `_OWN` and `_OPPOSING` have three: chains with 1, 2 and more liberties.
_OWN, _OPPOSING, _LEGAL, _LAST, _BEFORE_LAST, _PASSED, _KOMI, _ONES, _PLANES = 0, 3, 6, 7, 8, 9, 10, 11, 12


def planes_of(board: Board, komi: float) -> np.ndarray:
    size, color = board.size, board.player + 1
    planes = np.zeros((_PLANES, size, size), np.float32)
    for row in range(size):
        for column in range(size):
            point = point_at(row, column)
            if board._colors[point] == EMPTY:
                planes[_LEGAL, row, column] = can_play(board, point, color)
            else:
                plane = _OWN if board._colors[point] == color else _OPPOSING
                if not has_one_liberty(liberties_at(board, point)):
                    plane += 1 if two_liberties(board, point)[0] else 2
                planes[plane, row, column] = 1
            planes[_LAST, row, column] = point == board._last
            planes[_BEFORE_LAST, row, column] = point == board._before_last
            planes[_PASSED, row, column] = board.passes > 0
            planes[_KOMI, row, column] = (komi if board.player else -komi) / size
            planes[_ONES, row, column] = 1
    return planes
