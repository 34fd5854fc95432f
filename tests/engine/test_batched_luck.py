"""A batch must not favour the draws that end the game, which need not wait for the evaluator."""

import numpy as np
import pytest

import playout

WORTH = 1 / (1 - 0.9 * 0.9)


class Retry(playout.Game):
    """Each try costs 1, and one in ten wins 20."""

    players = 1
    running_score = True

    def __init__(self):
        self.total, self.has_won = 0, False

    def moves(self):
        return [0]

    def chances(self):
        return [(1, 0.9), (2, 0.1)]

    def play(self, move):
        self.player = 0 if move else playout.CHANCE
        self.total, self.has_won = self.total + (-1, 0, 20)[move], move == 2

    def is_over(self):
        return self.has_won

    def score(self, player):
        return self.total

    def features(self):
        return [0.0]

    def move_index(self, move):
        return 0


class DrawnRetry(Retry):
    stochastic = True

    def play(self, move):
        self.has_won = self.rng.random() < 0.1
        self.total += 19 if self.has_won else -1


def exact(features):
    return np.ones((len(features), 1)), np.full(len(features), WORTH)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("game", "error"), [(Retry, 0.6), (DrawnRetry, 1.5)])
def test_an_exact_evaluator_gives_the_exact_value(either, game, error, threads):
    options = {"evaluator": exact, "batch": 64, "discount": 0.9, "threads": threads}
    result = playout.search(either(game)(), simulations=2000, seed=0, **options)
    assert (result.simulations, result.value) == (2000, pytest.approx(WORTH, abs=error))
