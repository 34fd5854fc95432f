"""python -m benchmarks.dominion: pyminion's own turn loop as a script, against its BigMoneyUltimate.

It needs the extra `engines`. `Dominion` and `Asker` are the whole wrapper, and the rest plays the match.
"""

import argparse
import logging
import random
import time

from pyminion.bots.examples.big_money_ultimate import BigMoneyUltimateDecider
from pyminion.expansions import base
from pyminion.game import Game
from pyminion.player import Player

import playout
from benchmarks.wrapped._cards import redeal
from playout.arena.statistics import wilson_interval

KINGDOM = "cellar festival gardens laboratory market militia moat smithy village witch"


class Asker(BigMoneyUltimateDecider):
    """pyminion calls it for each decision. It asks the script, with the bot's own answer for playouts."""

    def __init__(self, script, seat):
        self.script, self.seat = script, seat

    def ask(self, question, options, advice):
        self.script.advice = advice
        return self.script.choose(self.seat, options, question, bot=advice)

    def action_phase_decision(self, cards, player, game):
        return self.ask("Play which card?", [*cards, None], cards[0])

    def buy_phase_decision(self, valid_cards, player, game):
        advice = super().buy_phase_decision(valid_cards, player, game)
        return self.ask("Buy which card?", [*valid_cards, None], advice)

    def binary_decision(self, prompt, card, player, game, relevant_cards=None):
        return self.ask(prompt, [True, False], True)

    def discard_decision(
        self, prompt, card, valid_cards, player, game, min_num_discard=0, max_num_discard=-1
    ):
        left, picked = [*valid_cards], []
        while left and len(picked) != max_num_discard:
            stop = [None] * (len(picked) >= min_num_discard)
            if (pick := self.ask(prompt, left + stop, (stop + left)[0])) is None:
                break
            picked.append(left.pop(left.index(pick)))
        return picked


@playout.compiled
class Dominion(playout.Script):
    stochastic = True

    def __init__(self):
        seats = [Player(Asker(self, seat), player_id=str(seat)) for seat in range(2)]
        kingdom = [getattr(base, name) for name in KINGDOM.split()]
        self.engine, self.turn = (
            Game(seats, [base.base_set], kingdom, random_order=False, log_stdout=False),
            0,
        )
        self.engine.start()

    def step(self):
        self.engine.players[self.turn % 2].take_turn(self.engine)
        self.turn += 1

    def is_over(self):
        return self.engine.is_over() or self.turn == 200

    def score(self, player):
        winners = self.engine.get_winners()
        return winners.count(self.engine.players[player]) / len(winners)

    def resample(self, player, rng):
        own, rival = self.engine.players[player], self.engine.players[1 - player]
        for piles in ([own.deck.cards], [rival.deck.cards, rival.hand.cards]):
            redeal(piles, rng, lambda card: card.name)


def play(number, simulations):
    """The search's score. It moves first in every other game."""
    random.seed(number)
    game, seat = Dominion(), number % 2
    while not game.is_over():
        if game.player == seat and len(game.moves()) > 1:
            game.play(playout.search(game, simulations=simulations, seed=random.getrandbits(32)).move)
        else:
            game.play(game.advice)
    return game.score(seat)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100, help="default: 100")
    parser.add_argument("--simulations", type=int, default=500, help="for each choice (default: 500)")
    arguments = parser.parse_args()
    logging.getLogger().setLevel(logging.WARNING)
    scores = [play(number, arguments.simulations) for number in range(arguments.games)]
    low, high = wilson_interval(share := sum(scores) / len(scores), len(scores))
    print(
        f"{scores.count(1)} won, {scores.count(0.5)} tied, {scores.count(0)} lost: {share:.1%} "
        f"({low:.1%} to {high:.1%}), in {time.process_time():.0f} s of the processor's time"
    )


if __name__ == "__main__":
    main()
