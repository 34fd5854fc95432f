"""Gymnasium's CartPole: floats in small arrays."""

import gymnasium

from benchmarks.wrapped._episodes import Episode

OPTIONS = {"horizon": 100, "optimize": False}


class Wrapped(Episode):
    running_score = True

    def __init__(self):
        super().__init__(gymnasium.make("CartPole-v1").unwrapped)

    def is_over(self):
        return self.ended or self.rewards >= 300
