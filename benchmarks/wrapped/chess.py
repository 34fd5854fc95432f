"""python-chess: bitboards and generators."""

import chess

import playout


class Wrapped(playout.Game):
    def __init__(self):
        self.board = chess.Board()

    @property
    def player(self):
        return int(self.board.turn == chess.BLACK)

    def moves(self):
        return [*self.board.legal_moves]

    def play(self, move):
        self.board.push(move)

    def is_over(self):
        return self.board.outcome() is not None

    def score(self, player):
        for_white = {"1-0": 1, "0-1": -1}.get(self.board.result(), 0)
        return -for_white if player else for_white
