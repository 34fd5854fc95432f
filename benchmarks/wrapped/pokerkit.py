"""pokerkit's fixed-limit hold'em for two: dataclasses, enums, and exceptions that say what is legal."""

import pokerkit

import playout
from benchmarks.wrapped._cards import redeal

FOLD, CALL, RAISE = range(3)


class Wrapped(playout.Game):
    stochastic = True

    def __init__(self):
        self.table = pokerkit.FixedLimitTexasHoldem.create_state(
            tuple(pokerkit.Automation), True, 0, (1, 2), 2, 4, 100, 2
        )

    @property
    def player(self):
        return self.table.actor_index

    def moves(self):
        table = self.table
        allowed = table.can_fold(), table.can_check_or_call(), table.can_complete_bet_or_raise_to()
        return [move for move in (FOLD, CALL, RAISE) if allowed[move]]

    def play(self, move):
        (self.table.fold, self.table.check_or_call, self.table.complete_bet_or_raise_to)[move]()

    def is_over(self):
        return not self.table.status

    def score(self, player):
        return self.table.payoffs[player]

    def observation_for(self, player):
        return None

    def resample(self, player, rng):
        table, deck = self.table, list(self.table.deck_cards)
        redeal(
            [table.hole_cards[1 - player], table.burn_cards, deck], rng, lambda card: (card.rank, card.suit)
        )
        table.deck_cards.clear()
        table.deck_cards += deck
