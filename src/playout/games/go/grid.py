"""The grid. A *move* is what players and the search use; a *point* is a place in the padded board.

Every size has the same row width, so a step in any direction is a constant.
"""

import numbers
import reprlib
from typing import Any

SMALLEST, LARGEST = 5, 19
WIDTH = LARGEST + 1  # the spare column is the edge on both sides
NOWHERE = 0  # a point on the edge, which stands for none, or for a pass
COLUMN_NAMES = "ABCDEFGHJKLMNOPQRST"

# What a point holds. A player's colour is their seat + 1, and `color ^ EDGE` is the opponent's.
EMPTY, BLACK, WHITE, EDGE = range(4)

SIDES = (-WIDTH, -1, 1, WIDTH)
HERE_AND_SIDES = (0, *SIDES)
# The order in which a point's neighbours are packed into its 3x3 shape, two bits each.
AROUND = (*SIDES, -WIDTH - 1, -WIDTH + 1, WIDTH - 1, WIDTH + 1)
LOW_BITS = 0x55  # the low bit of each of a shape's four sides


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {reprlib.repr(value)}")
    if not least <= int(value) <= most:
        allowed = f"from {least} to {most}" if least < most else str(least)
        raise ValueError(f"{name} must be {allowed}, not {reprlib.repr(value)}")
    return int(value)


def padded_length(size: int) -> int:
    return (size + 2) * WIDTH + 1


def point_at(row: int, column: int) -> int:
    return (row + 1) * WIDTH + column + 1


def point_of(size: int, move: int) -> int:
    return move + move // size * (WIDTH - size) + WIDTH + 1 if move < size * size else NOWHERE


def move_of(size: int, point: int) -> int:
    return point - point // WIDTH * (WIDTH - size) - size - 1 if point else size * size


def most_handicap(size: int) -> int:
    if size < 7:
        return 0
    return 9 if size % 2 and size > 7 else 4


def handicap_moves(size: int, stones: int) -> list[int]:
    """The fixed placement of the Go Text Protocol."""
    if stones < 2:
        return []
    near = 3 if size >= 13 else 2
    far, middle = size - 1 - near, size // 2
    places = [(far, near), (near, far), (near, near), (far, far)]
    places += [(middle, near), (middle, far), (far, middle), (near, middle)]
    if stones >= 5 and stones % 2:
        places[stones - 1 :] = [(middle, middle)]
    return [row * size + column for row, column in places[:stones]]
