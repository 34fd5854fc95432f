"""Gymnasium's FrozenLake, inside all the wrappers that `make` adds."""

import gymnasium

from benchmarks.wrapped._episodes import Episode


class Wrapped(Episode):
    stochastic = True

    def __init__(self):
        super().__init__(gymnasium.make("FrozenLake-v1"))
