"""The board as text and as a picture."""

from collections.abc import Sequence

import playout
from playout.games.go.board import Board
from playout.games.go.grid import (
    BLACK,
    COLUMN_NAMES,
    EDGE,
    EMPTY,
    WHITE,
    handicap_moves,
    most_handicap,
    point_at,
)

_WOOD, _LINES = "#dcb468", "#4a3a1c"
_STONES = {BLACK: "#1b1b1f", WHITE: "#f7f7f2"}
_MARGIN = 0.7  # for the names of rows and columns
_VISIBLE = 0.2  # the least ownership that is drawn


def _star_moves(size: int) -> list[int]:
    return handicap_moves(size, min(most_handicap(size), 9 if size > 13 else 5))


def as_text(board: Board) -> str:
    """Black is X and White is O. Brackets mark the last move."""
    size, stars, last = board.size, _star_moves(board.size), board._last
    lines = []
    for row in range(size):
        line = f"{size - row:2}"
        for column in range(size + 1):
            point = point_at(row, column)
            line += "(" if point == last else ")" if point - 1 == last else " "
            if column < size:
                line += ("+XO" if row * size + column in stars else ".XO")[board._colors[point]]
        lines.append(line.rstrip())
    return "\n".join([*lines, "   " + " ".join(COLUMN_NAMES[:size])])


def as_picture(board: Board, owned: Sequence[float] = ()) -> playout.Picture:
    size, stars = board.size, _star_moves(board.size)
    picture = _empty_board(size)
    for move in range(size * size):
        row, column = divmod(move, size)
        point, x, y = point_at(row, column), _MARGIN + column + 0.5, row + 0.5
        color = board._colors[point]
        picture.target(move, x - 0.5, y - 0.5)
        if color != EMPTY:
            picture.circle(x, y, 0.47, color=_STONES[color])
        elif move in stars:
            picture.circle(x, y, 0.09, color=_LINES)
        if point == board._last:
            picture.circle(x, y, 0.3, color=_STONES[color ^ EDGE], stroke=0.07)
        if owned and abs(owned[move]) > _VISIBLE:
            owner, side = BLACK if owned[move] > 0 else WHITE, 0.4 * abs(owned[move])
            if owner != color:
                picture.rect(x - side / 2, y - side / 2, side, side, color=_STONES[owner])
    return picture


def _empty_board(size: int) -> playout.Picture:
    picture = playout.Picture(size + _MARGIN, size + _MARGIN)
    picture.rect(_MARGIN, 0, size, size, color=_WOOD)
    for line in range(size):
        middle = line + 0.5
        picture.line(_MARGIN + 0.5, middle, _MARGIN + size - 0.5, middle, color=_LINES, stroke=0.03)
        picture.line(_MARGIN + middle, 0.5, _MARGIN + middle, size - 0.5, color=_LINES, stroke=0.03)
        picture.text(_MARGIN / 2, middle, size - line, size=0.42)
        picture.text(_MARGIN + middle, size + _MARGIN / 2, COLUMN_NAMES[line], size=0.42)
    return picture
