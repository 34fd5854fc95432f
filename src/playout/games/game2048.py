"""2048. A row is four digits of 4 bits, leftmost lowest, each the exponent of a tile or 0."""

from collections.abc import Iterator

import numpy as np

import playout

UP, RIGHT, DOWN, LEFT = range(4)
NAMES = ("up", "right", "down", "left")
# For the tiles from 2 on: darker as they grow.
_SHADES = (
    "#fdf3d0",
    "#fbe3a1",
    "#f9cb74",
    "#f6ae55",
    "#f19046",
    "#e97248",
    "#c9484f",
    "#a83463",
    "#82276c",
    "#5b2370",
    "#3b3b98",
)
_LARGEST = 15  # two tiles of 32,768 do not merge


def _slide_every_row() -> "np.ndarray[tuple[int], np.dtype[np.uint32]]":
    """For each row: the row slid to the left, and above bit 16 a quarter of the points that it gains."""
    tiles = np.arange(1 << 16)[:, None] >> 4 * np.arange(4) & 15
    tiles = np.take_along_axis(tiles, np.argsort(tiles == 0, axis=1, kind="stable"), axis=1)
    points = np.zeros(1 << 16, int)
    for place in range(3):
        first = tiles[:, place]
        merges = (first == tiles[:, place + 1]) & (first > 0) & (first < _LARGEST)
        tiles[merges, place] += 1
        points[merges] += 1 << tiles[merges, place]
        tiles[merges, place + 1 : 3] = tiles[merges, place + 2 :]
        tiles[merges, 3] = 0
    return ((tiles << 4 * np.arange(4)).sum(axis=1) | points // 4 << 16).astype(np.uint32)  # type: ignore[no-any-return]


SLID = _slide_every_row()


def mirror(rows: int) -> int:
    """Reverse each of two rows."""
    rows = rows >> 8 & 0x00FF00FF | (rows & 0x00FF00FF) << 8
    return rows >> 4 & 0x0F0F0F0F | (rows & 0x0F0F0F0F) << 4


def transpose(top: int, bottom: int) -> tuple[int, int]:
    """Swap rows and columns. Each half of the board holds two rows."""
    top = top & 0xF0F00F0F | (top & 0x0000F0F0) << 12 | top >> 12 & 0x0000F0F0
    bottom = bottom & 0xF0F00F0F | (bottom & 0x0000F0F0) << 12 | bottom >> 12 & 0x0000F0F0
    return top & 0x00FF00FF | (bottom & 0x00FF00FF) << 8, bottom & 0xFF00FF00 | top >> 8 & 0x00FF00FF


def slide_pair(rows: int, backwards: bool) -> tuple[int, int]:
    """Two rows slid to the left, or `backwards` to the right, and the points that they gain."""
    rows = mirror(rows) if backwards else rows
    first, second = int(SLID[rows & 0xFFFF]), int(SLID[rows >> 16])
    rows = first & 0xFFFF | (second & 0xFFFF) << 16
    return mirror(rows) if backwards else rows, 4 * ((first >> 16) + (second >> 16))


def slide(top: int, bottom: int, direction: int) -> tuple[int, int, int]:
    """The two halves of the board after a move, and its points."""
    vertical, backwards = direction in (UP, DOWN), direction in (RIGHT, DOWN)
    top, bottom = transpose(top, bottom) if vertical else (top, bottom)
    (top, gained), (bottom, more) = slide_pair(top, backwards), slide_pair(bottom, backwards)
    top, bottom = transpose(top, bottom) if vertical else (top, bottom)
    return top, bottom, gained + more


def empty_digits(rows: int) -> int:
    """The low bit of each digit that is 0."""
    return ~(rows | rows >> 1 | rows >> 2 | rows >> 3) & 0x11111111


@playout.compiled
class Game2048(playout.Game):
    """Slide the tiles so that equal ones merge. After each move, chance adds a 2 or a 4."""

    players = 1
    running_score = True

    def __init__(self) -> None:
        self.top = self.bottom = 0  # two rows each
        self.points = 0
        self.player = playout.CHANCE

    def tile(self, cell: int) -> int:
        """The number on a cell, counted row by row, or 0."""
        # An exponent of 0 would give 1, which the last mask clears.
        return 1 << ((self.bottom if cell >= 8 else self.top) >> 4 * (cell & 7) & 15) & ~1

    def empty_cells(self) -> int:
        """A mask in which bit `4 * cell` is set for each empty cell."""
        return empty_digits(self.top) | empty_digits(self.bottom) << 32

    def can_slide(self, direction: int) -> bool:
        top, bottom, _ = slide(self.top, self.bottom, direction)
        return top != self.top or bottom != self.bottom

    def moves(self) -> Iterator[int]:
        for direction in range(4):
            if self.can_slide(direction):
                yield direction

    def chances(self) -> Iterator[tuple[int, float]]:
        """An outcome is twice the cell, plus 1 for a 4."""
        empty = self.empty_cells()
        for four in range(2):
            for cell in range(16):
                if empty >> 4 * cell & 1:
                    yield 2 * cell + four, (0.1 if four else 0.9) / empty.bit_count()

    def play(self, move: int) -> None:
        if self.player == playout.CHANCE:
            is_first = not self.top | self.bottom  # the game starts with two tiles
            self.add_tile(move >> 1, 1 + (move & 1))
            self.player = playout.CHANCE if is_first else 0
        else:
            self.top, self.bottom, gained = slide(self.top, self.bottom, move)
            self.points += gained
            self.player = playout.CHANCE

    def add_tile(self, cell: int, exponent: int) -> None:
        digit = exponent << 4 * (cell & 7)
        self.top |= digit if cell < 8 else 0
        self.bottom |= 0 if cell < 8 else digit

    def is_over(self) -> bool:
        return not (self.empty_cells() or self.can_slide(UP) or self.can_slide(LEFT))

    def score(self, player: int) -> float:
        return self.points

    def rollout(self, rng: playout.Rng) -> None:
        """Uniformly random play, without listing moves or outcomes."""
        while not self.is_over():
            if self.player == playout.CHANCE:
                empty = self.empty_cells()
                draw = rng.integers(10 * empty.bit_count())  # picks both the cell and, 1 time in 10, a 4
                for _ in range(draw // 10):
                    empty &= empty - 1
                self.play(2 * ((empty & -empty).bit_length() // 4) + (draw % 10 == 0))
            else:
                top, bottom, gained = slide(self.top, self.bottom, rng.integers(4))
                if top != self.top or bottom != self.bottom:
                    self.top, self.bottom, self.player = top, bottom, playout.CHANCE
                    self.points += gained

    def move_name(self, move: int) -> str:
        if self.player != playout.CHANCE:
            return NAMES[move]
        return f"{2 << (move & 1)}@{'abcd'[move >> 1 & 3]}{1 + (move >> 3)}"

    def __str__(self) -> str:
        rows = ["".join(f"{self.tile(4 * row + at) or '.':>6}" for at in range(4)) for row in range(4)]
        return "\n".join([*rows, f"{self.points:,} points"])

    def picture(self) -> playout.Picture:
        picture = playout.Picture(5.2, 5.7)
        for cell in range(16):
            x, y, tile = 0.6 + cell % 4, 0.6 + cell // 4, self.tile(cell)
            shade = _SHADES[min(tile.bit_length() - 2, len(_SHADES) - 1)] if tile else "faint"
            picture.rect(x + 0.04, y + 0.04, 0.92, 0.92, color=shade)
            if tile:
                ink, size = "#1a1f2e" if tile < 128 else "white", min(0.44, 1.25 / len(str(tile)))
                picture.text(x + 0.5, y + 0.5, tile, color=ink, size=size)
        picture.text(2.6, 5.45, f"{self.points:,} points", size=0.3)
        bands = ((0.6, 0, 4, 0.6), (4.6, 0.6, 0.6, 4), (0.6, 4.6, 4, 0.6), (0, 0.6, 0.6, 4))
        for direction in () if self.player == playout.CHANCE else self.moves():
            x, y, width, height = bands[direction]
            picture.text(x + width / 2, y + height / 2, "↑→↓←"[direction])
            picture.target(direction, x, y, width, height)
        return picture
