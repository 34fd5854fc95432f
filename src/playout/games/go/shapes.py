"""3x3 shapes: local answers that are worth a try whatever else is on the board.

The move is in the middle. Each shape holds in all eight orientations.

    X, O   the two colours          x, o   anything on the board but that colour
    .      empty                    ?      anything on the board          #   off the board
"""

import numpy as np

from playout.games.go.grid import AROUND, BLACK, EDGE, EMPTY, WHITE, WIDTH

# Good for whoever plays there first: bending around a stone, cutting, and the same at the edge.
_FOR_BOTH = """
    XOX   XO.   XO?   .O.   XO?   XO?   ?X?   X.?   OX?
    .*.   .*.   X*.   X*.   O*o   O*X   O*O   O*?   X*O
    ???   ?.?   ?.?   ...   ?X?   ?.?   ooo   ###   ###
"""
# Good for X alone: a bend with support, and blocking, descending and cutting at the edge.
_FOR_X = """
    XOO   ?X?   ?XO   ?OX   ?OX
    .*.   o*O   ?*?   o*o   X*O
    ?.?   ###   ###   ###   ###
"""
_MEANINGS = {
    "X": [BLACK],
    "O": [WHITE],
    "x": [EMPTY, WHITE],
    "o": [EMPTY, BLACK],
    ".": [EMPTY],
    "?": [EMPTY, BLACK, WHITE],
    "#": [EDGE],
}


def _mark(table: np.ndarray, diagrams: str, color: int, flag: int) -> None:
    """Flag every shape that fits one of the diagrams, with X standing for this colour."""
    if color == WHITE:
        diagrams = diagrams.translate(str.maketrans("XOxo", "OXox"))
    for rows in zip(*map(str.split, diagrams.strip().splitlines()), strict=True):
        marks = np.array([[*row] for row in rows])
        for turned in (np.rot90(side, turns) for side in (marks, marks.T) for turns in range(4)):
            around = [turned[divmod(step + WIDTH + 1, WIDTH)] for step in reversed(AROUND)]
            table[np.ix_(*[_MEANINGS[mark] for mark in around])] |= flag


def _build_table() -> np.ndarray:
    table = np.zeros((4,) * len(AROUND), np.uint8)
    for color in (BLACK, WHITE):
        _mark(table, _FOR_BOTH, color, BLACK | WHITE)
        _mark(table, _FOR_X, color, color)
    return table.ravel()


_TABLE = _build_table()


def is_good_shape(shape: int, color: int) -> bool:
    return int(_TABLE[shape & 0xFFFF]) & color != 0
