"""A script that draws inside its step."""

import random

import numpy as np
import pytest
from script_forms import both_ways, played

import playout

DICE = np.random.default_rng(5)


class Reroll(playout.Script):
    """Roll a die and keep it, or take a second. The first roll lies only in a variable."""

    players, stochastic, score_range = 1, True, (0, 99)

    def __init__(self, source, rounds=1):
        self.source, self.rounds, self.total, self.seen, self.own = source, rounds, 0, -1, random.Random(3)

    def roll(self):
        if self.source == 0:
            return self.rng.integers(100)
        if self.source == 1:
            return random.randrange(100)
        if self.source == 2:
            return int(np.random.randint(100))
        return int(DICE.integers(100)) if self.source == 3 else self.own.randrange(100)

    def step(self):
        first = self.roll()
        self.choose(0, ["go on"])
        self.seen = first = (first + self.roll()) % 100
        self.total = first if self.choose(0, ["keep", "again"]) == "keep" else self.roll()
        self.rounds -= 1

    def is_over(self):
        return not self.rounds

    def score(self, player):
        return self.total


@both_ways
def test_luck_that_has_fallen_stays_and_the_rest_is_fresh(form):
    for source in range(5):
        game = played(form(Reroll)(source), "go on")
        result = playout.search(game, simulations=600, seed=0, selection=playout.UCT(300))
        again, keep = sorted(result.moves, key=lambda one: one.move)
        assert (keep.mean, result.interpreted) == (pytest.approx(game.seen), 0)
        assert again.mean == pytest.approx(49.5, abs=5 * 29 / again.visits**0.5)
        assert again.mean % 1
        assert played(game.copy(), "keep").total == game.seen


def test_a_script_played_by_hand_draws_as_its_loop_would():
    random.seed(4)
    rolls = [random.randrange(100) for _ in range(6)]
    random.seed(4)
    game = played(Reroll(1, 2), "go on", "again", "go on")
    assert (game.total, game.seen) == (rolls[2], (rolls[3] + rolls[4]) % 100)
    assert played(game, "again").total == rolls[5]


@both_ways
def test_the_search_branches_on_a_roll_that_only_a_variable_holds(form):
    class Call(playout.Script):
        players, stochastic, right = 1, True, None

        def step(self):
            self.choose(0, ["toss"])
            coin = self.rng.integers(2)
            self.right = self.choose(0, ["heads", "tails"]) == ["heads", "tails"][coin]

        def is_over(self):
            return self.right is not None

        def score(self, player):
            return self.right

    assert playout.search(form(Call)(), simulations=1500, seed=0).value > 0.9
