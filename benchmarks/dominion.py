"""python -m benchmarks.dominion: pyminion's own turn loop as a script, against its BigMoneyUltimate.

It needs the extra `engines`. `Dominion` is the whole wrapper. pyminion calls it for each decision, and it
asks, with the bot's own answer for playouts and as a prior. The other seat always gives that answer.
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
from playout.arena.statistics import wilson_interval

NAMES = "cellar festival gardens laboratory market militia moat smithy village witch"
KINGDOM = [getattr(base, name) for name in NAMES.split()]


@playout.compiled
class Dominion(playout.Script, BigMoneyUltimateDecider):
    stochastic = True

    def __init__(self):
        seats = [Player(decider=self, player_id=str(seat)) for seat in range(2)]
        self.engine = Game(seats, [base.base_set], [*KINGDOM], random_order=False, log_stdout=False)
        self.engine.start()

    def step(self):
        min(self.engine.players, key=lambda player: player.turns).take_turn(self.engine)

    def ask(self, player, question, options, advice):
        self.advice = advice
        return self.choose(self.engine.players.index(player), options, question, bot=advice)

    def action_phase_decision(self, cards, player, game):
        return self.ask(player, "Play which card?", [*cards, None], cards[0])

    def buy_phase_decision(self, valid_cards, player, game):
        advice = super().buy_phase_decision(valid_cards, player, game)
        return self.ask(player, "Buy which card?", [*valid_cards, None], advice)

    def binary_decision(self, prompt, card, player, game, relevant_cards=None):
        return self.ask(player, prompt, [True, False], True)

    def discard_decision(self, prompt, valid_cards, player, min_num_discard=0, max_num_discard=-1, **_):
        left, picked = [*valid_cards], []
        while left and len(picked) != max_num_discard:
            options = [None] * (len(picked) >= min_num_discard) + left
            if (pick := self.ask(player, prompt, options, options[0])) is None:
                break
            picked.append(left.pop(left.index(pick)))
        return picked

    def prior(self, move):
        return 10 if move is self.advice else 1

    def is_over(self):
        return self.engine.is_over() or self.engine.players[1].turns == 100

    def score(self, player):
        return (winners := self.engine.get_winners()).count(self.engine.players[player]) / len(winners)

    def resample(self, player, rng):
        own, rival = self.engine.players[player], self.engine.players[1 - player]
        unseen, held = rival.hand.cards + rival.deck.cards, len(rival.hand.cards)
        for cards in (own.deck.cards, unseen):
            cards.sort(key=lambda card: card.name)
            rng.shuffle(cards)
        rival.hand.cards[:], rival.deck.cards[:] = unseen[:held], unseen[held:]


def play(number, simulations):
    """The search's score. It moves first in every other game."""
    random.seed(number)
    game, seat = Dominion(), number % 2
    while not game.is_over():
        if game.player == seat and len(game.moves()) > 1:
            seed = random.getrandbits(32)
            game.play(playout.search(game, simulations=simulations, seed=seed, threads=1).move)
        else:
            game.play(game.advice)
    return game.score(seat)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100, help="default: 100")
    parser.add_argument("--simulations", type=int, default=1000, help="for each choice (default: 1000)")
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
