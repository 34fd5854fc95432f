"""Stones, chains and captures, and which points may be played.

Liberties are pseudo-liberties: a chain counts an empty point once for each of its stones that touches it.
One int, called `liberties` throughout, packs that count, the sum of those points and the sum of their
squares. Chains then merge by addition, and a chain is in atari exactly when the points have no variance.

A set of `sides` is a mask with bit `2 * i` set for the neighbour at `SIDES[i]`.
"""

import contextlib
import hashlib
from collections.abc import Iterator, Mapping

import playout
from playout.games.go.grid import (
    AROUND,
    BLACK,
    EDGE,
    EMPTY,
    LARGEST,
    LOW_BITS,
    NOWHERE,
    SIDES,
    WHITE,
    padded_length,
    point_of,
)

_COUNT_MASK, _SUM_SHIFT, _SUM_MASK, _SQUARES_SHIFT = 0xFFF, 12, 0xFFFFF, 32
_EVERY_POINT = range(padded_length(LARGEST))
# What one liberty at each point adds to a chain's packed `liberties`.
LIBERTY = [1 | point << _SUM_SHIFT | point * point << _SQUARES_SHIFT for point in _EVERY_POINT]
# Zobrist's keys, at 2 * point + colour.
_KEYS = memoryview(hashlib.shake_128(b"go").digest(16 * len(_EVERY_POINT) + 8)).cast("q").tolist()
_CAPTURED_SHIFT = 16
_HISTORY = 1024  # the positions that superko remembers


