"""imparaai-checkers: pieces that point to their board, which each move copies with `deepcopy`."""

from checkers.game import Game

import playout


class Wrapped(playout.Game):
    def __init__(self):
        self.engine = Game()

    @property
    def player(self):
        return self.engine.whose_turn() - 1

    def moves(self):
        return self.engine.get_possible_moves()

    def play(self, move):
        self.engine.move(move)

    def is_over(self):
        return self.engine.is_over()

    def score(self, player):
        winner = self.engine.get_winner()
        return 0.5 if winner is None else float(winner == player + 1)
