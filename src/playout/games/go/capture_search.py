"""Estimates by MCTS whether a chain can be captured, where there is too much room for `capture_solver`."""

from collections.abc import Iterator

import playout
from playout.games.go.bitboards import points_in
from playout.games.go.board import Board
from playout.games.go.game import Go
from playout.games.go.grid import EDGE, EMPTY, point_of
from playout.games.go.priors import WINNING_PASS, weight_of
from playout.games.go.scoring import owners


class GoCapture(Go):
    """Go that is won by whoever ends up with one stone's point. The tree's moves stay near it."""

    def __init__(self, board: Board, stone: int, space: int, player: int) -> None:
        super().__init__(board.size)
        self._start(board.size, board._stones_by_point(), player)
        self._stone, self._defender = stone, board._colors[stone]
        self._in_space = [False] * len(self._colors)
        for point in points_in(space):
            self._in_space[point] = True
        self._is_in_playout = False

    def random_move(self, rng: playout.Rng) -> int:
        self._is_in_playout = True
        return super().random_move(rng)

    def moves(self) -> Iterator[int]:
        for move in range(self.size * self.size):
            if (self._is_in_playout or self._in_space[point_of(self.size, move)]) and self.is_legal(move):
                yield move
        yield self.size * self.size

    def score(self, player: int) -> float:
        owner = self._colors[self._stone]
        if owner == EMPTY:
            owner = owners(self)[self._stone]
        survives = owner != self._defender ^ EDGE
        return 1.0 if survives == (player + 1 == self._defender) else -1.0

    def prior(self, move: int) -> float:
        if move < self.size * self.size:
            return weight_of(self, point_of(self.size, move), self.player + 1)
        # In a seki a pass is the best move, so it ranks with an ordinary one.
        return WINNING_PASS if self.passes and self.score(self.player) > 0 else 1.0


def searched_survival(board: Board, stone: int, space: int, simulations: int, seed: int | None) -> float:
    """From -2 to 2: a stone's prospects if its owner moves first, plus those if the opponent does."""
    owner, total = board._colors[stone] - 1, 0.0
    for player in (0, 1):
        result = playout.search(GoCapture(board, stone, space, player), simulations=simulations, seed=seed)
        value = result.value if result.proven is None else result.proven
        total += value if player == owner else -value
    return total
