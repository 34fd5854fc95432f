"""Informed playouts: answer the last move if it asks for an answer, and otherwise play anywhere sensible.

Every rule is skipped now and then. A playout that always answers makes the same mistake every time.
"""

import playout
from playout.games.go.board import (
    Board,
    can_play,
    first_side,
    has_one_liberty,
    is_eye,
    liberties_at,
    only_liberty,
    sides_in_chain,
    sides_of,
    two_liberties,
)
from playout.games.go.grid import AROUND, EDGE, EMPTY, HERE_AND_SIDES, NOWHERE, SIDES
from playout.games.go.shapes import is_good_shape
from playout.games.go.tactics import (
    counter_capture,
    is_self_atari,
    liberties_after,
    makes_dead_shape,
    vital_point,
)

# The chance that each rule is followed, in the order in which they are tried.
_CAPTURE = 0.85
_SAVE = 0.9
_EARLIER_ATARI = 0.9
_VITAL_POINT = 0.8
_TWO_LIBERTIES = 0.5
_SHAPE = 0.97
_OPEN_POINT = 0.4
_APPROACH = 0.8  # in place of a lone stone's self-atari

_GUESSES = 6  # random points that `_anywhere` tries before it goes through them all


def informed_point(board: Board, color: int, rng: playout.Rng) -> int:
    last, earlier, point = board._last, board._before_last, NOWHERE
    if last:
        point = _answer_atari(board, last, color, rng)
        if not point and earlier and rng.random() < _EARLIER_ATARI:
            point = _answer_atari(board, earlier, color, rng)
        if not point and rng.random() < _VITAL_POINT:
            point = _spoil_eyes(board, last, color)
        if not point and rng.random() < _TWO_LIBERTIES:
            point = _fight_for_liberties(board, last, color, rng)
        if not point and rng.random() < _SHAPE:
            point = _make_shape(board, last, color, rng)
        if not point and rng.random() < _OPEN_POINT:
            point = _open_point(board, rng)
    return point or _anywhere(board, color, rng)


def _is_safe(board: Board, point: int, color: int) -> bool:
    return can_play(board, point, color) and not is_self_atari(board, point, color)


def _answer_atari(board: Board, near: int, color: int, rng: playout.Rng) -> int:
    """Capture or save the largest chain in atari at or beside a point."""
    found = 0
    for index in range(5):
        stone = near + HERE_AND_SIDES[index]
        owner = board._colors[stone]
        # The low bit of `owner ^ owner >> 1` is set for BLACK and WHITE, and not for EMPTY or EDGE.
        found |= ((owner ^ owner >> 1) & has_one_liberty(liberties_at(board, stone))) << index
    best, most = NOWHERE, 0
    while found:
        stone = near + HERE_AND_SIDES[(found & -found).bit_length() - 1]
        found &= found - 1
        stones, own = board._stones[board._chains[stone]], board._colors[stone] == color
        if stones > most and rng.random() < (_SAVE if own else _CAPTURE):
            point = (own and counter_capture(board, stone)) or only_liberty(liberties_at(board, stone))
            if _is_safe(board, point, color):
                best, most = point, stones
    return best


def _spoil_eyes(board: Board, last: int, color: int) -> int:
    """Take the vital point of a space that the last move has closed, or cleared by a capture."""
    spaces = 0
    for side in range(4):
        shape = board._shapes[last + SIDES[side]]
        room = sides_of(shape, EMPTY).bit_count()
        # A quick filter: a point next to an own stone, or with many empty neighbours, is in no small eye.
        walled = (sides_of(shape, color) == 0) & (room + sides_of(shape >> 8, EMPTY).bit_count() < 5)
        spaces |= (walled & (room > 0)) << 2 * side
    spaces &= sides_of(board._shapes[last], EMPTY)
    while spaces:
        point = vital_point(board, last + first_side(spaces), color ^ EDGE)
        spaces &= spaces - 1
        if point and can_play(board, point, color):
            return point
    return NOWHERE


def _fight_for_liberties(board: Board, last: int, color: int, rng: playout.Rng) -> int:
    """Where the last stone's chain or a neighbour has two liberties, take one that would give it more."""
    chosen, count = NOWHERE, 0
    stone, friends = last, sides_of(board._shapes[last], color)
    while True:
        first, second = two_liberties(board, stone)
        if first:
            for point in (first, second):
                if _gains_liberties(board, point, stone) and _is_safe(board, point, color):
                    count += 1
                    chosen = chosen if rng.integers(count) else point
        if not friends:
            return chosen
        stone = last + first_side(friends)
        friends &= ~sides_in_chain(board, last, stone)


def _gains_liberties(board: Board, point: int, stone: int) -> bool:
    """Whether extending here gives a chain with two liberties more than two."""
    gained, shape = 0, board._shapes[point]
    empties = sides_of(shape, EMPTY)
    friends = sides_of(shape, board._colors[stone]) & ~sides_in_chain(board, point, stone)
    while empties:
        gained += not sides_in_chain(board, point + first_side(empties), stone)
        empties &= empties - 1
    while friends:
        other = point + first_side(friends)
        friends &= ~sides_in_chain(board, point, other)
        if not has_one_liberty(liberties_at(board, other)):
            gained += 1 if two_liberties(board, other)[0] else 2
    return gained >= 2


def _make_shape(board: Board, near: int, color: int, rng: playout.Rng) -> int:
    """A random safe point, among the eight around `near`, that matches a good 3x3 shape."""
    found = 0
    for index in range(8):
        point = near + AROUND[index]
        found |= ((board._colors[point] == EMPTY) & is_good_shape(board._shapes[point], color)) << index
    while found:
        index = playout.nth_bit(found, rng.integers(found.bit_count()))
        found ^= 1 << index
        point = near + AROUND[index]
        if _is_safe(board, point, color) and not is_eye(board, point, color):
            return point
    return NOWHERE


def _open_point(board: Board, rng: playout.Rng) -> int:
    """A point with nothing around it. Local answers alone would leave whole regions to a few late stones."""
    for _ in range(3):
        point = board._empties[rng.integers(board._empty_count)]
        # A shape of 0 also means that no stone was ever captured here, so the move cannot repeat a position.
        if board._shapes[point] == 0:
            return point
    return NOWHERE


def is_sensible(board: Board, point: int, color: int) -> bool:
    """Legal, no own eye, and no self-atari unless it could kill. That keeps a seki a seki."""
    return (
        not is_eye(board, point, color)
        and can_play(board, point, color)
        and (not is_self_atari(board, point, color) or makes_dead_shape(board, point, color))
    )


def _anywhere(board: Board, color: int, rng: playout.Rng) -> int:
    """Guess a few times, then go through the empty points from the last guess on."""
    count, place = board._empty_count, 0
    for tries in range(_GUESSES + count):
        place = rng.integers(count) if tries < _GUESSES else place + 1 if place + 1 < count else 0
        point = board._empties[place]
        if is_eye(board, point, color) or not can_play(board, point, color):
            continue
        if not is_self_atari(board, point, color):
            return point
        # This is a self-atari. Playing first on the liberty that it would leave is often the needed approach.
        other = only_liberty(liberties_after(board, point, color))
        lone = not sides_of(board._shapes[point], color)
        if (
            (not lone or rng.random() < _APPROACH)
            and _is_safe(board, other, color)
            and not is_eye(board, other, color)
        ):
            return other
        if makes_dead_shape(board, point, color):
            return point
    return NOWHERE
