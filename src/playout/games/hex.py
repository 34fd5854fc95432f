"""Hex, with each row's stones as the bits of an int."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import playout
from playout.games._boards import LETTERS, Playouts, Stones, is_informed
from playout.games._hex_rings import BRIDGE_SAVES, BRIDGES, NEIGHBOURS, WEIGHTS, stones_around

SMALLEST, LARGEST = 2, len(LETTERS)
ROW_HEIGHT = math.sqrt(3) / 2
HEXAGON = [
    (math.sin(math.pi * turn / 3) / 3**0.5, -math.cos(math.pi * turn / 3) / 3**0.5) for turn in range(7)
]


def whole_runs(seeds: int, stones: int) -> int:
    """The runs of set bits in `stones` that hold a seed."""
    seeds |= stones & ~(stones + seeds)  # a carry goes to the top of its run
    for distance in (1, 2, 4, 8, 16):
        seeds |= stones & seeds >> distance
        stones &= stones >> distance
    return seeds


@playout.compiled
class Hex(Stones):
    """Join your two sides of a rhombus of hexagons. Moves are the cells, row by row, named from a1.

    The first player joins top and bottom. With `swap`, the second may answer the first stone with the move
    `size * size`, named swap, which mirrors that stone in the long diagonal and makes it theirs.

    `size` is from 2 to 26. `playouts` is "informed" to use knowledge of the game, or "uniform" for purely
    random moves.
    """

    def __init__(self, size: int = 11, *, swap: bool = False, playouts: Playouts = "informed") -> None:
        if isinstance(size, bool) or not isinstance(size, int | np.integer):
            raise TypeError(f"size must be a whole number, not {size!r}")
        if not SMALLEST <= size <= LARGEST:
            raise ValueError(f"size must be from {SMALLEST} to {LARGEST}, not {size}")
        if swap not in (True, False):
            raise TypeError(f"swap must be True or False, not {swap!r}")
        self.informed = is_informed(playouts)
        self.swap = bool(swap)  # until the second move has been made
        size = int(size)
        super().__init__(size)
        # Each player's two sides are stones of theirs on the rim.
        side = (1 << size + 2) - 1
        self.rows = [[side, *[0] * size, side], [0, *[1 | 1 << size + 1] * size, 0]]
        # The stones that are joined to the top, and those joined to the left.
        self.linked = [[side, *[0] * size, 0], [0, *[1] * size, 0]]
        if not self.informed and type(self) is Hex:
            self.__class__ = UniformHex  # the same game without a prior

    @property
    def selection(self) -> playout.RAVE | None:
        return playout.RAVE(c=0.05, equivalence=1000) if self.informed else None

    def may_swap(self) -> bool:
        return self.swap and self.player == 1

    def moves(self) -> Iterator[int]:
        for cell in self.free_cells():  # noqa: UP028
            yield cell
        if self.may_swap():
            yield len(self.cells)

    def play(self, move: int) -> None:
        if self.may_swap():
            self.swap = False
            if move == len(self.cells):
                move = self.take_back()
        self.put(move)
        row, column = self.locate(move)
        if self.touching(row) >> column & 1:
            self.link(row)
        self.player = 1 - self.player

    def take_back(self) -> int:
        """Remove the only stone, and return its mirror image."""
        row, column = self.locate(self.last)
        self.rows[0][row] = self.linked[0][row] = 0
        self.cells[self.room], self.places[self.last] = self.last, self.room
        self.room += 1
        return (column - 1) * self.size + row - 1

    def touching(self, row: int) -> int:
        """The cells of a row that are next to a linked stone of the player to move."""
        linked = self.linked[self.player]
        above, beside, below = linked[row - 1], linked[row], linked[row + 1]
        return (above | beside) >> 1 | above | below | (below | beside) << 1

    def link(self, row: int) -> None:
        """Follow the stones that a new one has linked, row by row, and see if they reach the far side."""
        stones, linked = self.rows[self.player], self.linked[self.player]
        waiting = 1 << row  # a bit for each row that is still to be looked at
        while waiting:
            row = waiting.bit_length() - 1
            waiting ^= 1 << row
            if seeds := self.touching(row) & stones[row] & ~linked[row]:
                linked[row] |= whole_runs(seeds, stones[row])
                waiting |= 5 << row - 1 & (2 << self.size) - 2  # the rows above and below, but not the rim
                # The second player wins at the right rim, and the first in the bottom row.
                if linked[row] >> self.size + 1 if self.player else row == self.size:
                    self.winner = self.player

    def is_over(self) -> bool:
        return self.winner >= 0

    def key(self) -> tuple[list[list[int]], bool]:
        return self.rows, self.swap

    def random_move(self, rng: playout.Rng) -> int:
        if self.may_swap() and not rng.integers(self.room + 1):
            return len(self.cells)
        if self.informed and self.last >= 0 and (saves := BRIDGE_SAVES[self.ring(self.last)]):
            return self.beside_last(playout.nth_bit(saves, rng.integers(saves.bit_count())))
        return self.cells[rng.integers(self.room)]

    def beside_last(self, bit: int) -> int:
        down, right = NEIGHBOURS[bit]
        return self.last + down * self.size + right

    def saves_bridge(self, cell: int) -> bool:
        saves = BRIDGE_SAVES[self.ring(self.last)]
        return any(self.beside_last(bit) == cell for bit in range(6) if saves >> bit & 1)

    def ring(self, cell: int) -> int:
        """The six cells around a cell, as an index into the tables of `_hex_rings`."""
        row, column = self.locate(cell)
        mine, theirs = self.rows[self.player], self.rows[1 - self.player]
        return stones_around(mine, row, column) | stones_around(theirs, row, column) << 6

    def prior(self, move: int) -> float:
        """Favour cells that join or cut, bridges from either colour, and answers to the last stone."""
        if not self.informed or move == len(self.cells) or self.last < 0:
            return 1.0
        (row, column), (last_row, last_column) = self.locate(move), self.locate(self.last)
        ring, bridged = self.ring(move), 0
        for down, right, crossed in BRIDGES:
            if not (ring | ring >> 6) & crossed:
                bridged |= (self.rows[0][row + down] | self.rows[1][row + down]) >> column + right & 1
        down, right = row - last_row, column - last_column
        squared_distance = down * down + down * right + right * right
        weight = float(WEIGHTS[ring]) * (1 + 0.5 * bridged) * (1 + 2.5 / squared_distance)
        return 3 * weight if squared_distance == 1 and self.saves_bridge(move) else weight

    def features(self) -> NDArray[np.float32]:
        """Three boards: the stones of the player to move, the opponent's, and ones while a swap is to come.

        The second player sees them transposed, so that whoever moves joins top and bottom.
        """
        return self.planes(3, transposed=self.player == 1, rest=self.swap)

    def move_index(self, move: int) -> int:
        """The cell as `features` shows it."""
        if self.player == 0 or move == len(self.cells):
            return move
        return move % self.size * self.size + move // self.size

    def move_name(self, move: int) -> str:
        return "swap" if move == len(self.cells) else f"{LETTERS[move % self.size]}{move // self.size + 1}"

    def __str__(self) -> str:
        lines = ["   " + " ".join(LETTERS[: self.size])]
        for row in range(self.size):
            marks = " ".join("XO."[self.owner(row * self.size + column)] for column in range(self.size))
            lines.append(f"{' ' * row}{row + 1:2}  {marks}")
        return "\n".join([*lines, "X joins top and bottom, O left and right"])

    def picture(self) -> playout.Picture:
        def centre(row: int, column: int) -> tuple[float, float]:
            return 1.3 + column + row / 2, 1.15 + row * ROW_HEIGHT

        def corners(row: int, column: int, scale: float) -> list[tuple[float, float]]:
            x, y = centre(row, column)
            return [(x + scale * right, y + scale * down) for right, down in HEXAGON]

        last = self.size - 1
        width, height = centre(last, last)
        picture = playout.Picture(width + 0.7, height + 0.75)
        for cell in range(len(self.cells)):
            picture.polygon(corners(*divmod(cell, self.size), 0.93), color="faint")
        for n in range(self.size):
            # Top, bottom, left and right: a cell on that side, and the first of its two outer edges.
            for player, row, column, edge in ((0, 0, n, 5), (0, last, n, 2), (1, n, 0, 3), (1, n, last, 0)):
                points = corners(row, column, 1.04)
                for start in (edge, (edge + 1) % 6):
                    picture.line(*points[start], *points[start + 1], color=player, stroke=0.11)
            picture.text(centre(0, n)[0] - 0.2, 0.26, LETTERS[n], size=0.42)
            picture.text(centre(n, 0)[0] - 0.95, centre(n, 0)[1], n + 1, size=0.42)
        for cell in range(len(self.cells)):
            x, y = centre(*divmod(cell, self.size))
            picture.target(cell, x - 0.45, y - 0.4, 0.9, 0.8)
            if self.owner(cell) >= 0:
                picture.circle(x, y, 0.38, color=self.owner(cell))
            if cell == self.last:
                picture.circle(x, y, 0.1)
        return picture


class UniformHex(Hex):
    """What `playouts="uniform"` makes. A search is quicker when the game's class has no `prior`."""

    prior = None  # type: ignore[assignment]
