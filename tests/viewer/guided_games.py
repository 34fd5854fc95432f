"""A game with known priors, and an evaluator for it, so that a rule's terms can be worked out by hand."""

import numpy as np

import playout

WEIGHTS = {"north": 8.0, "east": 4.0, "south": 2.0, "west": 1.0, "stay": 0.01}
NETWORK_WEIGHTS = dict(zip(WEIGHTS, (0.1, 0.2, 0.45, 0.249, 0.001), strict=True))


class Walk(playout.Game):
    """Each takes ten steps. Whoever has gone south more often wins."""

    score_range = (-1, 1)

    def __init__(self):
        self.lead = self.steps = 0

    def moves(self):
        return [*WEIGHTS]

    def play(self, move):
        self.lead += (move == "south") * (1 - 2 * self.player)
        self.steps += 1
        self.player = 1 - self.player

    def is_over(self):
        return self.steps == 20

    def score(self, player):
        return np.sign(self.lead).item() * (1 - 2 * player)

    def prior(self, move):
        return WEIGHTS[move]

    def features(self):
        return [self.lead * (1 - 2 * self.player), self.steps]

    def move_index(self, move):
        return [*WEIGHTS].index(move)


def network(features):
    return np.tile([*NETWORK_WEIGHTS.values()], (len(features), 1)), np.tanh(features[:, 0] / 8)


def searched(state, simulations, **options):
    tree = playout.Tree(state, seed=1, **options)
    return tree, tree.search(simulations=simulations)
