"""How promising a move looks before any search: a product of factors, where an ordinary move has 1."""

from playout.games.go.board import Board, is_eye, is_new_chain, is_only_liberty, liberties_at, two_liberties
from playout.games.go.grid import AROUND, BLACK, NOWHERE, SIDES, WHITE, WIDTH
from playout.games.go.shapes import is_good_shape, is_poor_shape
from playout.games.go.tactics import (
    counter_capture,
    dies_in_ladder,
    is_self_atari,
    makes_dead_shape,
    open_sides,
)

_CAPTURE = 4.0
_SAVE = 4.0
_LADDER = 3.0
_ATARI = 1.7
_GOOD_SHAPE = 2.5
_NEAR = 2.0
_LOW = 0.2


def weight_of(board: Board, point: int, color: int) -> float:
    if point == NOWHERE:
        return 0.03
    if is_eye(board, point, color):
        return 0.0
    if is_self_atari(board, point, color):
        return 0.3 if makes_dead_shape(board, point, color) else 0.03
    weight = _nearness(board, point)
    shape = board._shapes[point]
    if is_good_shape(shape, color):
        weight *= _GOOD_SHAPE
    elif is_poor_shape(shape, color):
        weight *= 0.5
    row, column = divmod(point, WIDTH)
    line = min(row, column, board.size + 1 - row, board.size + 1 - column)
    if line <= 4 and _is_open_area(board, point):
        weight *= _LOW * 0.3 if line == 1 else _LOW if line == 2 else 2.0 if board.size > 11 else 1.0
    elif line == 1:
        weight *= 0.6
    for side in range(4):
        owner = board._colors[point + SIDES[side]]
        if owner in (BLACK, WHITE) and is_new_chain(board, point, side):
            weight *= _effect_on_chain(board, point, color, point + SIDES[side])
    return weight


def _effect_on_chain(board: Board, point: int, color: int, stone: int) -> float:
    large = 2.5 if board._stones[board._chains[stone]] > 1 else 1.0
    own = board._colors[stone] == color
    if is_only_liberty(liberties_at(board, stone), point):
        if not own:
            return _CAPTURE * large * (2.0 if counter_capture(board, stone) else 1.0)
        if open_sides(board, point) < 3 and dies_in_ladder(board, stone, point, color):
            return 0.15
        return _SAVE * large
    first, second = two_liberties(board, stone)
    if not first:
        return 1.0
    if own:
        return _ATARI if open_sides(board, point) >= 2 else 1.0
    if open_sides(board, first + second - point) < 3 and dies_in_ladder(board, stone, point, color):
        return _LADDER * large
    return _ATARI


def _nearness(board: Board, point: int) -> float:
    if not board._last:
        return 1.0
    rows, columns = abs(point // WIDTH - board._last // WIDTH), abs(point % WIDTH - board._last % WIDTH)
    near = _NEAR
    if max(rows, columns) == 1:
        return near * near
    for step in SIDES:
        chain = board._chains[point + step]
        touches = chain == board._chains[board._last]
        for other in SIDES:
            touches |= chain == board._chains[board._last + other]
        if touches and board._colors[point + step] in (BLACK, WHITE):
            return near * 1.3
    return near if rows + columns + max(rows, columns) <= 5 else 1.0


def _is_open_area(board: Board, point: int) -> bool:
    """No stone within two lines."""
    for step in AROUND:
        shape = board._shapes[point + step]
        if (shape ^ shape >> 1) & 0x5555:
            return False
    return True
