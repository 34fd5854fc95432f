"""Order and Chaos, where either side may place either mark; the board is a 6 by 6 NumPy array."""

import numpy as np

import playout

ORDER, CHAOS = 0, 1
MARKS = {"X": 1, "O": -1}


def lines_through(grid, row, col):
    size = grid.shape[0]
    return [
        grid[row, :],
        grid[:, col],
        np.diagonal(grid, offset=col - row),
        np.fliplr(grid).diagonal(size - 1 - col - row),
    ]


def has_exactly_five(line):
    # Six in a row does not count, or Order would win too easily.
    if len(line) < 5 or abs(line.sum()) == 6:
        return False
    return any(abs(np.sum(line[start : start + 5])) == 5 for start in range(len(line) - 4))


class OrderAndChaos(playout.Game):
    def __init__(self):
        self.grid = np.zeros((6, 6), dtype=int)
        self.five_made = False

    @property
    def player(self):
        return ORDER if np.count_nonzero(self.grid) % 2 == 0 else CHAOS

    def moves(self):
        free = np.argwhere(self.grid == 0)
        return [(int(row), int(col), mark) for row, col in free for mark in MARKS]

    def play(self, move):
        row, col, mark = move
        self.grid[row, col] = MARKS[mark]
        self.five_made = any(map(has_exactly_five, lines_through(self.grid, row, col)))

    def is_over(self):
        return self.five_made or bool((self.grid != 0).all())

    def score(self, player):
        winner = ORDER if self.five_made else CHAOS
        return 1 if player == winner else -1
