"""Isolation for two to four: step to a free square and burn the one you leave. The last to move wins."""

from grids import DIAGONAL, STRAIGHT, draw, on_board

import playout


class TakeTurns(playout.Game):
    """Turn order that skips whoever is stuck. Any game with `options(player)` can inherit it."""

    def moves(self):
        for move in self.options(self.player):  # noqa: UP028
            yield move

    def can_move(self, player):
        return any(True for _ in self.options(player))

    def play(self, move):
        self.last_mover = self.player
        for _ in range(self.players):
            self.player = (self.player + 1) % self.players
            if self.can_move(self.player):
                break

    def is_over(self):
        return not self.can_move(self.player)

    def score(self, player):
        return 1 if player == self.last_mover else 0


@playout.compiled
class Isolation(TakeTurns):
    def __init__(self, size=6, players=3):
        self.players = players
        self.board = [[0] * size for _ in range(size)]  # 0 is free, 1 is burnt, and 2 + seat is a pawn
        self.pawns = [(0, 0), (size - 1, size - 1), (0, size - 1), (size - 1, 0)][:players]
        for player, (row, column) in enumerate(self.pawns):
            self.board[row][column] = 2 + player
        self.player = self.last_mover = 0

    def options(self, player):
        row, column = self.pawns[player]
        for down, across in STRAIGHT + DIAGONAL:
            if (
                on_board(self.board, row + down, column + across)
                and self.board[row + down][column + across] == 0
            ):
                yield row + down, column + across

    def play(self, move):
        row, column = self.pawns[self.player]
        self.board[row][column] = 1
        self.pawns[self.player] = move
        self.board[move[0]][move[1]] = 2 + self.player
        super().play(move)

    def __str__(self):
        return draw(self.board, ".#ABCD")


if __name__ == "__main__":
    print(playout.search(Isolation(), seconds=1))
