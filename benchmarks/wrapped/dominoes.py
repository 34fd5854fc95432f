"""The dominoes package, for two teams: named tuples with methods, and classes that act as sequences."""

import dominoes

import playout
from benchmarks.wrapped._cards import redeal


class Wrapped(playout.Game):
    players = 4

    def __init__(self):
        self.engine = dominoes.Game.new()

    @property
    def player(self):
        return self.engine.turn

    def moves(self):
        return self.engine.valid_moves

    def play(self, move):
        self.engine.make_move(*move)

    def is_over(self):
        return self.engine.result is not None

    def score(self, player):
        return self.engine.result.points * (-1) ** player

    def resample(self, player, rng):
        hands = [list(hand) for hand in self.engine.hands]
        redeal(hands[:player] + hands[player + 1 :], rng, lambda domino: (domino.first, domino.second))
        self.engine.hands = [dominoes.Hand(hand) for hand in hands]
