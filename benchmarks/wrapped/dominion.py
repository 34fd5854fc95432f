"""pyminion's Dominion: a class for each card. The search chooses what to buy, and a bot the rest."""

import logging

from pyminion.bots.optimized_bot import OptimizedBot
from pyminion.core import CardType
from pyminion.expansions import base
from pyminion.game import Game

import playout
from benchmarks.wrapped._cards import redeal

logging.getLogger().setLevel(logging.WARNING)
KINGDOM = "cellar festival gardens laboratory market militia moat smithy village witch"
MOST_TURNS = 100


class Wrapped(playout.Game):
    stochastic = True

    def __init__(self):
        bots = [OptimizedBot(player_id=name) for name in ("first", "second")]
        kingdom = [getattr(base, name) for name in KINGDOM.split()]
        self.engine = Game(bots, [base.base_set], kingdom, random_order=False, log_stdout=False)
        self.engine.start()
        self.player, self.ended = 0, False
        self.play_cards()

    def play_cards(self):
        bot = self.engine.players[self.player]
        bot.start_turn()
        while bot.state.actions and (held := [c for c in bot.hand.cards if CardType.Action in c.type]):
            bot.play(held[0], self.engine)
        bot.start_treasure_phase(self.engine)

    def affordable(self):
        bot, cards = self.engine.players[self.player], self.engine.supply.avaliable_cards()
        return {card.name: card for card in cards if card.get_cost(bot, self.engine) <= bot.state.money}

    def moves(self):
        return [*self.affordable(), "nothing"]

    def play(self, name):
        bot = self.engine.players[self.player]
        if name != "nothing":
            bot.buy(self.affordable()[name], self.engine)
            if bot.state.buys:
                return
        bot.start_cleanup_phase()
        self.player, self.ended = 1 - self.player, bot.turns >= MOST_TURNS or self.engine.is_over()
        if not self.ended:
            self.play_cards()

    def is_over(self):
        return self.ended

    def score(self, player):
        winners = self.engine.get_winners()
        return winners.count(self.engine.players[player]) / len(winners)

    def observation_for(self, player):
        return None

    def resample(self, player, rng):
        own, rival = self.engine.players[player], self.engine.players[1 - player]
        for piles in ([own.deck.cards], [rival.deck.cards, rival.hand.cards]):
            redeal(piles, rng, lambda card: card.name)
