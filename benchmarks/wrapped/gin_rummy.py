"""RLCard's gin rummy: a class for each sort of action, and a search for melds in each turn."""

from rlcard.games.gin_rummy.game import GinRummyGame

from benchmarks.wrapped._cards import redeal
from benchmarks.wrapped._rlcard import CardGame


class Wrapped(CardGame):
    def __init__(self):
        super().__init__(GinRummyGame())

    def moves(self):
        return [action.action_id for action in self.engine.judge.get_legal_actions()]

    def play(self, number):
        self.engine.step(self.engine.decode_action(number))

    def score(self, player):
        return self.engine.judge.scorer.get_payoffs(game=self.engine)[player]

    def resample(self, player, rng):
        redeal([self.engine.round.dealer.stock_pile], rng, lambda card: card.suit + card.rank)
