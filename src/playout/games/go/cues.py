"""What a prior looks at. Each fact about a move is a *cue*, and has a number of its own."""

import itertools
from collections.abc import Iterator

import numpy as np

from playout.games.go.board import (
    Board,
    first_side,
    is_only_liberty,
    liberties_at,
    sides_in_chain,
    sides_of,
    stone_sides,
    two_liberties,
)
from playout.games.go.grid import AROUND, EMPTY, SIDES, WHITE, WIDTH
from playout.games.go.tactics import (
    counter_capture,
    dies_in_ladder,
    is_self_atari,
    makes_dead_shape,
    open_sides,
)

_FAR = 10  # the distance from which all are alike
_LINES = 5  # the fifth line stands for the whole centre
_CAUGHT = 2  # the fate of an escape that dies in a ladder; 0 is a wide way out, and 1 a narrow one


def _shape_numbers() -> np.ndarray:
    """By a 3x3 shape with Black to play, a number that its rotations and mirror images share."""
    shapes = np.arange(1 << 16)
    places = [divmod(step + WIDTH + 1, WIDTH) for step in AROUND]
    least = shapes
    for _ in range(4):
        places = [(column, 2 - row) for row, column in places]
        for image in (places, [place[::-1] for place in places]):
            slots = [AROUND.index((row - 1) * WIDTH + column - 1) for row, column in image]
            least = np.minimum(
                least, sum((shapes >> 2 * at & 3) << 2 * slot for at, slot in enumerate(slots))
            )
    return np.unique(least, return_inverse=True)[1].astype(np.uint16)


_SHAPE_NUMBERS = _shape_numbers()
# How many cues there are of each sort.
SORTS = {
    "self-atari": 4,
    "capture": 12,
    "escape": 18,
    "atari": 12,
    "extension": 8,
    "short of liberties": 8,
    "distance from the last move": _FAR + 1,
    "touches a chain of the last move's": 1,
    "distance from the move before": _FAR + 1,
    "line": _LINES,
    "lines in an open area": _LINES * _LINES,
    "beyond a side": 64,
    "shape": int(_SHAPE_NUMBERS.max()) + 1,
}
COUNT = sum(SORTS.values())
FIRST_CUES = dict(zip(SORTS, itertools.accumulate([0, *SORTS.values()]), strict=False))
_SELF_ATARI, _CAPTURE, _ESCAPE, _ATARI, _EXTENSION, _SHORT = [*FIRST_CUES.values()][:6]
_LAST, _SAME_FIGHT, _BEFORE_LAST, _LINE, _OPEN_AREA, _BEYOND, _SHAPE = [*FIRST_CUES.values()][6:]


def cues_of(board: Board, point: int, color: int) -> Iterator[int]:
    """The cues of a legal move. One may come several times."""
    shape = board._shapes[point]
    yield _SHAPE + int(_SHAPE_NUMBERS[_as_black(shape, color)])
    yield _place_cue(board, point)
    if board._last:
        yield _LAST + _distance(point, board._last)
    if board._before_last:
        yield _BEFORE_LAST + _distance(point, board._before_last)
    for side in range(4):
        if board._colors[point + SIDES[side]] == EMPTY:
            yield _BEYOND + _beyond(board, point, SIDES[side], color)
    if is_self_atari(board, point, color):
        yield _SELF_ATARI + 2 * (sides_of(shape, color) != 0) + makes_dead_shape(board, point, color)
    stones, is_in_fight = stone_sides(shape), False
    while stones:
        stone = point + first_side(stones)
        stones &= ~sides_in_chain(board, point, stone)
        is_in_fight |= _meets_last_move(board, stone)
        if (cue := _chain_cue(board, point, color, stone)) >= 0:
            yield cue
    if is_in_fight:
        yield _SAME_FIGHT


def runs_into_ladder(cue: int) -> bool:
    """Whether this is the cue of an escape that ends in capture."""
    return _ESCAPE <= cue < _ATARI and (cue - _ESCAPE) % 6 // 2 == _CAUGHT


def _as_black(shape: int, color: int) -> int:
    """A shape with the colours swapped if White is to play."""
    stones = (shape ^ shape >> 1) & 0x5555
    return (shape ^ 3 * stones * (color == WHITE)) & 0xFFFF


def _distance(point: int, other: int) -> int:
    """2 for a neighbour, 3 for a diagonal one, 4 for a jump, 5 for a knight's move, and so on."""
    rows, columns = abs(point // WIDTH - other // WIDTH), abs(point % WIDTH - other % WIDTH)
    return min(rows + columns + max(rows, columns), _FAR)


def _beyond(board: Board, point: int, step: int, color: int) -> int:
    """The three points that lie two lines off in one direction, whichever way round they are."""
    ahead, across = point + 2 * step, WIDTH + 1 - abs(step)  # `across` is at right angles to `step`
    left, right = (_as_black(board._colors[ahead + aside], color) for aside in (across, -across))
    return 16 * _as_black(board._colors[ahead], color) + 4 * min(left, right) + max(left, right)


def _place_cue(board: Board, point: int) -> int:
    row, column = divmod(point, WIDTH)
    down, across = (
        min(row, board.size + 1 - row, _LINES) - 1,
        min(column, board.size + 1 - column, _LINES) - 1,
    )
    if _is_open_area(board, point):
        return _OPEN_AREA + _LINES * min(down, across) + max(down, across)
    return _LINE + min(down, across)


def _is_open_area(board: Board, point: int) -> bool:
    """No stone within two lines."""
    stones = 0
    for step in AROUND:
        stones |= stone_sides(board._shapes[point + step]) | stone_sides(board._shapes[point + step] >> 8)
    return not stones


def _meets_last_move(board: Board, stone: int) -> bool:
    last = board._last
    return last != 0 and (
        board._chains[stone] == board._chains[last] or sides_in_chain(board, last, stone) != 0
    )


def _chain_cue(board: Board, point: int, color: int, stone: int) -> int:
    """What the move does to a chain that it touches, or -1 if that chain has liberties to spare."""
    # Within its sort, a cue's number has a digit for each fact. `size` is 0, 1 or 2: one stone, two, or more.
    size = min(board._stones[board._chains[stone]], 3) - 1
    own, liberties = board._colors[stone] == color, liberties_at(board, stone)
    if is_only_liberty(liberties, point):
        is_fresh = _meets_last_move(board, stone)
        if not own:
            return _CAPTURE + 4 * size + 2 * (counter_capture(board, stone) != 0) + is_fresh
        is_narrow = open_sides(board, point) < 3
        fate = _CAUGHT if is_narrow and dies_in_ladder(board, stone, point, color) else int(is_narrow)
        return _ESCAPE + 6 * size + 2 * fate + is_fresh
    first, second = two_liberties(board, stone)
    if not first:
        count = liberties & 0xFFF  # with repeats
        return _SHORT + 4 * own + 2 * (size > 0) + (count > 3) if count < 5 else -1
    if own:
        return _EXTENSION + 4 * (size > 0) + min(open_sides(board, point), 3)
    escape = second if point == first else first
    is_won = open_sides(board, escape) < 3 and dies_in_ladder(board, stone, point, color)
    return _ATARI + 4 * size + 2 * is_won + _meets_last_move(board, stone)
