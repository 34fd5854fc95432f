"""Tic-tac-toe as a first program: None for no winner yet, `all` over rows, and (row, column) moves."""

import grids

import playout


@playout.compiled
class NoughtsAndCrosses(playout.Game):
    def __init__(self, size=3):
        self.board = [[0] * size for _ in range(size)]

    def moves(self):
        size = len(self.board)
        return [(r, c) for r in range(size) for c in range(size) if self.board[r][c] == 0]

    def play(self, move):
        row, column = move
        self.board[row][column] = self.player + 1
        self.player = 1 - self.player

    def winner(self):
        board, size = self.board, len(self.board)
        for mark in (1, 2):
            if (
                any(all(cell == mark for cell in row) for row in board)
                or any(all(row[c] == mark for row in board) for c in range(size))
                or all(board[i][i] == mark for i in range(size))
                or all(board[i][-1 - i] == mark for i in range(size))
            ):
                return mark - 1
        return None

    def is_over(self):
        return self.winner() is not None or all(0 not in row for row in self.board)

    def score(self, player):
        if self.winner() is None:
            return 0.5
        return 1 if self.winner() == player else 0

    def __str__(self):
        return grids.draw(self.board, ".XO")


if __name__ == "__main__":
    print(playout.search(NoughtsAndCrosses(), seconds=1))
