"""Connect Four on nested lists, with nothing but the four required methods."""

import playout

ROWS, COLUMNS = 6, 7


@playout.compiled
class ListConnectFour(playout.Game):
    def __init__(self):
        self.board = [[0] * COLUMNS for _ in range(ROWS)]  # row 0 is the bottom
        self.player = 0
        self.winner = -1
        self.discs = 0

    def moves(self):
        return [column for column in range(COLUMNS) if self.board[ROWS - 1][column] == 0]

    def play(self, column):
        row = 0
        while self.board[row][column] != 0:
            row += 1
        disc = self.player + 1
        self.board[row][column] = disc
        self.discs += 1
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
            run = 1
            for sign in (1, -1):
                r, c = row + sign * down, column + sign * across
                while 0 <= r < ROWS and 0 <= c < COLUMNS and self.board[r][c] == disc:
                    run += 1
                    r, c = r + sign * down, c + sign * across
            if run >= 4:
                self.winner = self.player
        self.player = 1 - self.player

    def is_over(self):
        return self.winner != -1 or self.discs == ROWS * COLUMNS

    def score(self, player):
        if self.winner == -1:
            return 0
        return 1 if self.winner == player else -1


if __name__ == "__main__":
    print(playout.search(ListConnectFour(), seconds=1))
