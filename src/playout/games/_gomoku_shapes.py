"""What a stone would make along the lines of a Gomoku board, and what that is worth."""

import numpy as np
from numpy.typing import NDArray

# One more stone makes a two a three, and a three a four, of the same kind. An open four wins in two places.
NOTHING, TWO, OPEN_TWO, THREE, OPEN_THREE, FOUR, OPEN_FOUR, FIVE = range(8)
SHAPE_BITS = 3

# A view is the cells up to four steps either way along a line, as digits in base 3.
FREE, OWN, BLOCKED = range(3)
REACH = 4
_DIGITS = 3 ** np.arange(2 * REACH)
# The digits for nine bits of a line, of which the middle one is left out.
_VIEWS = (np.arange(512)[:, None] >> np.array([0, 1, 2, 3, 5, 6, 7, 8]) & 1) @ _DIGITS


def _shapes() -> NDArray[np.int64]:
    """The shape that a stone makes in the middle of each view, worked out backwards from five."""
    views = np.arange(3 ** len(_DIGITS))[:, None]
    cells = views // _DIGITS % 3
    fives = np.any([(cells[:, start : start + 4] == OWN).all(axis=1) for start in range(5)], axis=0)
    one_stone_more = views + np.where(cells == FREE, _DIGITS, 0)
    wins = fives[one_stone_more].sum(axis=1)
    shapes = np.select([fives, wins > 1, wins == 1], [FIVE, OPEN_FOUR, FOUR], NOTHING)
    for _ in ("threes", "twos"):
        weaker = np.maximum(shapes[one_stone_more].max(axis=1) - 2, NOTHING)
        shapes = np.where(shapes == NOTHING, weaker, shapes)
    return shapes


_SHAPES = _shapes().astype(np.int8)


def shape(own: int, blocked: int) -> int:
    """The shape that a stone makes at bit 4 of a line. `blocked` is the opponent's stones and the edge."""
    return int(_SHAPES[_VIEWS[own & 511] + BLOCKED * _VIEWS[blocked & 511]])


def _weights(by_shape: tuple[int, ...], by_threat: tuple[int, ...]) -> NDArray[np.int64]:
    """A point's weight, indexed by the shapes along its four lines, at `SHAPE_BITS` each."""
    shapes = np.arange(1 << 4 * SHAPE_BITS)[:, None] >> SHAPE_BITS * np.arange(4) & 7
    fives, open_fours, fours, threes = (
        (shapes == kind).sum(axis=1) for kind in (FIVE, OPEN_FOUR, FOUR, OPEN_THREE)
    )
    threats = [fives > 0, 2 * open_fours + fours > 1, fours * threes > 0, threes > 1]
    ordinary = np.array([*by_shape, 1, 1])[shapes].prod(axis=1) - 1
    urgent = np.select(threats, [np.int64(1 << power) for power in by_threat], 0)
    return np.array(16 * ordinary + urgent, np.int64)


# The first tuple weighs the shapes from NOTHING to FOUR, and a point's four weights are multiplied.
# The second gives the power of two that is added for a threat: a five; an open four or two fours; a four and
# an open three; two open threes.
ATTACK = _weights((1, 2, 6, 8, 40, 16), (55, 37, 30, 21))
DEFENCE = _weights((1, 2, 4, 4, 16, 6), (46, 25, 19, 17))