class Board(playout.Game):
    """The state of a game of Go. Lists are indexed by point unless a comment says otherwise."""

    def _lay_out(self, size: int, stones: Mapping[int, int], room: int = LARGEST) -> None:
        """Set the board up with `stones`, a colour by point, and with no history.

        The lists are as long as a board of size `room` needs. Boards with the same `room` share machine code.
        """
        length, points = padded_length(room), [point_of(size, move) for move in range(size * size)]
        self.size = size
        self.passes = 0  # in a row
        self._colors = [EDGE] * length
        # A point's eight neighbours, two bits each; from `_CAPTURED_SHIFT` up, the colours captured there.
        self._shapes = [0] * length
        self._chains = list(range(length))  # the stone that stands for a chain; other points hold themselves
        self._next = list(range(length))  # a chain's stones form a ring
        self._stones = [1] * length  # by chain
        self._liberties = [0] * length  # by chain
        self._empties = points + [NOWHERE] * (room * room - len(points))  # in no order
        self._empty_count = len(points)
        self._places = [0] * length  # where an empty point is in that list
        self._stone_lead = 0  # Black's stones less White's
        self._hash = 0
        # For superko: a ring buffer of the latest positions' hashes, and a Bloom filter to avoid scanning it.
        self._history, self._positions = [0] * _HISTORY, 0
        self._filter = [0] * (_HISTORY // 4)
        self._last = self._before_last = NOWHERE
        self._captured = NOWHERE  # one of the stones that the last move took
        for point in points:
            self._colors[point] = EMPTY
        for place, point in enumerate(points):
            self._places[point] = place
            self._shapes[point] = sum(self._colors[point + step] << 2 * i for i, step in enumerate(AROUND))
            for step in SIDES:
                self._liberties[point + step] += LIBERTY[point]
        for point in sorted(stones):
            _put(self, point, stones[point])
        _remember(self)

    def _stones_by_point(self) -> dict[int, int]:
        return {point: color for point, color in enumerate(self._colors) if color in (BLACK, WHITE)}

    def is_over(self) -> bool:
        return self.passes >= 2


def make_move(board: Board, point: int) -> None:
    """Take a turn: a legal stone, or NOWHERE to pass."""
    board._captured = place(board, point, board.player + 1) if point else NOWHERE
    board.passes = 0 if point else board.passes + 1
    board._last, board._before_last = point, board._last
    board.player = 1 - board.player


def make_suicide(board: Board, point: int) -> bool:
    """If a stone here is a suicide, play it and remove its chain. Returns whether it was one."""
    color = board.player + 1
    if sides_of(board._shapes[point], EMPTY) or _keeps_a_liberty(board, point, color):
        return False
    _put(board, point, color)
    _remove(board, point)
    _remember(board)
    make_move(board, NOWHERE)
    board.passes = 0
    return True


@contextlib.contextmanager
def overlooking_repetition(board: Board, point: int) -> Iterator[None]:
    """Lift the superko rule for this point, by hiding that any stone was ever captured there."""
    captured = board._shapes[point] >> _CAPTURED_SHIFT << _CAPTURED_SHIFT
    board._shapes[point] ^= captured
    yield
    board._shapes[point] |= captured


def place(board: Board, point: int, color: int) -> int:
    """Play a legal stone. Returns a point where it captured, or NOWHERE."""
    captures = sides_in_atari(board, point) & sides_of(board._shapes[point], color ^ EDGE)
    _put(board, point, color)
    captured = NOWHERE
    while captures:
        captured = point + first_side(captures)
        captures &= captures - 1
        if board._colors[captured] != EMPTY:
            _remove(board, captured)
    _remember(board)
    return captured


def _put(board: Board, point: int, color: int) -> None:
    last = board._empties[board._empty_count - 1]
    board._empty_count -= 1
    board._empties[board._places[point]] = last
    board._places[last] = board._places[point]
    _recolor(board, point, color, 1)
    for step in SIDES:
        board._liberties[board._chains[point + step]] -= LIBERTY[point]
    friends = sides_of(board._shapes[point], color)
    while friends:
        other = board._chains[point + first_side(friends)]
        friends &= friends - 1
        if other != board._chains[point]:
            _merge(board, other, board._chains[point])


def _recolor(board: Board, point: int, color: int, sign: int) -> None:
    """Add a stone, or with a sign of -1 take it away."""
    change = sign * color
    board._colors[point] += change
    board._stone_lead += sign * (BLACK + WHITE - 2 * color)  # 1 for Black, and -1 for White
    board._hash ^= _KEYS[2 * point + color]
    for index in range(8):
        board._shapes[point - AROUND[index]] += change << 2 * index


def _merge(board: Board, kept: int, joining: int) -> None:
    if board._stones[kept] < board._stones[joining]:
        kept, joining = joining, kept
    stone = joining
    for _ in range(board._stones[joining]):
        board._chains[stone] = kept
        stone = board._next[stone]
    board._stones[kept] += board._stones[joining]
    board._liberties[kept] += board._liberties[joining]
    board._next[kept], board._next[joining] = board._next[joining], board._next[kept]


def _remove(board: Board, stone: int) -> None:
    color, count = board._colors[stone], board._stones[board._chains[stone]]
    for _ in range(count):
        board._chains[stone], board._stones[stone], board._liberties[stone] = stone, 1, 0
        stone = board._next[stone]
    for _ in range(count):
        _recolor(board, stone, color, -1)
        board._shapes[stone] |= color << _CAPTURED_SHIFT
        board._empties[board._empty_count], board._places[stone] = stone, board._empty_count
        board._empty_count += 1
        for step in SIDES:
            board._liberties[board._chains[stone + step]] += LIBERTY[stone]
        following = board._next[stone]
        board._next[stone] = stone
        stone = following


def _remember(board: Board) -> None:
    board._history[board._positions & len(board._history) - 1] = board._hash
    board._positions += 1
    board._filter[board._hash >> 8 & len(board._filter) - 1] |= _filter_bit(board._hash)


def _filter_bit(position: int) -> int:
    # Two bits of a word, each picked by another part of the hash.
    return 1 << (position & 31) | 1 << 31 + (position >> 32 & 31)


def sides_of(shape: int, color: int) -> int:
    """The low bit of each of a shape's four sides that holds this colour. Shift by 8 for the corners."""
    differences = shape ^ color * LOW_BITS
    return ~(differences | differences >> 1) & LOW_BITS


def first_side(sides: int) -> int:
    """The step to one of the sides that `sides_of` has found."""
    return SIDES[(sides & -sides).bit_length() >> 1]


def is_only_liberty(liberties: int, point: int) -> bool:
    return liberties == (liberties & _COUNT_MASK) * LIBERTY[point]


def has_one_liberty(liberties: int) -> bool:
    """Whether a chain is in atari. It is also true of a chain with no liberty."""
    total = liberties >> _SUM_SHIFT & _SUM_MASK
    return total * total == (liberties & _COUNT_MASK) * (liberties >> _SQUARES_SHIFT)


def only_liberty(liberties: int) -> int:
    return (liberties >> _SUM_SHIFT & _SUM_MASK) // (liberties & _COUNT_MASK)


def two_liberties(board: Board, stone: int) -> tuple[int, int]:
    """A chain's liberties if it has exactly two, and otherwise NOWHERE twice."""
    liberties = liberties_at(board, stone)
    if liberties & _COUNT_MASK > 8 or has_one_liberty(liberties):  # a liberty is counted at most 4 times
        return NOWHERE, NOWHERE
    while not sides_of(board._shapes[stone], EMPTY):
        stone = board._next[stone]
    first = stone + first_side(sides_of(board._shapes[stone], EMPTY))
    liberties -= LIBERTY[first] * sides_in_chain(board, first, stone).bit_count()
    return (first, only_liberty(liberties)) if has_one_liberty(liberties) else (NOWHERE, NOWHERE)


def stone_sides(shape: int) -> int:
    """The sides of a shape that hold a stone of either colour."""
    return (shape ^ shape >> 1) & LOW_BITS


def liberties_at(board: Board, point: int) -> int:
    return board._liberties[board._chains[point]]


def sides_in_atari(board: Board, point: int) -> int:
    """The sides whose chain has this empty point as its last liberty. Sides with no stone are arbitrary."""
    sides = 0
    for side in range(4):
        sides |= is_only_liberty(liberties_at(board, point + SIDES[side]), point) << 2 * side
    return sides


def is_eye(board: Board, point: int, color: int) -> bool:
    """Friends on all sides, and the opponent on at most one corner, or on none at the edge."""
    shape = board._shapes[point]
    flaws = sides_of(shape >> 8, color ^ EDGE).bit_count() + (sides_of(shape, EDGE) != 0)
    # EDGE has the bits of both colours, so testing this colour's bit on each side finds friends or the edge.
    return (shape >> color - 1 & LOW_BITS == LOW_BITS) & (flaws < 2)


def can_play(board: Board, point: int, color: int) -> bool:
    """Whether a stone on this empty point is neither suicide nor a repetition."""
    shape = board._shapes[point]
    # Only a stone that has been here before can bring an earlier position back.
    return (sides_of(shape, EMPTY) != 0 or _keeps_a_liberty(board, point, color)) and not (
        shape >> _CAPTURED_SHIFT & color and _repeats(board, point, color)
    )


def _keeps_a_liberty(board: Board, point: int, color: int) -> bool:
    """Whether a stone here joins a chain that has another liberty, or captures."""
    shape, in_atari = board._shapes[point], sides_in_atari(board, point)
    return sides_of(shape, color) & ~in_atari | sides_of(shape, color ^ EDGE) & in_atari != 0


def _repeats(board: Board, point: int, color: int) -> bool:
    position = board._hash ^ _KEYS[2 * point + color]
    captures = sides_in_atari(board, point) & sides_of(board._shapes[point], color ^ EDGE)
    while captures:
        stone = point + first_side(captures)
        captures &= ~sides_in_chain(board, point, stone)
        for _ in range(board._stones[board._chains[stone]]):
            position ^= _KEYS[2 * stone + (color ^ EDGE)]
            stone = board._next[stone]
    if ~board._filter[position >> 8 & len(board._filter) - 1] & _filter_bit(position):
        return False
    for index in range(min(board._positions, len(board._history)) - 1, -1, -1):
        if board._history[index] == position:
            return True
    return False


def sides_in_chain(board: Board, point: int, stone: int) -> int:
    """The sides on which a point touches this stone's chain."""
    sides = 0
    for side in range(4):
        sides |= (board._chains[point + SIDES[side]] == board._chains[stone]) << 2 * side
    return sides
