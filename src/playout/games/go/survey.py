"""Who ends up with each point when the game is played out many times."""

from typing import Any

import playout
from playout.games.go.board import Board, make_move
from playout.games.go.grid import BLACK, LARGEST, WHITE, point_of, whole_number
from playout.games.go.informed import informed_point
from playout.games.go.scoring import owners

# The playouts are run by `playout.search`, so that they are compiled. A search returns only a mean score for
# each seat, so ownership is packed into the scores of a game with many seats. Each score holds six points as
# digits of 8 bits, and a playout adds 2 to a digit for Black, 0 for White and 1 for neither. A batch of 127
# playouts is the largest in which no digit can overflow into the next.
_SEATS, _DIGITS, _DIGIT_BITS, _BATCH = 61, 6, 8, 127
PLAYOUTS = 500


@playout.compiled
class GoOwnership(Board):
    """A game with one move, which changes nothing. Its playouts are those of Go."""

    players = _SEATS

    def __init__(self, board: Board) -> None:
        self._lay_out(board.size, board._stones_by_point())
        self._history, self._filter = board._history[:], board._filter[:]
        self._positions = board._positions
        self._shapes[: len(board._shapes)] = board._shapes
        self._last, self._before_last, self._captured = board._last, board._before_last, board._captured
        self.player = board.player
        self._digits = [0] * _SEATS

    def moves(self) -> range:
        return range(1)

    def play(self, move: int) -> None:
        pass

    def rollout(self, rng: playout.Rng) -> None:
        while not self.is_over():
            make_move(self, informed_point(self, self.player + 1, rng))
        colors = owners(self)
        for move in range(self.size * self.size):
            color = colors[point_of(self.size, move)]
            digit = 2 if color == BLACK else 0 if color == WHITE else 1
            self._digits[move // _DIGITS] += digit << move % _DIGITS * _DIGIT_BITS

    def score(self, player: int) -> float:
        return self._digits[player]


assert _SEATS * _DIGITS >= LARGEST**2


def ownership(state: Board, *, playouts: int = PLAYOUTS, seed: int | None = 0) -> list[float]:
    """Who is likely to own each point, from -1 for White to 1 for Black, as a list indexed by move.

    It plays `playouts` games from `state`, with the random numbers of `seed`.
    """
    survey = GoOwnership(require_go(state))
    playouts = whole_number("playouts", playouts, 1, 10**9)
    seed = None if seed is None else whole_number("seed", seed, -(1 << 64), 1 << 64)
    totals = [0] * state.size**2
    for done in range(0, playouts, _BATCH):
        batch, batch_seed = min(_BATCH, playouts - done), None if seed is None else (seed << 32) + done
        result = playout.search(survey, simulations=batch, seed=batch_seed, solve=False, transpositions=False)
        for move in range(len(totals)):
            seat, digit = divmod(move, _DIGITS)
            totals[move] += round(result.values[seat] * batch) >> digit * _DIGIT_BITS & (1 << _DIGIT_BITS) - 1
    return [total / playouts - 1 for total in totals]


def require_go(state: Any) -> Board:
    if not isinstance(state, Board):
        raise TypeError(f"expected a position of Go, not {type(state).__name__}")
    return state
