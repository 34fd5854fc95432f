"""Rush Hour, the sliding-car puzzle; the position is a dict from letters to mutable Vehicle dataclasses."""

from collections import defaultdict
from dataclasses import dataclass

import playout

LAYOUT = [
    "AA.B..",
    "...B.C",
    "XX.B.C",
    "D.EE.C",
    "D...F.",
    ".GG.F.",
]
SIZE = 6
MAX_MOVES = 80


@dataclass
class Vehicle:
    row: int
    col: int
    length: int
    horizontal: bool

    def cells(self, shift=0):
        if self.horizontal:
            return [(self.row, self.col + shift + i) for i in range(self.length)]
        return [(self.row + shift + i, self.col) for i in range(self.length)]

    def slide(self, distance):
        self.row, self.col = self.cells(distance)[0]


def read_layout(rows):
    found = defaultdict(list)
    for r, row in enumerate(rows):
        for c, letter in enumerate(row):
            if letter.isalpha():
                found[letter].append((r, c))
    return {
        letter: Vehicle(*cells[0], length=len(cells), horizontal=cells[0][0] == cells[1][0])
        for letter, cells in sorted(found.items())
    }


class RushHour(playout.Game):
    players = 1

    def __init__(self):
        self.vehicles = read_layout(LAYOUT)
        self.moves_used = 0

    def fits(self, letter, shift):
        others = {cell for name, other in self.vehicles.items() if name != letter for cell in other.cells()}
        cells = self.vehicles[letter].cells(shift)
        return others.isdisjoint(cells) and all(min(cell) >= 0 and max(cell) < SIZE for cell in cells)

    def moves(self):
        for letter in self.vehicles:
            for direction in (-1, +1):
                shift = direction
                while self.fits(letter, shift):
                    yield letter, shift
                    shift += direction

    def play(self, move):
        letter, shift = move
        self.vehicles[letter].slide(shift)
        self.moves_used += 1

    @property
    def solved(self):
        red = self.vehicles["X"]
        return red.col + red.length == SIZE

    def is_over(self):
        return self.solved or self.moves_used == MAX_MOVES

    def score(self, player):
        return 1 + MAX_MOVES - self.moves_used if self.solved else 0
