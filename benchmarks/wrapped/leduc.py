"""RLCard's Leduc hold'em."""

from rlcard.games.leducholdem.game import LeducholdemGame

from benchmarks.wrapped._cards import redeal
from benchmarks.wrapped._rlcard import CardGame


class Wrapped(CardGame):
    def __init__(self):
        super().__init__(LeducholdemGame())

    def resample(self, player, rng):
        rival = self.engine.players[1 - player]
        hand = [rival.hand]
        redeal([hand, self.engine.dealer.deck], rng, lambda card: card.suit + card.rank)
        rival.hand = hand[0]
