"""Informed playouts: answer the last move if it asks for an answer, and otherwise play anywhere sensible.

Every rule is skipped now and then. A playout that always answers makes the same mistake every time.
"""

import playout
from playout.games.go.board import (
    Board,
    can_play,
    has_one_liberty,
    is_eye,
    is_new_chain,
    liberties_at,
    only_liberty,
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
    open_sides,
    vital_point,
)

# The chance that each rule is followed.
_CAPTURE = 0.9
_SAVE = 0.9
_EARLIER_ATARI = 0.9
_VITAL_POINT = 0.8
_TWO_LIBERTIES = 0.5
_SHAPE = 0.9
_EARLIER_SHAPE = 0.5
_OPEN_POINT = 0.0
_APPROACH = 0.6

_GUESSES = 6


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
        if not point and earlier and rng.random() < _EARLIER_SHAPE:
            point = _make_shape(board, earlier, color, rng)
        if not point and rng.random() < _OPEN_POINT:
            for _ in range(3):
                guess = board._empties[rng.integers(board._empty_count)]
                if board._shapes[guess] == 0:
                    return guess
    return point or _anywhere(board, color, rng)


def _is_safe(board: Board, point: int, color: int) -> bool:
    return can_play(board, point, color) and not is_self_atari(board, point, color)


def _answer_atari(board: Board, near: int, color: int, rng: playout.Rng) -> int:
    """Capture or save the largest chain in atari at or beside a point."""
    best, most = NOWHERE, 0
    for step in HERE_AND_SIDES:
        stone = near + step
        liberties, owner = liberties_at(board, stone), board._colors[stone]
        if (owner != EMPTY) & (owner != EDGE) & has_one_liberty(liberties):
            stones = board._stones[board._chains[stone]]
            if stones > most and rng.random() < (_SAVE if owner == color else _CAPTURE):
                point = (owner == color and counter_capture(board, stone)) or only_liberty(liberties)
                if _is_safe(board, point, color):
                    best, most = point, stones
    return best


def _spoil_eyes(board: Board, last: int, color: int) -> int:
    """Take the vital point of a space that the last move has closed, or cleared by a capture."""
    if board._captured:
        point = vital_point(board, board._captured, color ^ EDGE)
        return point if point and can_play(board, point, color) else NOWHERE
    for step in SIDES:
        shape = board._shapes[last + step]
        if (
            (board._colors[last + step] == EMPTY)
            & (sides_of(shape, color) == 0)
            & (0 < open_sides(board, last + step) < 3)
        ):
            point = vital_point(board, last + step, color ^ EDGE)
            if point and can_play(board, point, color):
                return point
    return NOWHERE


def _fight_for_liberties(board: Board, last: int, color: int, rng: playout.Rng) -> int:
    """Where the last stone's chain or a neighbour has two liberties, take one that would give it more."""
    chosen, count = NOWHERE, 0
    for side in range(-1, 4):
        stone = last if side < 0 else last + SIDES[side]
        if side < 0 or (board._colors[stone] == color and is_new_chain(board, last, side)):
            first, second = two_liberties(board, stone)
            if first:
                for point in (first, second):
                    if _gains_liberties(board, point, stone) and _is_safe(board, point, color):
                        count += 1
                        chosen = chosen if rng.integers(count) else point
    return chosen


def _gains_liberties(board: Board, point: int, stone: int) -> bool:
    gained, chain = 0, board._chains[stone]
    for step in SIDES:
        other = point + step
        if board._colors[other] == EMPTY:
            touches = False
            for onward in SIDES:
                touches |= board._chains[other + onward] == chain
            gained += not touches
        elif board._colors[other] == board._colors[stone] and board._chains[other] != chain:
            gained += (
                0
                if has_one_liberty(liberties_at(board, other))
                else 1
                if two_liberties(board, other)[0]
                else 2
            )
    return gained >= 2


def _make_shape(board: Board, near: int, color: int, rng: playout.Rng) -> int:
    found = 0
    for index in range(8):
        point = near + AROUND[index]
        found |= ((board._colors[point] == EMPTY) & is_good_shape(board._shapes[point], color)) << index
    while found:
        rest = found
        for _ in range(rng.integers(found.bit_count())):
            rest &= rest - 1
        found ^= rest & -rest
        point = near + AROUND[(rest & -rest).bit_length() - 1]
        if _is_safe(board, point, color) and not is_eye(board, point, color):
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
    count = board._empty_count
    place = 0
    for tries in range(_GUESSES + count):
        place = rng.integers(count) if tries < _GUESSES else place + 1 if place + 1 < count else 0
        point = board._empties[place]
        if is_eye(board, point, color) or not can_play(board, point, color):
            continue
        if not is_self_atari(board, point, color):
            return point
        # The liberty that would be left is often the move that was needed, as a step towards this one.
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
