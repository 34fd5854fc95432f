"""python-shogi: bitboards of 81 bits. A game is drawn after 200 moves."""

import shogi

import playout


class Wrapped(playout.Game):
    def __init__(self):
        self.board = shogi.Board()

    @property
    def player(self):
        return self.board.turn

    def moves(self):
        return list(self.board.legal_moves)

    def play(self, move):
        self.board.push(move)

    def is_over(self):
        return self.board.move_number > 200 or self.board.is_game_over()

    def score(self, player):
        if not self.board.is_checkmate():
            return 0
        return -1 if player == self.board.turn else 1
