"""Connect Four on bitboards."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

import playout

COLUMNS, ROWS = 7, 6
# A column takes 7 bits, bottom first. The spare one on top keeps lines from running into the next column.
STRIDE = ROWS + 1
BOTTOM = sum(1 << STRIDE * column for column in range(COLUMNS))
BOARD = BOTTOM * ((1 << ROWS) - 1)


def has_four(discs: int) -> bool:
    found = 0
    for step in (1, STRIDE - 1, STRIDE, STRIDE + 1):
        pairs = discs & discs >> step
        found |= pairs & pairs >> 2 * step
    return found != 0


def winning_cells(discs: int) -> int:
    """The cells, free or not, that would give these discs four in a row."""
    cells = discs << 1 & discs << 2 & discs << 3
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        before, after = discs << step & BOARD, discs >> step
        cells |= before & before << step & (before << 2 * step | after)
        cells |= after & after >> step & (after >> 2 * step | before)
    return cells & BOARD


def third_cells(discs: int, free: int) -> int:
    """The free cells of the rows and diagonals of four that hold two of these discs and no others."""
    cells = 0
    for step in (STRIDE - 1, STRIDE, STRIDE + 1):
        a, b, c, d = discs, discs >> step, discs >> 2 * step, discs >> 3 * step
        room = discs | free
        room &= room >> step
        starts = room & room >> 2 * step & (a & b | c & d | (a | b) & (c | d))
        starts |= starts << step
        cells |= starts | starts << 2 * step
    return cells & free


@playout.compiled
class ConnectFour(playout.Game):
    """Four in a row on a board of 7 columns and 6 rows. Moves are the columns 0 to 6, named 1 to 7.

    `playouts` is "informed" to use knowledge of the game, or "uniform" for purely random moves.
    """

    score_range = (-1, 1)
    zero_sum = True

    def __init__(self, playouts: Literal["informed", "uniform"] = "informed") -> None:
        if playouts not in ("informed", "uniform"):
            raise ValueError(f"playouts must be 'informed' or 'uniform', not {playouts!r}")
        self.informed = playouts == "informed"
        self.filled = 0
        self.theirs = 0  # the discs of the player who has just moved
        self.player = 0

    def moves(self) -> Iterator[int]:
        for column in range(COLUMNS):
            if not self.filled >> (STRIDE * column + ROWS - 1) & 1:
                yield column

    def play(self, move: int) -> None:
        self.filled |= self.filled + (1 << STRIDE * move)  # the carry runs up to the lowest free cell
        self.theirs ^= self.filled
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return has_four(self.theirs) or self.filled == BOARD

    def score(self, player: int) -> float:
        if not has_four(self.theirs):
            return 0.0
        return -1.0 if player == self.player else 1.0

    def random_move(self, rng: playout.Rng) -> int:
        playable = (self.filled + BOTTOM) & BOARD
        cells = self.sensible_cells(playable, rng) if self.informed else playable
        return playout.nth_bit(cells, rng.integers(cells.bit_count())) // STRIDE

    def sensible_cells(self, playable: int, rng: playout.Rng) -> int:
        """The cells that an informed playout chooses among. `cells >> 1` is the cells beneath `cells`."""
        mine, free = self.filled ^ self.theirs, BOARD ^ self.filled
        wins, losses = winning_cells(mine), winning_cells(self.theirs)
        safe = playable & ~(losses >> 1) or playable
        # Win, or block, or play beneath two winning cells of which only the first can be blocked.
        urgent = playable & wins or playable & losses or safe & wins >> 1 & wins >> 2
        if urgent:
            return urgent
        cells = safe & ~(wins >> 1) or safe
        # Two preferences, each followed 3 times in 4: take a cell that makes three for either side, and do
        # not play beneath one.
        contested, chance = third_cells(mine, free) | third_cells(self.theirs, free), rng.integers(16)
        if chance & 3:
            cells = cells & contested or cells
        if chance >> 2:
            cells = cells & ~(contested >> 1) or cells
        return cells

    def features(self) -> NDArray[np.float32]:
        """Two boards, top row first: the discs of the player to move, and the opponent's."""
        planes = np.empty((2, ROWS, COLUMNS), np.float32)
        for side, discs in enumerate((self.filled ^ self.theirs, self.theirs)):
            for row in range(ROWS):
                for column in range(COLUMNS):
                    planes[side, ROWS - 1 - row, column] = discs >> (STRIDE * column + row) & 1
        return planes

    def move_index(self, move: int) -> int:
        return move

    def move_name(self, move: int) -> str:
        return str(move + 1)

    def __str__(self) -> str:
        def disc(bit: int) -> str:
            if not self.filled >> bit & 1:
                return "."
            return "XO"[self.player ^ (self.theirs >> bit & 1)]

        rows = [[disc(STRIDE * column + row) for column in range(COLUMNS)] for row in reversed(range(ROWS))]
        return "\n".join(" ".join(row) for row in [*rows, map(self.move_name, range(COLUMNS))])

    def picture(self) -> playout.Picture:
        picture = playout.Picture(COLUMNS, ROWS + 0.5)
        for column in range(COLUMNS):
            picture.target(column, column, 0, 1, ROWS)
            picture.text(column + 0.5, ROWS + 0.28, self.move_name(column), size=0.36)
            for row in range(ROWS):
                bit = STRIDE * column + row
                owner = self.player ^ (self.theirs >> bit & 1)
                color = owner if self.filled >> bit & 1 else "faint"
                picture.circle(column + 0.5, ROWS - row - 0.5, 0.41, color=color)
        return picture
