"""RLCard's UNO for two."""

from rlcard.games.uno.game import UnoGame

from benchmarks.wrapped._cards import redeal
from benchmarks.wrapped._rlcard import CardGame


class Wrapped(CardGame):
    stochastic = True

    def __init__(self):
        super().__init__(UnoGame())

    def observation_for(self, player):
        return None

    def resample(self, player, rng):
        redeal([self.engine.players[1 - player].hand, self.engine.dealer.deck], rng, lambda card: card.str)
