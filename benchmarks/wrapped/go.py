"""The position inside PettingZoo's Go, on 9x9: arrays, and sets of stones that each move copies."""

import numpy as np
from pettingzoo.classic.go import go, go_base

import playout

SIZE = 9
go.raw_env(board_size=SIZE)  # the engine keeps the size in its module


class Wrapped(playout.Game):
    def __init__(self):
        self.position = go_base.Position()

    @property
    def player(self):
        return self.position.n % 2

    def moves(self):
        return np.flatnonzero(self.position.all_legal_moves()).tolist()

    def play(self, move):
        self.position = self.position.play_move(divmod(move, SIZE) if move < SIZE * SIZE else None)

    def is_over(self):
        return self.position.n >= 2 * SIZE * SIZE or self.position.is_game_over()

    def score(self, player):
        for_black = self.position.result()
        return -for_black if player else for_black
