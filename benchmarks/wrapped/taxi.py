"""Gymnasium's Taxi: a table of 3,000 transitions, and a mask of actions in each step."""

import gymnasium

from benchmarks.wrapped._episodes import Episode


class Wrapped(Episode):
    stochastic = True

    def __init__(self):
        super().__init__(gymnasium.make("Taxi-v4"))
