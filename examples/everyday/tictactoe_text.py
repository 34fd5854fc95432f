"""Tic-tac-toe."""

import playout

DEBUG = False


class TicTacToe(playout.Game):
    def __init__(self):
        self.board = [[" " for col in range(3)] for row in range(3)]
        self.turn = "X"
        self.winner = None
        self.player = 0

    def moves(self):
        free = []
        for row in range(3):
            for col in range(3):
                if self.board[row][col] == " ":
                    free.append((row, col))
        return free

    def play(self, move):
        row, col = move
        if self.board[row][col] != " ":
            raise ValueError(f"Square {row},{col} is already taken by {self.board[row][col]}!")
        self.board[row][col] = self.turn
        if DEBUG:
            print(self.turn, "goes to", move)
        self.winner = self.check_winner()

        # now it is the other person's go
        if self.turn == "X":
            self.turn = "O"
            self.player = 1
        else:
            self.turn = "X"
            self.player = 0

    def check_winner(self):
        b = self.board
        for row in b:
            if row.count(row[0]) == 3 and row[0] != " ":
                return row[0]
        for col in range(3):
            if b[0][col] == b[1][col] == b[2][col] != " ":
                return b[0][col]
        diagonal1 = b[0][0] + b[1][1] + b[2][2]
        diagonal2 = b[0][2] + b[1][1] + b[2][0]
        for letter in "XO":
            if letter * 3 in (diagonal1, diagonal2):
                return letter

    def board_full(self):
        for row in self.board:
            if " " in row:
                return False
        return True

    def is_over(self):
        return self.winner is not None or self.board_full()

    def score(self, player):
        if self.winner == None:
            return 0.5
        elif self.winner == ["X", "O"][player]:
            return 1
        else:
            return 0

    def __str__(self):
        return "\n-+-+-\n".join("|".join(row) for row in self.board)
