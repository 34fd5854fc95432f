"""Tic-tac-toe. Copy this file to start a game of your own."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import playout

# Each player's marks are the bits of an int: square 0 is the lowest.
LINES = [
    0b000000111,
    0b000111000,
    0b111000000,
    0b001001001,
    0b010010010,
    0b100100100,
    0b100010001,
    0b001010100,
]
HAS_LINE = [any(marks & line == line for line in LINES) for marks in range(512)]
FULL = 0b111111111


@playout.compiled
class TicTacToe(playout.Game):
    """Three in a row on a 3x3 board. Moves are the squares 0 to 8, row by row."""

    score_range = (-1, 1)
    zero_sum = True

    def __init__(self) -> None:
        self.marks = [0, 0]
        self.player = 0

    def moves(self) -> Iterator[int]:
        taken = self.marks[0] | self.marks[1]
        for square in range(9):
            if not taken >> square & 1:
                yield square

    def play(self, move: int) -> None:
        self.marks[self.player] |= 1 << move
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return HAS_LINE[self.marks[1 - self.player]] or self.marks[0] | self.marks[1] == FULL

    def score(self, player: int) -> float:
        return HAS_LINE[self.marks[player]] - HAS_LINE[self.marks[1 - player]]

    def features(self) -> NDArray[np.float32]:
        """Two boards: the marks of the player to move, and the opponent's."""
        planes = np.empty((2, 3, 3), np.float32)
        for side in range(2):
            for square in range(9):
                planes[side, square // 3, square % 3] = self.marks[self.player ^ side] >> square & 1
        return planes

    def move_index(self, move: int) -> int:
        return move

    def __str__(self) -> str:
        crosses, noughts = self.marks
        squares = ["X" if crosses >> i & 1 else "O" if noughts >> i & 1 else str(i) for i in range(9)]
        return "\n".join(" ".join(squares[start : start + 3]) for start in (0, 3, 6))

    def picture(self) -> playout.Picture:
        picture = playout.Picture(3, 3)
        for square in range(9):
            y, x = divmod(square, 3)
            picture.rect(x + 0.03, y + 0.03, 0.94, 0.94, color="faint")
            picture.target(square, x, y)
            if self.marks[0] >> square & 1:
                picture.line(x + 0.27, y + 0.27, x + 0.73, y + 0.73, color=0, stroke=0.11)
                picture.line(x + 0.73, y + 0.27, x + 0.27, y + 0.73, color=0, stroke=0.11)
            elif self.marks[1] >> square & 1:
                picture.circle(x + 0.5, y + 0.5, 0.26, color=1, stroke=0.11)
            else:
                picture.text(x + 0.18, y + 0.2, square, size=0.2)
        return picture
