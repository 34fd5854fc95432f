"""easyAI's Reversi: squares as text, and directions as small arrays."""

from easyAI.games.Reversi import Reversi

import playout


class Wrapped(playout.Game):
    def __init__(self):
        self.engine = Reversi([None, None])

    @property
    def player(self):
        return self.engine.current_player - 1

    def moves(self):
        return self.engine.possible_moves()

    def play(self, move):
        self.engine.play_move(move)

    def is_over(self):
        return self.engine.is_over()

    def score(self, player):
        lead = self.engine.scoring()
        return lead if player == self.player else -lead
