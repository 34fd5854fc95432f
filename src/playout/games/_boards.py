"""What Othello, Hex and Gomoku have in common."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import playout

Playouts = Literal["informed", "uniform"]
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def is_informed(playouts: Playouts) -> bool:
    if playouts not in ("informed", "uniform"):
        raise ValueError(f"playouts must be 'informed' or 'uniform', not {playouts!r}")
    return playouts == "informed"


class Stones(playout.Game):
    """A game for two on a square board, in which a move puts a stone on a free cell. Cells count by rows."""

    score_range = (-1, 1)
    zero_sum = True
    # They depend on the order in which the stones came, so `==` leaves them out.
    _playout_incidental: tuple[str, ...] = ("last", "cells", "places")

    def __init__(self, size: int) -> None:
        self.player = 0
        self.winner = -1
        self.last = -1  # the cell of the latest stone
        # Each player's stones, as an int for each row. Rows and bits count from 1, which leaves a rim.
        self.rows = [[0] * (size + 2) for _ in range(2)]
        # The first `room` of `cells` are free, in no order, and `places` says where each is in that list.
        self.room = size * size
        self.cells = list(range(self.room))
        self.places = list(range(self.room))

    @property
    def size(self) -> int:
        return len(self.rows[0]) - 2  # a length is a constant in compiled code, so dividing by it is quick

    def locate(self, cell: int) -> tuple[int, int]:
        """A cell's index in `rows`, and its bit there."""
        # The mask shows the compiler that the cell is not negative, which makes the division cheaper.
        row = (cell & 0xFFFF) // self.size
        return row + 1, cell - row * self.size + 1

    def put(self, cell: int) -> None:
        """Give a free cell to the player to move."""
        row, column = self.locate(cell)
        self.rows[self.player][row] |= 1 << column
        self.last = cell
        self.room -= 1
        place, moved = self.places[cell], self.cells[self.room]
        self.cells[place], self.places[moved] = moved, place

    def owner(self, cell: int) -> int:
        """The player whose stone is there, or -1."""
        row, column = self.locate(cell)
        return (self.rows[0][row] >> column & 1) + 2 * (self.rows[1][row] >> column & 1) - 1

    def free_cells(self) -> Iterator[int]:
        for row in range(self.size):
            free = ~(self.rows[0][row + 1] | self.rows[1][row + 1]) >> 1 & (1 << self.size) - 1
            while free:
                yield row * self.size + playout.nth_bit(free, 0)
                free &= free - 1

    def score(self, player: int) -> float:
        if self.winner < 0:
            return 0.0
        return 1.0 if player == self.winner else -1.0

    def planes(self, count: int, transposed: bool, rest: bool) -> NDArray[np.float32]:
        """`count` boards: the stones of the player to move, the opponent's, and others filled with `rest`."""
        planes = np.empty((count, self.size, self.size), np.float32)
        mine, theirs = self.rows[self.player], self.rows[1 - self.player]
        for y in range(self.size):
            for x in range(self.size):
                row, column = (x + 1, y + 1) if transposed else (y + 1, x + 1)
                planes[0, y, x] = mine[row] >> column & 1
                planes[1, y, x] = theirs[row] >> column & 1
                for plane in range(2, count):
                    planes[plane, y, x] = rest
        return planes
