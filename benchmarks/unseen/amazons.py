"""The game of the Amazons on 6 by 6, held as a dict from (row, col) to an Enum of what stands there."""

from enum import Enum

import playout

DIRECTIONS = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc]


class Cell(Enum):
    EMPTY = "."
    WHITE = "W"
    BLACK = "B"
    ARROW = "#"


SETUP = [".B..B.", "......", "......", "......", "......", ".W..W."]


class Amazons(playout.Game):
    def __init__(self):
        self.board = {(r, c): Cell(mark) for r, row in enumerate(SETUP) for c, mark in enumerate(row)}
        self.archer = None
        self.player = 0

    @property
    def side(self):
        return Cell.WHITE if self.player == 0 else Cell.BLACK

    def reach(self, origin):
        for dr, dc in DIRECTIONS:
            r, c = origin[0] + dr, origin[1] + dc
            while self.board.get((r, c)) is Cell.EMPTY:
                yield r, c
                r += dr
                c += dc

    def moves(self):
        if self.archer is not None:
            origins = [self.archer]
        else:
            origins = [square for square, cell in self.board.items() if cell is self.side]
        return [(origin, target) for origin in origins for target in self.reach(origin)]

    def play(self, move):
        origin, target = move
        if self.archer is None:
            self.board[origin] = Cell.EMPTY
            self.board[target] = self.side
            self.archer = target
        else:
            self.board[target] = Cell.ARROW
            self.archer = None
            self.player = 1 - self.player

    def is_over(self):
        return not self.moves()

    def score(self, player):
        return -1 if player == self.player else 1
