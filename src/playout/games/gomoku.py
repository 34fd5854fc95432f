"""Freestyle Gomoku, with each line's stones as the bits of an int."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import playout
from playout.games._boards import LETTERS, Playouts, Stones, is_informed
from playout.games._gomoku_shapes import ATTACK, DEFENCE, REACH, SHAPE_BITS, shape

SIZE = 15
POINTS = SIZE * SIZE
STEPS = (1, SIZE, SIZE - 1, SIZE + 1)
# The row, column and diagonals through each point: the line's number, and the point's bit in it.
CROSSINGS = [
    [(row, column), (SIZE + column, row), (2 * SIZE + row + column, row), (5 * SIZE - 2 + row - column, row)]
    for row in range(SIZE)
    for column in range(SIZE)
]
ON_BOARD = [0] * (6 * SIZE - 2)
for _line, _bit in (crossing for point in CROSSINGS for crossing in point):
    ON_BOARD[_line] |= 1 << _bit


def has_five(stones: int) -> bool:
    pairs = stones & stones >> 1
    return pairs & pairs >> 2 & stones >> 4 != 0


def locate_ticket(weights: list[int], first: int, ticket: int) -> tuple[int, int]:
    """A weighted draw: lay the 15 weights from index `first` end to end, and find which covers `ticket`.

    Returns its index and how far into it the ticket lies. The loop has no early exit, so it has no branches.
    """
    index, rest = first, ticket
    for offset in range(SIZE - 1):
        ticket -= weights[first + offset]
        index += ticket >= 0
        rest = ticket if ticket >= 0 else rest
    return index, rest


@playout.compiled
class Gomoku(Stones):
    """Five or more in a row on a 15x15 board. Moves are the points 0 to 224, row by row, named a15 to o1.

    `playouts` is "informed" to use knowledge of the game, or "uniform" for purely random moves.
    """

    _playout_incidental = ("last", "cells", "places", "shapes")  # a taken point keeps the shapes that it had

    def __init__(self, *, playouts: Playouts = "informed") -> None:
        self.informed = is_informed(playouts)
        super().__init__(SIZE)
        self.lines = [[0] * len(ON_BOARD) for _ in range(2)]
        # For each player and point: the four shapes that a stone would make, and its weight in a playout.
        tracked = POINTS if self.informed else 0
        self.shapes = [[0] * tracked for _ in range(2)]
        self.weights = [[1] * tracked for _ in range(2)]
        self.row_weights = [[SIZE] * SIZE for _ in range(2)]
        if not self.informed and type(self) is Gomoku:
            self.__class__ = UniformGomoku  # the same game without a prior

    @property
    def selection(self) -> playout.UCT | None:
        return playout.UCT(c=0.3) if self.informed else None

    def moves(self) -> Iterator[int]:
        return self.free_cells()

    def play(self, move: int) -> None:
        self.put(move)
        # The four lines through the stone go into one int, with a gap after each, for one test of five.
        lines, side_by_side = self.lines[self.player], 0
        for line, bit in CROSSINGS[move]:
            lines[line] |= 1 << bit
            # The mask changes nothing, but shows the compiler that no shift can overflow.
            side_by_side = side_by_side << SIZE + 1 | lines[line] & (1 << SIZE) - 1
        if has_five(side_by_side):
            self.winner = self.player
        if self.informed:
            for player in range(2):
                self.reweigh(player, move, 0)
            for direction in range(4):
                self.reshape(move, direction)
        self.player = 1 - self.player

    def reshape(self, stone: int, direction: int) -> None:
        """Update the shapes and weights of the free points near a new stone, along one line."""
        line, bit = CROSSINGS[stone][direction]
        # Shifted up, so that the cells around any point can be shifted down to the same place.
        black, white = self.lines[0][line] << REACH, self.lines[1][line] << REACH
        outside, place = ~(ON_BOARD[line] << REACH), SHAPE_BITS * direction
        free, others = (~(black | white | outside) & 511 << bit) >> REACH, ~(7 << place)
        while free:
            at = playout.nth_bit(free, 0)
            free &= free - 1
            # The mask shows the compiler that this index is not negative, which saves checks.
            point = stone + (at - bit) * STEPS[direction] & 255
            blacks = self.shapes[0][point] & others | shape(black >> at, (white | outside) >> at) << place
            whites = self.shapes[1][point] & others | shape(white >> at, (black | outside) >> at) << place
            self.shapes[0][point], self.shapes[1][point] = blacks, whites
            self.reweigh(0, point, int(1 + ATTACK[blacks] + DEFENCE[whites]))
            self.reweigh(1, point, int(1 + ATTACK[whites] + DEFENCE[blacks]))

    def reweigh(self, player: int, point: int, weight: int) -> None:
        self.row_weights[player][point // SIZE] += weight - self.weights[player][point]
        self.weights[player][point] = weight

    def is_over(self) -> bool:
        return self.winner >= 0 or not self.room

    def key(self) -> list[list[int]]:
        return self.rows

    def random_move(self, rng: playout.Rng) -> int:
        if not self.informed:
            return self.cells[rng.integers(self.room)]
        rows = self.row_weights[self.player]
        row, ticket = locate_ticket(rows, 0, rng.integers(sum(rows)))
        return locate_ticket(self.weights[self.player], row * SIZE, ticket)[0]

    def prior(self, move: int) -> float:
        if not self.informed:
            return 1.0
        row, column = divmod(move, SIZE)
        off_centre = (row - SIZE // 2) ** 2 + (column - SIZE // 2) ** 2
        return math.sqrt(self.weights[self.player][move]) * (1 + 4 / (1 + off_centre))

    def features(self) -> NDArray[np.float32]:
        """Two boards: the stones of the player to move, and the opponent's."""
        return self.planes(2, transposed=False, rest=False)

    def move_index(self, move: int) -> int:
        return move

    def move_name(self, move: int) -> str:
        return f"{LETTERS[move % SIZE]}{SIZE - move // SIZE}"

    def __str__(self) -> str:
        marks = ["XO."[self.owner(point)] for point in range(POINTS)]
        rows = [f"{SIZE - row:2} " + " ".join(marks[row * SIZE : (row + 1) * SIZE]) for row in range(SIZE)]
        return "\n".join([*rows, "   " + " ".join(LETTERS[:SIZE])])

    def picture(self) -> playout.Picture:
        picture = playout.Picture(SIZE + 0.8, SIZE + 0.7)
        picture.rect(0.8, 0, SIZE, SIZE, color="faint")
        for n in range(SIZE):
            picture.line(1.3, n + 0.5, SIZE + 0.3, n + 0.5, color="gray", stroke=0.03)
            picture.line(n + 1.3, 0.5, n + 1.3, SIZE - 0.5, color="gray", stroke=0.03)
            picture.text(0.36, n + 0.5, SIZE - n, size=0.5)
            picture.text(n + 1.3, SIZE + 0.35, LETTERS[n], size=0.5)
        for point in range(POINTS):
            row, column = divmod(point, SIZE)
            picture.target(point, column + 0.8, row)
            if self.owner(point) >= 0:
                picture.circle(column + 1.3, row + 0.5, 0.43, color=self.owner(point))
            elif (row, column) in ((3, 3), (3, 11), (7, 7), (11, 3), (11, 11)):
                picture.circle(column + 1.3, row + 0.5, 0.1, color="gray")
            if point == self.last:
                picture.circle(column + 1.3, row + 0.5, 0.12)
        return picture


class UniformGomoku(Gomoku):
    """What `playouts="uniform"` makes. A search is quicker when the game's class has no `prior`."""

    prior = None  # type: ignore[assignment]
