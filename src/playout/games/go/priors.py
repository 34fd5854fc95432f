"""How promising a move looks before any search: a product of factors, where an ordinary move has 1."""

from playout.games.go.board import (
    Board,
    first_side,
    is_eye,
    is_only_liberty,
    liberties_at,
    sides_in_chain,
    stone_sides,
    two_liberties,
)
from playout.games.go.grid import AROUND, WIDTH
from playout.games.go.shapes import is_good_shape, is_poor_shape
from playout.games.go.tactics import (
    counter_capture,
    dies_in_ladder,
    is_self_atari,
    makes_dead_shape,
    open_sides,
)

PASS, WINNING_PASS = 0.03, 100.0
_SELF_ATARI, _SACRIFICE = 0.03, 0.3
_GOOD_SHAPE, _POOR_SHAPE = 3.2, 0.5
# Near the last move.
_TOUCHING, _SAME_FIGHT, _NEAR = 4.0, 2.6, 2.0
# By line, from the first on, where no stone is near; and the first line elsewhere.
_OPEN_LINES, _OPEN_LINES_WHEN_SMALL, _FIRST_LINE = (0.06, 0.2, 2.0, 2.0), (0.06, 0.2, 1.0, 1.0), 0.6
# For each chain that the stone touches.
_CAPTURE, _RESCUING_CAPTURE, _SAVE, _LOST_LADDER = 4.0, 8.0, 4.0, 0.15
_ATARI, _WON_LADDER, _EXTENSION = 1.5, 3.0, 1.5
_SEVERAL_STONES = 2.5


def weight_of(board: Board, point: int, color: int) -> float:
    if is_eye(board, point, color):
        return 0.0
    if is_self_atari(board, point, color):
        return _SACRIFICE if makes_dead_shape(board, point, color) else _SELF_ATARI
    shape, weight = board._shapes[point], _nearness_factor(board, point) * _line_factor(board, point)
    if is_good_shape(shape, color):
        weight *= _GOOD_SHAPE
    elif is_poor_shape(shape, color):
        weight *= _POOR_SHAPE
    stones = stone_sides(shape)
    while stones:
        stone = point + first_side(stones)
        stones &= ~sides_in_chain(board, point, stone)
        weight *= _chain_factor(board, point, color, stone)
    return weight


def _chain_factor(board: Board, point: int, color: int, stone: int) -> float:
    stake = _SEVERAL_STONES if board._stones[board._chains[stone]] > 1 else 1.0
    own = board._colors[stone] == color
    if is_only_liberty(liberties_at(board, stone), point):
        if not own:
            return stake * (_RESCUING_CAPTURE if counter_capture(board, stone) else _CAPTURE)
        lost = open_sides(board, point) < 3 and dies_in_ladder(board, stone, point, color)
        return _LOST_LADDER if lost else stake * _SAVE
    first, second = two_liberties(board, stone)
    if not first:
        return 1.0
    if own:
        return _EXTENSION if open_sides(board, point) >= 2 else 1.0
    escape = second if point == first else first
    won = open_sides(board, escape) < 3 and dies_in_ladder(board, stone, point, color)
    return stake * _WON_LADDER if won else _ATARI


def _nearness_factor(board: Board, point: int) -> float:
    last = board._last
    if not last:
        return 1.0
    rows, columns = abs(point // WIDTH - last // WIDTH), abs(point % WIDTH - last % WIDTH)
    if max(rows, columns) == 1:
        return _TOUCHING
    stones = stone_sides(board._shapes[point])
    while stones:
        stone = point + first_side(stones)
        stones &= stones - 1
        if board._chains[stone] == board._chains[last] or sides_in_chain(board, last, stone):
            return _SAME_FIGHT
    return _NEAR if rows + columns + max(rows, columns) <= 5 else 1.0  # up to a knight's move


def _line_factor(board: Board, point: int) -> float:
    row, column = divmod(point, WIDTH)
    line = min(row, column, board.size + 1 - row, board.size + 1 - column)
    if line <= len(_OPEN_LINES) and _is_open_area(board, point):
        return (_OPEN_LINES if board.size > 11 else _OPEN_LINES_WHEN_SMALL)[line - 1]
    return _FIRST_LINE if line == 1 else 1.0


def _is_open_area(board: Board, point: int) -> bool:
    """No stone within two lines."""
    stones = 0
    for step in AROUND:
        stones |= stone_sides(board._shapes[point + step]) | stone_sides(board._shapes[point + step] >> 8)
    return not stones
