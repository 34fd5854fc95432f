"""Santorini without powers, held as heights and workers by square names such as "c3", with string moves."""

import playout

FILES = "abcde"
RANKS = "12345"
SQUARES = [file + rank for file in FILES for rank in RANKS]
DOME = 4


def around(square):
    file, rank = ord(square[0]), int(square[1])
    names = [chr(file + df) + str(rank + dr) for df in (-1, 0, 1) for dr in (-1, 0, 1)]
    return [name for name in names if name in SQUARES and name != square]


class Santorini(playout.Game):
    def __init__(self):
        self.height = dict.fromkeys(SQUARES, 0)
        self.workers = {}
        self.winner = None
        self.player = 0

    def is_free(self, square):
        return square not in self.workers and self.height[square] < DOME

    def moves(self):
        if len(self.workers) < 4:
            yield from filter(self.is_free, SQUARES)
            return
        for start in sorted(s for s, owner in self.workers.items() if owner == self.player):
            for end in around(start):
                if not self.is_free(end) or self.height[end] > self.height[start] + 1:
                    continue
                if self.height[end] == 3:
                    yield f"{start} {end}"
                    continue
                for site in around(end):
                    if site == start or self.is_free(site):
                        yield f"{start} {end} {site}"

    def play(self, move):
        squares = move.split()
        if len(squares) == 1:
            self.workers[move] = self.player
            self.player = 1 if len(self.workers) in (2, 3) else 0
            return
        self.workers[squares[1]] = self.workers.pop(squares[0])
        if len(squares) == 2:
            self.winner = self.player
        else:
            self.height[squares[2]] += 1
        self.player = 1 - self.player

    def is_over(self):
        return self.winner is not None or next(self.moves(), None) is None

    def score(self, player):
        winner = 1 - self.player if self.winner is None else self.winner
        return 1 if player == winner else -1
