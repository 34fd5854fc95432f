"""Gomoku on a 7x7 board."""

import numpy as np

import playout


class Gomoku(playout.Game):
    score_range = (-1, 1)
    zero_sum = True

    def __init__(self, size=7, n_in_row=5):
        self.size = size
        self.n_in_row = n_in_row
        self.board = np.zeros((size, size), dtype=np.int8)
        self.stone = 1
        self.last_move = None
        self.result = None  # +1 or -1 for a win, 0.0 for a draw

    @property
    def player(self):
        return int(self.stone == -1)

    def moves(self):
        return [tuple(point) for point in np.argwhere(self.board == 0)]

    def lines_through(self, x, y):
        return [
            self.board[x, :],
            self.board[:, y],
            np.diag(self.board, k=y - x),
            np.diag(np.fliplr(self.board), k=self.size - 1 - y - x),
        ]

    def has_five(self, line):
        n = self.n_in_row
        if np.count_nonzero(line == self.stone) < n:
            return False
        return any(np.all(line[i : i + n] == self.stone) for i in range(len(line) - n + 1))

    def play(self, move):
        if self.board[move] != 0:
            raise ValueError(f"point {move} is occupied")
        self.board[move] = self.stone
        self.last_move = move
        if any(map(self.has_five, self.lines_through(*move))):
            self.result = self.stone
        elif (self.board != 0).all():
            self.result = 0.0
        self.stone *= -1

    def is_over(self):
        return self.result is not None

    def score(self, player):
        return self.result if player == 0 else -self.result

    def prior(self, move):
        x, y = move
        around = self.board[max(x - 1, 0) : x + 2, max(y - 1, 0) : y + 2]
        return 1.0 + np.abs(around).sum()

    def __str__(self):
        symbols = np.array(["O", ".", "X"])[self.board + 1]
        return "\n".join(" ".join(row) for row in symbols)
