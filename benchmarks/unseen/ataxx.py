"""Ataxx on 5 by 5, held as a NumPy array with 0 for an empty square and 1 or 2 for a stone."""

import numpy as np

import playout

SIZE = 5
JUMP_LIMIT = 30


def window(r, c, radius):
    return slice(max(r - radius, 0), r + radius + 1), slice(max(c - radius, 0), c + radius + 1)


class Ataxx(playout.Game):
    def __init__(self):
        self.grid = np.zeros((SIZE, SIZE), dtype=np.int8)
        self.grid[0, 0] = self.grid[-1, -1] = 1
        self.grid[0, -1] = self.grid[-1, 0] = 2
        self.jumps_in_a_row = 0
        self.player = 0

    def count(self, player):
        return int((self.grid == player + 1).sum())

    def moves(self):
        mine = self.grid == self.player + 1
        stones = np.argwhere(mine).tolist()
        found = []
        for r, c in np.argwhere(self.grid == 0).tolist():
            # It makes no difference which neighbour is cloned, so a clone has no origin.
            if mine[window(r, c, 1)].any():
                found.append((None, (r, c)))
            found += [((sr, sc), (r, c)) for sr, sc in stones if max(abs(sr - r), abs(sc - c)) == 2]
        return found or [(None, None)]

    def play(self, move):
        origin, target = move
        stone = self.player + 1
        if origin is not None:
            self.grid[origin] = 0
            self.jumps_in_a_row += 1
        elif target is not None:
            self.jumps_in_a_row = 0
        if target is not None:
            self.grid[target] = stone
            nearby = self.grid[window(*target, 1)]
            nearby[nearby != 0] = stone
        self.player = 1 - self.player

    def is_over(self):
        counts = [self.count(seat) for seat in range(2)]
        return 0 in counts or sum(counts) == SIZE**2 or self.jumps_in_a_row >= JUMP_LIMIT

    def score(self, player):
        return int(np.sign(self.count(player) - self.count(1 - player)))
