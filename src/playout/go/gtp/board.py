"""The controller's board, on which either colour may move at any time, and moves can be taken back."""

import collections
from collections.abc import Callable, Sequence

from playout.games import Go
from playout.games.go.grid import LARGEST, SMALLEST, handicap_moves, most_handicap
from playout.go.foreign_rules import ForbiddenMoveError, after_move
from playout.go.gtp.protocol import GtpError

_MOVES_REMEMBERED = 3_000


class Board:
    def __init__(self, start: Go, new_board: Callable[[int], Go]) -> None:
        self._new_board = new_board
        self.allows_suicide = False
        self.load([start])

    def load(self, positions: Sequence[Go]) -> None:
        """Start from the last of these positions. `undo` goes back through the others."""
        self._earlier = collections.deque(positions[:-1], _MOVES_REMEMBERED)
        self.state = positions[-1]

    def blank(self, size: int) -> Go:
        """An empty board with the present komi."""
        if not SMALLEST <= size <= LARGEST:
            raise GtpError("unacceptable size")
        state = self._new_board(size)
        state.komi = self.state.komi
        return state

    def clear(self, size: int) -> None:
        self.load([self.blank(size)])

    def facing(self, player: int) -> Go:
        """A copy in which it is this player's turn. `set_up` would forget what superko forbids."""
        state = self.state.copy()
        if state.player != player:
            state.play(state.size**2)
            state.passes = 0
        state.passes = min(state.passes, 1)  # a controller may play on after two passes
        return state

    def play(self, player: int, move: int | None) -> None:
        if move is None:
            raise GtpError("illegal move")
        previous = self._earlier[-1] if self._earlier else None
        try:
            state = after_move(self.facing(player), move, previous, suicide=self.allows_suicide)
        except ForbiddenMoveError:
            raise GtpError("illegal move") from None
        self._earlier.append(self.state)
        self.state = state

    def undo(self) -> None:
        if not self._earlier:
            raise GtpError("cannot undo")
        komi, self.state = self.state.komi, self._earlier.pop()
        self.state.komi = komi

    @property
    def empty_points(self) -> int:
        return sum(self.state.stone(point) is None for point in range(self.state.size**2))

    def set_handicap(self, points: Sequence[int | None]) -> None:
        area = self.state.size**2
        if self.empty_points < area:
            raise GtpError("board not empty")
        stones = {point for point in points if point is not None and point < area}
        if not 2 <= len(points) < area or len(stones) < len(points):
            raise GtpError("bad vertex list")
        self.state.set_up(black=stones, player=1)
        self._earlier.clear()

    def place_handicap(self, count: int, *, fixed: bool) -> list[int]:
        size = self.state.size
        if not 2 <= count <= (most_handicap(size) if fixed else size * size - 1):
            raise GtpError("invalid number of stones")
        points = handicap_moves(size, min(count, most_handicap(size)))
        # Further stones go where there is most room. The protocol lets an engine stop short.
        while len(points) < count:
            best = max(range(size * size), key=lambda point: _room(point, points, size))
            if _room(best, points, size) < 2 and len(points) > 1:
                break
            points.append(best)
        self.set_handicap(points)
        return points


def _room(point: int, stones: list[int], size: int) -> int:
    """The squared distance to the nearest stone or to the edge, which counts as twice as far as it is."""
    row, column = divmod(point, size)
    edge = 2 * min(row, column, size - 1 - row, size - 1 - column)
    return min([edge**2, *((row - stone // size) ** 2 + (column - stone % size) ** 2 for stone in stones)])
